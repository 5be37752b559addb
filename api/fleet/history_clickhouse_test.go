package fleet_test

import (
	"bytes"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/api/cli"
)

func TestEveryHistoryFeatureWorksOnClickHouse(t *testing.T) {
	clickHouse := apitest.StartClickHouse(t)
	for name, check := range map[string]func(*testing.T, apitest.Settings){
		"paging": checkPaging, "retention": checkRetention, "curves and track": checkThinning, "export": checkExports,
		"trips and distance": func(t *testing.T, stores apitest.Settings) { checkTripsAndDistance(t, apitest.Start(t, stores)) },
	} {
		t.Run(name, func(t *testing.T) {
			stores := apitest.Embedded()
			stores["clickhouse.url"] = clickHouse.Database()
			check(t, stores)
		})
	}
}

func TestHistoryLagsVisiblyWhileClickHouseIsDownAndCatchesUp(t *testing.T) {
	clickHouse := apitest.StartClickHouse(t)
	s := apitest.Start(t, apitest.Embedded(), apitest.Settings{"clickhouse.url": clickHouse.Database()})
	device := reportAs(s, "VAN", reportAt(0, `"n":0`))
	clickHouse.Kill()
	device.Report(reportAt(0, `"n":0`), reportAt(1, `"n":1`), reportAt(2, `"n":2`))
	health := func() apitest.Reply { return s.Anonymous().Get("/health") }
	apitest.Eventually(t, "health names the cause", func() bool { return bytes.Contains(health().Body, []byte("history_unavailable")) })
	assert.Positive(t, health().Int("historyBacklog"))
	apitest.Eventually(t, "the state moves on", func() bool { return stateOf(s, "VAN").Int("telemetry.n") == 2 })
	s.Admin.Do(http.MethodGet, "/vehicles/VAN/history", nil).Refused(http.StatusServiceUnavailable, "history_unavailable")

	clickHouse.Start()
	s.Drain()
	assert.Equal(t, []any{0.0, 1.0, 2.0}, historyOf(s, "VAN").List("items.*.n"))
	assert.NotContains(t, string(health().Body), "history_unavailable")
	assert.NotContains(t, s.Output(), apitest.ClickHousePassword)
}

func TestAProxyThatAnswersForClickHouseLosesNoHistory(t *testing.T) {
	clickHouse := apitest.StartClickHouse(t)
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: clickHouse.Address})
	var away atomic.Bool
	var turnedAway atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/sign-in":
		case !away.Load() || !strings.HasPrefix(r.URL.Query().Get("query"), "INSERT"):
			forward.ServeHTTP(w, r)
		case turnedAway.Add(1) == 1:
			http.Redirect(w, r, "/sign-in", http.StatusFound)
		default:
			away.Store(false)
			_, _ = w.Write([]byte("<h1>Back soon</h1>"))
		}
	}))
	t.Cleanup(proxy.Close)
	through := strings.Replace(clickHouse.Database(), clickHouse.Address, proxy.Listener.Addr().String(), 1)
	s := apitest.Start(t, apitest.Embedded(), apitest.Settings{"clickhouse.url": through})
	away.Store(true)
	reportAs(s, "VAN", reportAt(0, `"n":7`))
	assert.Equal(t, []any{7.0}, historyOf(s, "VAN").List("items.*.n"))
	assert.EqualValues(t, 2, turnedAway.Load())
}

func TestAStartThatWouldHideOrMixHistoryIsRefused(t *testing.T) {
	clickHouse := apitest.StartClickHouse(t)
	used := clickHouse.Database()
	inDatabase, inClickHouse := apitest.Start(t, apitest.Embedded()), apitest.Start(t, apitest.Embedded(), apitest.Settings{"clickhouse.url": used})
	fresh := apitest.Start(t, apitest.Embedded())
	reportAs(inDatabase, "VAN", reportAt(0, `"n":1`))
	reportAs(inClickHouse, "VAN", reportAt(0, `"n":2`))
	for _, c := range []struct {
		s         *apitest.Server
		url, want string
	}{
		{inDatabase, clickHouse.Database(), "odograph copy --to-clickhouse"},
		{inClickHouse, "", "odograph copy --history-to-database"},
		{inClickHouse, clickHouse.Database(), "stands in another ClickHouse database"},
		{fresh, used, "another installation"},
		{fresh, strings.Replace(used, clickHouse.Address, apitest.FreeAddress(t), 1), "connection refused"},
		{fresh, strings.Replace(used, "@", "-wrong@", 1), "password"},
		{fresh, strings.Replace(used, "@", "#@", 1), "percent-encoded"},
		{fresh, used + "`;", "it must look like"},
	} {
		c.s.Stop()
		settings, output := maps.Clone(c.s.Settings), &apitest.Output{}
		settings["clickhouse.url"] = c.url
		cfg, err := cli.LoadSettings(nil, settings.Vars())
		require.NoError(t, err)
		_, err = cli.Start(t.Context(), cfg, c.s.Now, cli.Env{Out: output, Err: output})
		require.ErrorContains(t, err, c.want)
		assert.ErrorContains(t, err, "clickhouse.url")
		assert.NotContains(t, err.Error()+output.String(), apitest.ClickHousePassword)
	}

	fresh.Settings["clickhouse.url"] = clickHouse.Database()
	fresh.Restart()
	reportAs(fresh, "VAN", reportAt(0, `"n":3`))
	for i, s := range []*apitest.Server{inDatabase, inClickHouse, fresh} {
		s.Restart()
		assert.Equal(t, []any{float64(i + 1)}, historyOf(s, "VAN").List("items.*.n"))
	}

	// The way out when ClickHouse is lost, as docs/backup.md gives it.
	inClickHouse.Stop()
	_, err := inClickHouse.SQL().Exec("DELETE FROM constants WHERE name LIKE 'history.%'")
	require.NoError(t, err)
	inClickHouse.Settings["clickhouse.url"] = clickHouse.Database()
	inClickHouse.Restart()
	assert.Empty(t, historyOf(inClickHouse, "VAN").List("items"))
}
