package cli_test

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/api/cli"
)

// running is a command under way. Its output has both streams.
type running struct {
	*apitest.Output
	interrupt context.CancelFunc
	wait      func() int
}

func begin(t *testing.T, vars []string, args ...string) running {
	ctx, interrupt := context.WithCancel(t.Context())
	output, status := apitest.NewOutput(t, args[0]), make(chan int)
	go func() { status <- cli.Run(ctx, args, cli.Env{Vars: vars, Out: output, Err: output}) }()
	r := running{output, interrupt, sync.OnceValue(func() int { return <-status })}
	t.Cleanup(func() { r.wait() })
	return r
}

// beginClient starts a command against a server. Later flags override these.
func beginClient(t *testing.T, s *apitest.Server, token, command string, args ...string) running {
	return begin(t, nil, append([]string{command, "--url", s.URL, "--mqtt", s.MQTT, "--token", token}, args...)...)
}

// ends returns the output of a command that must end with that status.
func (r running) ends(t *testing.T, status int) string {
	t.Helper()
	require.Equal(t, status, r.wait())
	return r.String()
}

// cuttingProxy passes connections on to an address, and cuts the first few once the client has sent that many bytes.
func cuttingProxy(t *testing.T, address string, cuts, bytes int64) (proxy string, connections *atomic.Int64) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	connections = &atomic.Int64{}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", address)
			if err != nil {
				return
			}
			pass := func(to net.Conn, from io.Reader) {
				_, _ = io.Copy(to, from)
				_, _ = client.Close(), server.Close()
			}
			var sent io.Reader = client
			if connections.Add(1) <= cuts {
				sent = io.LimitReader(client, bytes)
			}
			go pass(server, sent)
			go pass(client, server)
		}
	}()
	return listener.Addr().String(), connections
}

func TestClientCommandsSayWhichFlagIsWrong(t *testing.T) {
	t.Setenv("ODOGRAPH_TOKEN", "")
	for want, args := range map[string][]string{
		"--token is missing":          {"simulate"},
		"--url must start with":       {"simulate", "--token", "t", "--url", "localhost:8000"},
		"it must be HOST:PORT":        {"bench", "--broker-only", "--mqtt", "localhost"},
		"--vehicles must be from 1":   {"bench", "-n", "0"},
		"--prefix must be":            {"simulate", "--prefix", "A/B"},
		"--history must be":           {"demo", "--history", "1000h"},
		"no vehicle has the label":    {"simulate", "--token", "t", "--outage", "firmware=9"},
		"--password needs --username": {"bench", "--password", "p"},
	} {
		r := begin(t, nil, args...)
		require.NotZero(t, r.wait(), want)
		require.Contains(t, r.String(), want)
	}
}
