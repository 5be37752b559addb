package admin_test

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// commitCutter relays MySQL's connections, and can cut one at the COMMIT of a new post.
type commitCutter struct {
	armed   atomic.Bool
	arrives atomic.Bool // whether that COMMIT still reaches the server
}

func (c *commitCutter) start(t *testing.T, dsn string) string {
	config, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func(network, address string) {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial(network, address); err == nil {
				go c.relay(client, server)
			}
		}
	}(config.Net, config.Addr)
	config.Net, config.Addr = "tcp", listener.Addr().String()
	return config.FormatDSN()
}

func (c *commitCutter) relay(client, server net.Conn) {
	defer client.Close()
	defer server.Close()
	answered := make(chan struct{})
	go func() { _, _ = io.Copy(client, server); close(answered) }()
	packet, doomed := make([]byte, 1<<20), false
	for n, err := client.Read(packet); err == nil; n, err = client.Read(packet) {
		doomed = doomed || bytes.Contains(packet[:n], []byte("INSERT INTO `posts`")) && c.armed.Swap(false)
		if doomed && bytes.HasSuffix(packet[:n], []byte("COMMIT")) {
			if _ = client.Close(); c.arrives.Load() {
				_, _ = server.Write(packet[:n])
				<-answered
			}
			return
		}
		_, _ = server.Write(packet[:n])
	}
}

func TestRetryAfterALostCommitRunsOnlyIfTheFirstDidNot(t *testing.T) {
	t.Parallel()
	stores, cutter := apitest.Real(t), &commitCutter{}
	s := apitest.Start(t, stores, apitest.Settings{"mysql.dsn": cutter.start(t, apitest.Database(t))})
	retried := func(name string, arrives bool) apitest.Reply {
		cutter.arrives.Store(arrives)
		cutter.armed.Store(true)
		keyed := s.Admin.WithHeader("Idempotency-Key", name)
		keyed.Do(http.MethodPost, "/posts", apitest.Object{"name": name}).Refused(503, "database_down")
		return keyed.Do(http.MethodPost, "/posts", apitest.Object{"name": name})
	}
	retried("rolled back", false).OK()
	retried("committed", true).Refused(409, "idempotency_reply_lost")
	require.ElementsMatch(t, []any{"rolled back", "committed"}, s.Admin.Get("/posts").List("items.*.name"))
}
