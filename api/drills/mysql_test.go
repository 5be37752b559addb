//go:build !race

package drills_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestDrillMySQLStopsForHalfAMinute(t *testing.T) {
	mysql := apitest.StartMySQL(t)
	c := startScene(t, apitest.Start(t, usualTimeout, apitest.Settings{"mysql.dsn": mysql.Database(t), "redis.addrs": apitest.StartRedis(t).Address}))

	mysql.Freeze(t) // first, so that a write is caught with no answer to come
	stopped := time.Now()
	c.Admin.Do(http.MethodPost, "/vehicles", apitest.Object{"vin": "LATE-1"}).Refused(503, "database_down")
	refused := time.Since(stopped).Round(100 * time.Millisecond)
	c.awaitHealth("database_down", true)
	mysql.Kill()
	for time.Since(stopped) < 30*time.Second {
		c.goesOn()
		c.Admin.Do(http.MethodPatch, "/vehicles/"+vanVIN(0), apitest.Object{"plate": "X"}).Refused(503, "database_down")
		c.Admin.Do(http.MethodPost, "/depts", apitest.Object{"name": "North"}).Refused(503, "database_down")
	}
	backlog := c.Anonymous().Get("/health").Int("historyBacklog")
	require.Positive(t, backlog)

	mysql.Start(t)
	started := time.Now()
	c.awaitHealth("database_down", false)
	c.until("history catches up", func() bool {
		through, err := time.Parse(time.RFC3339, c.Anonymous().Get("/health").Text("historyThrough"))
		return err == nil && through.After(started)
	})
	t.Logf("measured: a write failed after %s; a backlog of %d was gone %s after the restart", refused, backlog, time.Since(started).Round(100*time.Millisecond))
	c.NewVehicle("LATE-1")
	c.finish()
}
