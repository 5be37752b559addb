package fleet_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestOnlyAlarmsThatWereClearedLongAgoAreDeletedAndOnlyOnRequest(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.Admin.Post("/alarm-rules", lowChargeRule(nil))
	for _, vin := range []string{"OLD", "OPEN", "LATELY"} {
		s.NewVehicle(vin)
		postReports(s, vin, socReports(0, 10)...)
	}
	postReports(s, "OLD", socReports(1, 90)...)
	postReports(s, "LATELY", fmt.Sprintf(`{"ts":%d,"soc":90}`, s.Now().Unix()))
	awaitAlarmCount(t, s.Admin, "state=cleared", 2)

	runTask(t, s, "alarms.clean")
	require.EqualValues(t, 3, s.Admin.Get("/alarms?size=1").Int("total"))

	s.Admin.Patch("/settings", apitest.Object{"alarmDays": 1})
	runTask(t, s, "alarms.clean")
	require.EqualValues(t, 2, s.Admin.Get("/alarms?size=1").Int("total"))
	require.ElementsMatch(t, []any{"OPEN", "LATELY"}, s.Admin.Get("/alarms").List("items.*.vin"))
}
