package journal

import (
	"context"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnUnusableOutsideServerIsAClearError(t *testing.T) {
	t.Parallel()
	plain := startNATS(t, server.Options{Port: -1})
	_, err := Open(t.Context(), Options{URL: plain.ClientURL()})
	require.ErrorContains(t, err, "does not offer JetStream")

	address := plain.Addr().String()
	plain.Shutdown()
	for _, named := range []string{"nats://odo:hunter2@" + address, "nats://odo:hunter2@" + address + "x"} {
		_, err = Open(t.Context(), Options{URL: named})
		require.ErrorContains(t, err, "nats.url")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAConsumerRunsOnOneNodeAndIsHandedOver(t *testing.T) {
	t.Parallel()
	outside := outsideServer(t).ClientURL()
	a, b := open(t, Options{URL: outside}), open(t, Options{URL: outside})
	first := collect(t, a, History)
	write(t, a, 1)
	first.expect(t, 1)
	second := collect(t, b, History)
	write(t, b, 2)
	write(t, a, 3)
	first.expect(t, 1, 2, 3)

	first.stop()
	write(t, a, 4)
	second.expect(t, 4)
}

func TestAnotherNodeTakesOverFromOneThatIsCutOff(t *testing.T) {
	t.Parallel()
	outside := outsideServer(t).ClientURL()
	a, b := open(t, Options{URL: outside, Node: "a"}), open(t, Options{URL: outside, Node: "b"})
	started, ended := make(chan struct{}), make(chan struct{})
	consume(t, a, History, func(ctx context.Context, _ *Reader) error {
		close(started)
		<-ctx.Done()
		close(ended)
		return nil
	})
	<-started
	second := &collector{}
	consume(t, b, History, handling(func(ctx context.Context, run []*Batch) error {
		select {
		case <-ended:
		default:
			t.Error("two nodes ran the consumer at once")
		}
		return second.handle(ctx, run)
	}))
	write(t, a, 1)
	a.conn.Close()
	write(t, b, 2)
	second.expect(t, 1, 2)

	var gone NodeGone
	entry := readUntil(t, b, KindNodeGone)
	require.NoError(t, entry.Decode(&gone))
	assert.Equal(t, NodeGone{Run: a.Run(), Node: "a"}, gone)
	assert.NotZero(t, backlog(t, a), "a node that cannot tell must not claim to be drained")
}

func TestANodeGoesOnWhenTheOutsideServerComesBackEmpty(t *testing.T) {
	t.Parallel()
	s := outsideServer(t)
	port := s.Addr().(*net.TCPAddr).Port
	j := open(t, Options{URL: s.ClientURL()})
	c := collect(t, j, History)
	write(t, j, 1)
	c.expect(t, 1)
	s.Shutdown()
	s.WaitForShutdown()
	eventually(t, "the loss to be noticed", func() bool { return !j.conn.IsConnected() })
	require.ErrorIs(t, j.Write(t.Context(), numbered(2)), ErrUnavailable)

	startNATS(t, server.Options{Port: port, JetStream: true, StoreDir: t.TempDir(), JetStreamMaxStore: 1 << 30})
	eventually(t, "writes to be taken again", func() bool { return j.Write(t.Context(), numbered(3)) == nil })
	c.expect(t, 1, 3)
}

func TestAServerThatLostItsNewestBatchesHidesNoLaterOne(t *testing.T) {
	t.Parallel()
	dir, copied := t.TempDir(), t.TempDir()
	s := startNATS(t, server.Options{Port: -1, JetStream: true, StoreDir: dir, JetStreamMaxStore: 1 << 30})
	port := s.Addr().(*net.TCPAddr).Port
	j := open(t, Options{URL: s.ClientURL()})
	restart := func(meanwhile func(), from string) {
		s.Shutdown()
		s.WaitForShutdown()
		meanwhile()
		s = startNATS(t, server.Options{Port: port, JetStream: true, StoreDir: from, JetStreamMaxStore: 1 << 30})
	}
	writeSoon := func(n int64) {
		eventually(t, "writes to be taken again", func() bool { return j.Write(t.Context(), numbered(n)) == nil })
	}
	c := collect(t, j, History)
	collect(t, j, "paused").stop()
	write(t, j, 1)
	restart(func() { require.NoError(t, os.CopyFS(copied, os.DirFS(dir))) }, dir)
	writeSoon(2)
	write(t, j, 3, 4)
	c.expect(t, 1, 2, 3, 4)

	restart(func() {}, copied)
	writeSoon(5)
	c.expect(t, 1, 2, 3, 4, 5)
	paused := collect(t, j, "paused")
	eventually(t, "the paused consumer to catch up", func() bool { return slices.Contains(paused.numbers(), 5) })
	assert.Contains(t, paused.numbers(), int64(1), "what the server kept is not dropped")
}

func TestAClusterKeepsEveryWriteWhenItsLeaderDies(t *testing.T) {
	t.Parallel()
	var routes []*url.URL
	for range 3 {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		routes = append(routes, &url.URL{Scheme: "nats", Host: l.Addr().String()})
		require.NoError(t, l.Close())
	}
	servers := map[string]*server.Server{}
	var urls []string
	for _, route := range routes {
		port, _ := strconv.Atoi(route.Port())
		s := startNATS(t, server.Options{
			ServerName: "nats-" + route.Port(), Port: -1, JetStream: true, StoreDir: t.TempDir(), JetStreamMaxStore: 1 << 30,
			Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: port}, Routes: routes,
		})
		servers[s.Name()], urls = s, append(urls, s.ClientURL())
	}
	eventually(t, "the cluster to form", func() bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(servers)), func(s *server.Server) bool { return len(s.JetStreamClusterPeers()) == 3 })
	})
	j := open(t, Options{URL: strings.Join(urls, ",")})
	write(t, j, 1, 2)
	info, err := j.stream.Info(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 3, info.Config.Replicas)

	servers[info.Cluster.Leader].Shutdown()
	eventually(t, "writes to be taken again", func() bool { return j.Write(t.Context(), numbered(3)) == nil })
	c := collect(t, j, History)
	eventually(t, "all three", func() bool { return slices.Equal(slices.Compact(c.numbers()), []int64{1, 2, 3}) })
}

func TestAnyNodeCanAskTheOneThatAnswers(t *testing.T) {
	t.Parallel()
	outside := outsideServer(t).ClientURL()
	a, b := open(t, Options{URL: outside}), open(t, Options{URL: outside})
	_, err := b.Ask(t.Context(), State, nil)
	require.ErrorIs(t, err, ErrNoAnswer)

	go func() { _ = a.Answer(t.Context(), State, func(q []byte) []byte { return append(q, '!') }) }()
	eventually(t, "an answer", func() bool {
		reply, _ := b.Ask(t.Context(), State, []byte("van"))
		return string(reply) == "van!"
	})
}
