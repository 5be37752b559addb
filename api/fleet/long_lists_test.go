package fleet_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// addRefusals stores 22,500 connection events.
func addRefusals(t *testing.T, s *apitest.Server) {
	_, err := s.SQL().Exec(`INSERT INTO connection_events (seq, entry, vehicle_id, vin, at, kind, reason, node, address, client_id, gateway)
		WITH RECURSIVE r (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r WHERE n < 149)
		SELECT a.n, b.n, 0, '', '2100-01-01 00:00:00', 'refused', '', '', '', '', FALSE FROM r a, r b`)
	require.NoError(t, err)
}

func TestALongListIsCountedWholeUnlessARoughTotalWillDo(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	addRefusals(t, s)
	require.EqualValues(t, 22_500, s.Admin.Get("/connection-events").Int("total"))
	for page, want := range map[int]string{1: "20000 true 500", 5: "22000 true 500", 6: "22500 <nil> 500", 46: "22500 <nil> 0"} {
		reply := s.Admin.Get("/connection-events?roughTotal=true&size=500&page=%d", page)
		require.Equal(t, want, fmt.Sprint(reply.Int("total"), reply.At("more"), len(reply.List("items"))), "page %d", page)
	}
}

func TestCommandsFollowTheirVehicleInSmallAndLargeScopes(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	clerk := s.ScopedUser("command:list")
	for vin, dept := range map[string]int64{"STAYS": clerk.DeptID, "LEAVES": clerk.DeptID, "SCRAPPED": clerk.DeptID, "COMES": 1, "FOREIGN": 1} {
		s.NewVehicle(vin, apitest.Object{"deptId": dept})
		s.Admin.Post("/vehicles/"+vin+"/commands", apitest.Object{"type": "lock", "queue": true})
	}
	s.Admin.Patch("/vehicles/LEAVES", apitest.Object{"deptId": 1})
	s.Admin.Patch("/vehicles/COMES", apitest.Object{"deptId": clerk.DeptID})
	s.Admin.Post("/vehicles/batch-delete", apitest.Object{"vins": []string{"SCRAPPED", "FOREIGN"}})
	want := []any{"STAYS", "SCRAPPED", "COMES"}
	require.ElementsMatch(t, want, clerk.Get("/commands").List("items.*.vin"))
	importFile(s.Admin, "", vehicleFile(100, []int64{1}))
	require.ElementsMatch(t, want, clerk.Get("/commands").List("items.*.vin"))
}

func TestSQLiteSamplesOnlyLongLists(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Embedded())
	addRefusals(t, s)
	runTask(t, s, "lists.analyze")
	var sampled string
	require.NoError(t, s.SQL().QueryRow("SELECT group_concat(DISTINCT tbl) FROM sqlite_stat1").Scan(&sampled))
	require.Equal(t, "connection_events", sampled)
}

func TestALongListOfAlarmsIsCountedAgainWhenItsVehicleMoves(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	clerk := s.ScopedUser("alarm:list")
	s.NewVehicle("VAN-1", apitest.Object{"deptId": clerk.DeptID})
	s.Admin.Post("/alarm-rules", lowChargeRule(nil))
	postReports(s, "VAN-1", socReports(0, slices.Repeat([]float64{10, 90}, 1100)...)...)
	awaitAlarmCount(t, clerk.Client, "state=cleared", 1100)
	totals := func() []int64 {
		return []int64{clerk.Get("/alarms?page=60").Int("total"), clerk.Get("/alarms?q=charge").Int("total")}
	}
	require.Equal(t, []int64{1100, 1100}, totals())
	s.Admin.Patch("/vehicles/VAN-1", apitest.Object{"deptId": 1})
	apitest.Eventually(t, "the alarms have moved", func() bool { return slices.Equal(totals(), []int64{0, 0}) })
	s.Admin.Patch("/vehicles/VAN-1", apitest.Object{"deptId": clerk.DeptID})
	apitest.Eventually(t, "they are back", func() bool { return slices.Equal(totals(), []int64{1100, 1100}) })
}
