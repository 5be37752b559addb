package admin_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/job"
)

func TestAnyNodeShowsEveryNode(t *testing.T) {
	t.Parallel()
	a := apitest.Start(t, apitest.Shared(t), apitest.Settings{"node.name": "a"})
	b := a.Peer(apitest.Settings{"node.name": "b"})
	apitest.Eventually(t, "both have reported", func() bool { return b.Admin.Get("/monitor/nodes").Int("total") == 2 })
	nodes := b.Admin.Get("/monitor/nodes")
	require.Equal(t, []any{false, true}, nodes.List("items.*.answering"))
	for _, figure := range []string{"memoryBytes", "processBytes", "diskFreeBytes", "goroutines", "poolSize"} {
		require.Positive(t, nodes.Int("items.0."+figure), figure)
	}
	a.Stop()
	require.Equal(t, []any{"b"}, b.Admin.Get("/monitor/nodes").List("items.*.name"))
}

func TestInspectionNamesWhatIsWrongAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	redis := apitest.StartRedis(t, "--slowlog-log-slower-than", "0", "--slowlog-max-len", "10000")
	s := apitest.Start(t, apitest.Settings{"redis.addrs": redis.Address})
	require.NoError(t, redis.Client.Set(t.Context(), "stray:big", strings.Repeat("x", 100_001), time.Hour).Err())
	require.NoError(t, redis.Client.Set(t.Context(), "stray:13800000000", "hunter2", 0).Err())
	login := strings.TrimPrefix(redis.Client.Keys(t.Context(), "auth:token:*").Val()[0], "auth:token:")

	run := runJobNow(t, s, builtInJob(s, "cache.inspect"))
	require.Equal(t, job.Succeeded, run.Status)
	for _, finding := range []string{"over 100 KB: 1, such as stray:big", "without expiry: 1, such as stray:*", "no maxmemory", "noeviction", "slow commands"} {
		require.Contains(t, run.Result, finding)
	}
	var overview apitest.Reply
	apitest.Eventually(t, "the login is a hot key", func() bool {
		overview = s.Admin.Get("/cache")
		return slices.Contains(overview.List("hotKeys.*.key"), "auth:token:*") && slices.Contains(overview.List("slowLog.*.command"), "GETEX auth:token:* ? ?")
	})
	keys := s.Admin.Get("/cache/keys")
	require.Equal(t, "stray:big", keys.Text("biggest.0.key"))
	for _, secret := range []string{login, "hunter2", "13800000000"} {
		require.NotContains(t, string(overview.Body)+string(keys.Body)+run.Result, secret)
	}
}

func TestClearingACacheSparesLoginsAndTheEmbeddedRedisSaysSo(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Embedded())
	require.Equal(t, "embedded", s.Admin.Get("/cache").Text("mode"))
	require.True(t, s.Admin.Get("/cache").Bool("servers.0.up"))
	for _, spared := range []string{"logins", "limits", "locks", "*"} {
		s.Admin.Do(http.MethodDelete, "/cache/kinds/"+spared, nil).Refused(404, "no_such_cache")
	}
	require.EqualValues(t, 3, s.Admin.Delete("/cache/kinds/dict").Int("deleted"))
	before := s.Node.Statements()
	s.Admin.Get("/dicts/plan")
	require.Greater(t, s.Node.Statements(), before)

	s.Admin.Do(http.MethodGet, "/cache/plan", nil).Refused(422, "nothing_to_sample")
	plan := s.Admin.Get("/cache/plan?vehicles=1000000&copies=3&shardGiB=1&bytesPerVehicle=2000")
	require.Equal(t, []int64{9e9, 3, 9}, []int64{plan.Int("totalBytes"), plan.Int("shards"), plan.Int("servers")})
	s.Admin.Post("/vehicles", apitest.Object{"vin": "CAR-1"})
	s.Admin.Get("/vehicles/CAR-1")
	require.Positive(t, s.Admin.Get("/cache/plan").Int("bytesPerVehicle"))
}

func TestDashboardAndAlertsNameOnlyRealMetrics(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Real(t))
	s.Admin.Post("/vehicles", apitest.Object{"vin": "CAR-1"})
	s.Admin.Get("/vehicles/CAR-1/state")
	provokeRefusals(t, s, "CAR-1")
	s.As(s.Admin.NewToken("monitor:list")).Do(http.MethodGet, "/metrics", nil).Refused(403, "forbidden")
	scraper := s.As(s.Admin.NewToken("metrics:list"))
	var scraped string
	apitest.Eventually(t, "Redis has been looked at twice", func() bool {
		scraped = string(scraper.Get("/metrics").Body)
		return strings.Contains(scraped, "odograph_redis_cpu_ratio")
	})
	require.NotContains(t, scraped, "CAR-1")
	for _, file := range []string{"grafana-dashboard.json", "prometheus-alerts.yml"} {
		text, err := os.ReadFile("../../deploy/" + file)
		require.NoError(t, err)
		names := regexp.MustCompile(`\b(odograph|go)_\w+`).FindAllString(string(text), -1)
		require.Greater(t, len(names), 10)
		for _, name := range names {
			require.True(t, regexp.MustCompile(fmt.Sprintf(`(?m)^%s[ {]`, name)).MatchString(scraped), "%s names %s", file, name)
		}
	}
}

// provokeRefusals makes the counters by reason appear: one sign-in is refused, and one report set aside.
func provokeRefusals(t *testing.T, s *apitest.Server, vin string) {
	connect := func(user, password string) (paho.Client, error) {
		client := paho.NewClient(paho.NewClientOptions().AddBroker("tcp://" + s.MQTT).SetUsername(user).SetPassword(password))
		connected := client.Connect()
		connected.Wait()
		return client, connected.Error()
	}
	_, err := connect(vin, "wrong")
	require.Error(t, err)
	gateway, err := connect("gateway", s.Admin.NewToken("telemetry:publish"))
	require.NoError(t, err)
	defer gateway.Disconnect(0)
	require.True(t, gateway.Publish("vehicles/"+vin+"/telemetry", 1, false, "{").WaitTimeout(time.Minute))
}
