package apitest

import (
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
)

const storesVar = "TEST_STORES"

// Embedded makes a server use the embedded stores, whatever is on PATH.
func Embedded() Settings { return Settings{"mysql.dsn": "", "redis.addrs": ""} }

// Real returns a new MySQL database and Redis, or skips the test if there are none to be had.
func Real(t testing.TB) Settings {
	t.Helper()
	return Settings{"mysql.dsn": Database(t), "redis.addrs": StartRedis(t).Address}
}

// Shared is Real with an outside journal too, so that several nodes can share them.
func Shared(t testing.TB) Settings {
	t.Helper()
	settings := Real(t)
	settings["nats.url"] = StartNATS(t)
	return settings
}

func missingStore() string {
	if mysqlProgram() == "" {
		return "mariadbd or mysqld"
	}
	if _, err := exec.LookPath("redis-server"); err != nil {
		return "redis-server"
	}
	return ""
}

func usesRealStores(t testing.TB) bool {
	choice := os.Getenv(storesVar)
	require.Contains(t, []string{"", "real", "embedded"}, choice, storesVar)
	return choice == "real" || choice == "" && missingStore() == ""
}

func awaitPort(t testing.TB, address string, p *Process, output *Output) {
	t.Helper()
	Eventually(t, address+" listens", func() bool {
		require.False(t, p.Exited(), "%s exited:\n%s", p.command.Path, output)
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}

// StartNATS starts a JetStream server with a port, until the test ends, and returns its URL.
func StartNATS(t testing.TB) string {
	t.Helper()
	server, err := natsserver.NewServer(&natsserver.Options{
		Host: "127.0.0.1", Port: natsserver.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoLog: true, NoSigs: true,
	})
	require.NoError(t, err)
	server.Start()
	t.Cleanup(func() {
		server.Shutdown()
		server.WaitForShutdown()
	})
	require.True(t, server.ReadyForConnections(time.Minute))
	return server.ClientURL()
}
