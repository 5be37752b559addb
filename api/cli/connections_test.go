package cli_test

import (
	"database/sql"
	"maps"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/api/cli"
)

func ownPorts(t *testing.T, more apitest.Settings) apitest.Settings {
	settings := apitest.Settings{"data.dir": t.TempDir(), "http.listen": "127.0.0.1:0", "mqtt.listen": "127.0.0.1:0"}
	maps.Copy(settings, more)
	return settings
}

func TestRedisBehindTLSAndAnACLUser(t *testing.T) {
	t.Parallel()
	certificate, _ := apitest.Certificate(t)
	address := apitest.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	redis := apitest.StartRedis(t, "--requirepass", "for-the-test", "--user", "fleet", "on", ">its-own", "~*", "+@all", "-keys", "-flushall",
		"--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", certificate, "--tls-auth-clients", "no")
	right := apitest.Settings{"redis.addrs": address, "redis.tls": "true", "redis.tls_ca": certificate, "redis.username": "fleet", "redis.password": "its-own"}

	s := apitest.Start(t, right)
	s.NewVehicle("VAN-1")
	s.Connect("VAN-1").Report(`{"soc":41}`)
	apitest.Eventually(t, "Redis has the state", func() bool {
		return strings.Contains(redis.Client.Get(t.Context(), "{VAN-1}:telemetry:latest").Val(), `"soc":41`)
	})

	for cause, change := range map[string]apitest.Settings{
		"WRONGPASS":    {"redis.password": "not-its-own"},
		"certificate":  {"redis.tls_ca": ""},
		"redis.master": {"redis.mode": "sentinel"},
		"cluster mode": {"redis.mode": "cluster"},
	} {
		wrong := ownPorts(t, right)
		maps.Copy(wrong, change)
		status, _, printed := runWith(t, wrong, "serve")
		require.Equal(t, 1, status)
		require.Contains(t, printed, cause)
		require.NotContains(t, printed, "its-own")
	}
}

func TestAMySQLWithOddDefaultsThatIsReadOnlyForAWhile(t *testing.T) {
	t.Parallel()
	dsn := apitest.StartMySQL(t).Database(t)
	root, err := sql.Open("mysql", dsn+"?multiStatements=true&autocommit=1")
	require.NoError(t, err)
	defer root.Close()
	run := func(statements string) {
		_, err := root.Exec(statements)
		require.NoError(t, err)
	}
	run(`CREATE USER fleet@localhost, fleet@'127.0.0.1'; GRANT ALL ON test1.* TO fleet@localhost, fleet@'127.0.0.1';
		SET GLOBAL autocommit = 0, GLOBAL sql_safe_updates = 1, GLOBAL sql_select_limit = 1, GLOBAL auto_increment_increment = 3`)
	s := apitest.Start(t, apitest.Settings{"mysql.dsn": strings.Replace(dsn, "root", "fleet", 1)})
	s.NewVehicle("VAN-1")
	s.NewVehicle("VAN-2")
	s.Admin.Post("/alarm-rules", apitest.Object{"name": "Low", "kind": "threshold", "field": "soc", "op": "<", "value": 20})
	s.Restart()
	require.EqualValues(t, 2, s.Admin.Get("/live/summary").Int("total"))
	van := s.Connect("VAN-2")

	run("SET GLOBAL read_only = 1")
	van.Report(`{"soc":10}`)
	s.Admin.Do("POST", "/fleets", apitest.Object{"name": "North"}).Refused(http.StatusServiceUnavailable, "database_down")

	apitest.Eventually(t, "the health says so", func() bool { return s.Admin.Get("/health").At("problems.0.code") == "database_refuses_writes" })
	status, _, printed := runWith(t, ownPorts(t, apitest.Settings{"mysql.dsn": s.Settings["mysql.dsn"]}), "serve")
	require.Equal(t, 1, status)
	require.Contains(t, printed, "read-only")

	run("SET GLOBAL read_only = 0")
	s.Drain()
	require.Len(t, s.Admin.Get("/vehicles/VAN-2/history").List("items"), 1)
	apitest.Eventually(t, "the alarm is raised", func() bool { return s.Admin.Get("/alarms").Int("total") == 1 })
	apitest.Eventually(t, "it is healthy", func() bool { return s.Admin.Get("/health").Text("status") == "ok" })
}

func TestHTTPSSetsASecureCookieAndPrintsTheGeneratedPasswordOnce(t *testing.T) {
	t.Parallel()
	certificate, trust := apitest.Certificate(t)
	cfg, err := cli.LoadSettings(nil, ownPorts(t, apitest.Settings{"http.tls_cert": certificate, "http.tls_key": certificate, "auth.captcha": "false"}).Vars())
	require.NoError(t, err)
	start := func() (*cli.Node, string) {
		printed := &apitest.Output{}
		node, err := cli.Start(t.Context(), cfg, time.Now, cli.Env{Out: printed, Err: &apitest.Output{}})
		require.NoError(t, err)
		return node, printed.String()
	}
	node, printed := start()
	node.Stop()
	_, rest, _ := strings.Cut(printed, "password ")
	password, _, _ := strings.Cut(rest, " ")
	node, printed = start()
	defer node.Stop()
	require.Empty(t, printed)

	client := &http.Client{Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}}
	reply, err := client.Post(node.URL+"/api/v1/auth/login", "application/json", strings.NewReader(`{"username":"admin","password":"`+password+`"}`))
	require.NoError(t, err)
	defer reply.Body.Close()
	require.Equal(t, http.StatusOK, reply.StatusCode)
	cookie := reply.Cookies()[0]
	require.True(t, cookie.Secure && cookie.HttpOnly && cookie.SameSite == http.SameSiteStrictMode)
}
