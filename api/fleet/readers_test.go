package fleet_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestEveryReaderIsUpToDateOnceTheBacklogIsZero(t *testing.T) {
	s := apitest.Start(t)
	s.Admin.Post("/alarm-rules", lowChargeRule(nil))
	for n := int64(1); n <= 10; n++ {
		vin := fmt.Sprint("VAN-", n)
		device := reportAs(s, vin, reportAt(1, `"lat":10,"lon":20,"speed":60,"soc":5`), reportAt(61, `"lat":10.01,"lon":20,"speed":60`))
		device.Report(`broken`)
		s.Drain()
		for _, read := range []struct {
			path, member string
			want         int64
		}{
			{"/vehicles/" + vin + "/set-aside", "total", 1},
			{"/connection-events", "total", n},
			{"/vehicles?setAside=any&status=moving", "total", n},
			{"/live/summary", "setAside.0.reports", n},
			{"/live/map", "total", n},
			{"/alarms", "total", n},
			{"/distances", "distanceKm", n * 1113 / 1000},
			{"/vehicles/" + vin + "/state", "ts", reportTime(61)},
			{"/vehicles/" + vin + "/history", "items.1.ts", reportTime(61)},
			{"/vehicles/" + vin + "/trips", "items.0.distanceKm", 1},
		} {
			require.Equal(t, read.want, s.Admin.Get(read.path).Int(read.member), read.path)
		}
	}
	// With no row for history to wait on, the backlog is 0 soonest.
	device := reportAs(s, "FAULTY")
	for n := int64(1); n <= 10; n++ {
		device.Report(`broken`)
		s.Drain()
		require.Equal(t, n, s.Admin.Get("/vehicles/FAULTY/set-aside").Int("total"))
	}
}

func TestNoVehicleStaysConnectedThroughAJournalThatWasLost(t *testing.T) {
	s := apitest.Start(t)
	reportAs(s, "VAN", `{"speed":1}`)
	db := s.SQL()
	var connection int64
	apitest.Eventually(t, "the connection is saved", func() bool {
		return db.QueryRowContext(t.Context(), "SELECT connection_id FROM last_known").Scan(&connection) == nil
	})
	s.Stop()
	// The row is left as a crash leaves it.
	_, err := db.ExecContext(t.Context(), "UPDATE last_known SET connection_id = ?", connection)
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(filepath.Join(s.Settings["data.dir"], "journal")))
	s.Restart()
	awaitSummary(t, s.Admin, map[string]int64{"online": 1, "connected": 0})
}
