package apitest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
)

// actAsNATS names a configuration file, and makes a test binary behave as a NATS server that can be killed.
const actAsNATS = "TEST_ACT_AS_NATS"

func init() {
	if file := os.Getenv(actAsNATS); file != "" {
		options, err := natsserver.ProcessConfigFile(file)
		if err != nil {
			panic(err)
		}
		server := natsserver.New(options) // panics on bad options
		server.ConfigureLogger()
		server.Start()
		server.WaitForShutdown()
		os.Exit(0)
	}
}

// NATSCluster is three JetStream servers, each a process.
type NATSCluster struct {
	URL string // all three, for nats.url

	t       testing.TB
	servers map[string]*Process
	js      jetstream.JetStream
}

// StartNATSCluster runs a cluster until the test ends.
func StartNATSCluster(t testing.TB) *NATSCluster {
	t.Helper()
	c := &NATSCluster{t: t, servers: map[string]*Process{}}
	routes := []string{FreeAddress(t), FreeAddress(t), FreeAddress(t)}
	var urls []string
	for i, route := range routes {
		name, dir, address := fmt.Sprint("nats-", i), t.TempDir(), FreeAddress(t)
		file := filepath.Join(dir, "nats.conf")
		require.NoError(t, os.WriteFile(file, fmt.Appendf(nil,
			"server_name: %s\nlisten: %q\njetstream { store_dir: %q }\ncluster { name: test, listen: %q, routes: [\"nats://%s\"] }\n",
			name, address, dir, route, strings.Join(routes, `", "nats://`)), 0o600))
		command := exec.Command(os.Args[0])
		command.Env = append(os.Environ(), actAsNATS+"="+file)
		c.servers[name], urls = startProcess(t, command, NewOutput(t, name)), append(urls, "nats://"+address)
		t.Cleanup(c.servers[name].Kill)
	}
	c.URL = strings.Join(urls, ",")
	conn, err := nats.Connect(c.URL, nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	c.js, err = jetstream.New(conn)
	require.NoError(t, err)
	Eventually(t, "the cluster can keep three copies", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := c.js.CreateStream(ctx, jetstream.StreamConfig{Name: "READY", Replicas: 3})
		return err == nil
	})
	return c
}

// KillLeader ends the server that leads a stream as kill -9 does. It returns how many copies the stream had.
func (c *NATSCluster) KillLeader(stream string) (copies int) {
	c.t.Helper()
	found, err := c.js.Stream(c.t.Context(), stream)
	require.NoError(c.t, err)
	c.servers[found.CachedInfo().Cluster.Leader].Kill()
	return found.CachedInfo().Config.Replicas
}
