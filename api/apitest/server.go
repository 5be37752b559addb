// Package apitest starts whole servers for tests, which then drive them from outside.
//
// Servers run on a private MariaDB or MySQL and Redis when those are on PATH, and otherwise on the
// embedded stores. TEST_STORES=embedded or TEST_STORES=real chooses. A test package calls Main from TestMain.
package apitest

import (
	"context"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/cli"
)

// AdminPassword is the password of every test server's user admin.
const AdminPassword = "correct-horse-2027"

// Settings are keys of config.yaml with their values.
type Settings map[string]string

// Server is a running odograph.
type Server struct {
	URL      string // without /api/v1
	MQTT     string // host:port
	Admin    *Client
	Settings Settings  // a change takes effect at Restart
	Node     *cli.Node // nil for a server that is a process

	t       testing.TB
	output  *Output
	skew    atomic.Int64
	process *Process
	spawned bool
}

// Start runs a server in this process, on stores of its own, until the test ends. Its captcha and rate limit are off.
func Start(t testing.TB, settings ...Settings) *Server { return launch(t, false, 0, settings) }

// StartAt is Start for a server whose clock begins at that time.
func StartAt(t testing.TB, at time.Time, settings ...Settings) *Server {
	return launch(t, false, time.Until(at), settings)
}

// Spawn is Start for a server that is a process of its own, so that it can be killed.
func Spawn(t testing.TB, settings ...Settings) *Server { return launch(t, true, 0, settings) }

// Peer starts another node on the server's database, Redis and journal, which must all be outside ones: see Shared.
func (s *Server) Peer(settings ...Settings) *Server {
	shared := maps.Clone(s.Settings)
	for _, own := range []string{"data.dir", "http.listen", "mqtt.listen", "node.name"} {
		delete(shared, own)
	}
	return launch(s.t, s.spawned, 0, append([]Settings{shared}, settings...))
}

func launch(t testing.TB, spawned bool, skew time.Duration, overrides []Settings) *Server {
	t.Helper()
	settings := Settings{
		"data.dir": t.TempDir(), "http.listen": FreeAddress(t), "mqtt.listen": FreeAddress(t), "mqtt.drain": "0",
		"auth.admin_password": AdminPassword, "auth.captcha": "false", "http.rate_limit": "100000000",
		"redis.timeout": "10s", // a busy test machine is not an outage
	}
	for _, more := range overrides {
		maps.Copy(settings, more)
	}
	if _, named := settings["mysql.dsn"]; !named && usesRealStores(t) {
		settings["mysql.dsn"] = Database(t)
	}
	if _, named := settings["redis.addrs"]; !named && usesRealStores(t) {
		settings["redis.addrs"] = StartRedis(t).Address
	}
	s := &Server{t: t, Settings: settings, spawned: spawned, output: NewOutput(t, "the server")}
	t.Cleanup(s.Stop)
	s.Advance(skew)
	s.start()
	s.Admin = s.SignIn("admin", AdminPassword)
	return s
}

// Vars returns the settings as environment variables.
func (s Settings) Vars() (vars []string) {
	for key, value := range s {
		vars = append(vars, cli.SettingVar(key)+"="+value)
	}
	return vars
}

func (s *Server) start() {
	s.t.Helper()
	s.URL, s.MQTT = "http://"+s.Settings["http.listen"], s.Settings["mqtt.listen"]
	if s.spawned {
		command := exec.Command(os.Args[0], "serve")
		command.Dir, command.Env = s.Settings["data.dir"], append(os.Environ(), s.Settings.ProductVars()...)
		s.process = startProcess(s.t, command, s.output)
		Eventually(s.t, "the server is ready", func() bool {
			require.False(s.t, s.process.Exited(), "the server exited")
			reply, err := s.Anonymous().Try(http.MethodGet, "/ready", nil)
			return err == nil && reply.Status == http.StatusOK
		})
		return
	}
	cfg, err := cli.LoadSettings(nil, s.Settings.Vars())
	require.NoError(s.t, err)
	s.Node, err = cli.Start(context.Background(), cfg, s.Now, cli.Env{Out: s.output, Err: s.output})
	require.NoError(s.t, err)
}

// Stop stops the server in good order.
func (s *Server) Stop() {
	transport.CloseIdleConnections()
	if s.Node != nil {
		s.Node.Stop()
	}
	if s.process != nil {
		s.process.Stop()
	}
}

// Kill ends a spawned server as kill -9 does.
func (s *Server) Kill() { s.process.Kill() }

// Limit sets a soft limit of a spawned server, by prlimit's name for the resource.
func (s *Server) Limit(resource, value string) {
	require.NoError(s.t, exec.Command(Need(s.t, "prlimit"), "--"+resource+"="+value+":", "--pid", strconv.Itoa(s.process.command.Process.Pid)).Run())
}

// Restart stops the server if it still runs, and starts it on the same data and ports.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	s.start()
}

// Now is the server's clock.
func (s *Server) Now() time.Time { return time.Now().Add(time.Duration(s.skew.Load())) }

// Advance moves the clock of a server in this process. Lifetimes in Redis do not follow it.
func (s *Server) Advance(by time.Duration) { s.skew.Add(int64(by)) }

// Output returns all that the server has printed and logged.
func (s *Server) Output() string { return s.output.String() }

// Eventually waits until the condition holds, and fails the test after a minute.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for pause := 5 * time.Millisecond; !holds(); pause = min(pause*3/2, 200*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(pause)
	}
}
