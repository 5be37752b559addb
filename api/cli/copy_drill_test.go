//go:build !race

package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// stallingProxy passes on all that is meant for ClickHouse, except that it holds each insert of reports after
// the first until its sender is gone. stalls counts those, and release ends the stalling.
func stallingProxy(t *testing.T, address string) (proxy string, stalls *atomic.Int32, release func()) {
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	var passed, released atomic.Bool
	stalls = &atomic.Int32{}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if released.Load() || !strings.HasSuffix(r.URL.Query().Get("query"), "fields) FORMAT RowBinary") || !passed.Swap(true) {
			forward.ServeHTTP(w, r)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a closed connection
		stalls.Add(1)
		<-r.Context().Done()
	}))
	t.Cleanup(front.Close)
	return front.Listener.Addr().String(), stalls, func() { released.Store(true) }
}

func TestDrillACopyThatIsKilledGoesOn(t *testing.T) {
	const logRows, historyRows = 30_000, 120_000
	clickHouse := apitest.StartClickHouse(t)
	proxy, stalls, release := stallingProxy(t, clickHouse.Address)
	dsn, history := apitest.Database(t), strings.Replace(clickHouse.Database(), clickHouse.Address, proxy, 1)
	in := furnish(apitest.Start(t, apitest.Embedded()))
	in.Stop()
	for rows, insert := range map[int]string{
		logRows:     "INSERT INTO online_losses (at, vehicle_id, reason, node) SELECT 4000000000000 + i, 1, 'silent', 'a' FROM n",
		historyRows: "INSERT INTO reports SELECT 29000000 + i / 600, 1000 + i % 7, 1740000000000 + i * 100, i, i, x'' FROM n",
	} {
		_, err := in.SQL().Exec(fmt.Sprintf("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) %s", rows, insert))
		require.NoError(t, err)
	}
	args := []string{"copy", "--to-mysql", dsn, "--to-clickhouse", history}
	target := changed(changed(in.Settings, "mysql.dsn", dsn), "clickhouse.url", history)
	for _, reached := range []func(printed string) bool{
		func(printed string) bool { return strings.Contains(printed, "online_losses: ") },
		func(string) bool { return stalls.Load() > 0 },
	} {
		process, output := apitest.Command(t, in.Settings, args...)
		apitest.Eventually(t, "the copy is under way", func() bool { return reached(output.String()) || process.Exited() })
		process.Kill()
		require.NotContains(t, output.String(), "complete")
		assert.Contains(t, runOn(t, target, 1, "serve"), "half copied")
		assert.Contains(t, runOn(t, in.Settings, 1, "serve"), "run it again to finish")
	}
	release()
	printed := runOn(t, in.Settings, 0, args...)
	assert.NotContains(t, printed, "users:", "whole tables are not copied again")
	assert.NotContains(t, printed, "history: 50000 of")

	in.Settings = target
	in.Restart()
	in.isWhole(t)
	assert.Equal(t, logRows, countRows(t, in.SQL(), "online_losses WHERE node = 'a'"))
	assert.Equal(t, fmt.Sprint(historyRows+3), clickHouse.Query("SELECT count() FROM %s.reports FINAL", path.Base(history)))
}
