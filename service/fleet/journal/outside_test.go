package journal

import (
	"context"
	"net"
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
	for _, url := range []string{"nats://odo:hunter2@" + address, "nats://odo:hunter2@" + address + "x"} {
		_, err = Open(t.Context(), Options{URL: url})
		require.ErrorContains(t, err, "nats.url")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAConsumerRunsOnOneNodeAndIsHandedOver(t *testing.T) {
	t.Parallel()
	url := outsideServer(t).ClientURL()
	a, b := open(t, Options{URL: url}), open(t, Options{URL: url})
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
	url := outsideServer(t).ClientURL()
	a, b := open(t, Options{URL: url, Node: "a"}), open(t, Options{URL: url, Node: "b"})
	started, ended := make(chan struct{}), make(chan struct{})
	consume(t, a, History, func(ctx context.Context, _ *Reader) error {
		close(started)
		<-ctx.Done()
		close(ended)
		return nil
	})
	<-started
	second := &collector{}
	consume(t, b, History, Each(func(ctx context.Context, run []*Batch) error {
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

func TestAnyNodeCanAskTheOneThatAnswers(t *testing.T) {
	t.Parallel()
	url := outsideServer(t).ClientURL()
	a, b := open(t, Options{URL: url}), open(t, Options{URL: url})
	_, err := b.Ask(t.Context(), State, nil)
	require.ErrorIs(t, err, ErrNoAnswer)

	go func() { _ = a.Answer(t.Context(), State, func(q []byte) []byte { return append(q, '!') }) }()
	eventually(t, "an answer", func() bool {
		reply, _ := b.Ask(t.Context(), State, []byte("van"))
		return string(reply) == "van!"
	})
}
