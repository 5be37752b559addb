package journal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/model"
)

const patience = 30 * time.Second

func open(t *testing.T, opts Options) *Journal {
	t.Helper()
	if opts.URL == "" && opts.Dir == "" {
		opts.Dir = t.TempDir()
	}
	j, err := Open(t.Context(), opts)
	require.NoError(t, err)
	t.Cleanup(j.Close)
	return j
}

func startNATS(t *testing.T, opts server.Options) *server.Server {
	t.Helper()
	opts.Host, opts.NoSigs, opts.NoLog = "127.0.0.1", true, true
	s, err := server.NewServer(&opts)
	require.NoError(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	require.True(t, s.ReadyForConnections(patience))
	return s
}

func outsideServer(t *testing.T) *server.Server {
	return startNATS(t, server.Options{Port: -1, JetStream: true, StoreDir: t.TempDir(), JetStreamMaxStore: 1 << 30})
}

// numbered is one entry that tests know by its vehicle id.
func numbered(n int64) Entries {
	return Entries(nil).AddReport(n, "VAN-1", 1000*n, model.Report{TS: n})
}

func write(t *testing.T, j *Journal, numbers ...int64) {
	t.Helper()
	for _, n := range numbers {
		require.NoError(t, j.Write(t.Context(), numbered(n)))
	}
}

// handling makes the simplest work for Consume: read, handle, commit.
func handling(handle func(context.Context, []*Batch) error) func(context.Context, *Reader) error {
	return func(ctx context.Context, r *Reader) error {
		for {
			run, err := r.Next(ctx)
			if err != nil {
				return err
			}
			if err := handle(ctx, run); err != nil {
				return err
			}
			r.Commit(r.Position())
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, patience, 5*time.Millisecond, what)
}

func backlog(t *testing.T, j *Journal) int64 {
	var health model.Health
	_ = j.Check(t.Context(), &health)
	return health.HistoryBacklog
}

// collector is a consumer that remembers the numbered entries it was given.
type collector struct {
	mu   sync.Mutex
	seen []int64
	stop func()
}

func (c *collector) handle(_ context.Context, run []*Batch) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range run {
		for _, e := range b.Entries {
			if e.Kind == KindReport {
				c.seen = append(c.seen, e.Vehicle)
			}
		}
	}
	return nil
}

func (c *collector) numbers() []int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return append([]int64(nil), c.seen...)
}

func (c *collector) expect(t *testing.T, want ...int64) {
	t.Helper()
	eventually(t, "the entries to be consumed", func() bool { return len(c.numbers()) >= len(want) })
	require.Equal(t, want, c.numbers())
}

func consume(t *testing.T, j *Journal, name string, work func(context.Context, *Reader) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	wg.Go(func() { assert.NoError(t, j.Consume(ctx, name, work)) })
	stop = func() { cancel(); wg.Wait() }
	t.Cleanup(stop)
	return stop
}

func collect(t *testing.T, j *Journal, name string) *collector {
	c := &collector{}
	c.stop = consume(t, j, name, handling(c.handle))
	return c
}

// readUntil follows the whole journal up to the first entry of a kind.
func readUntil(t *testing.T, j *Journal, kind Kind) Entry {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	r := j.Follow(0)
	defer r.Close()
	for {
		run, err := r.Next(ctx)
		require.NoError(t, err)
		for _, b := range run {
			for _, e := range b.Entries {
				if e.Kind == kind {
					return e
				}
			}
		}
	}
}

func TestAConsumerGoesOnFromItsCursorAfterARestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	j := open(t, Options{Dir: dir, Node: "first"})
	c := collect(t, j, History)
	write(t, j, 1, 2)
	c.expect(t, 1, 2)
	c.stop()
	write(t, j, 3)
	j.Close()

	again := open(t, Options{Dir: dir})
	write(t, again, 4)
	collect(t, again, History).expect(t, 3, 4)
	collect(t, again, "new").expect(t, 1, 2, 3, 4)

	var gone NodeGone
	entry := readUntil(t, again, KindNodeGone)
	require.NoError(t, entry.Decode(&gone))
	assert.Equal(t, NodeGone{Run: j.NewConnectionID().Run(), Node: "first", Left: true}, gone)
}

func TestAFailedConsumerRepeatsWhatItHadNotCommitted(t *testing.T) {
	t.Parallel()
	j := open(t, Options{})
	c := &collector{}
	var failed atomic.Bool
	consume(t, j, History, handling(func(ctx context.Context, run []*Batch) error {
		_ = c.handle(ctx, run)
		if len(c.numbers()) == 2 && !failed.Swap(true) {
			return errors.New("the database is away")
		}
		return nil
	}))
	write(t, j, 1)
	c.expect(t, 1)
	write(t, j, 2)
	c.expect(t, 1, 2, 2)
}

func TestConcurrentWritesShareBatchesAndKeepEachWritersOrder(t *testing.T) {
	t.Parallel()
	j := open(t, Options{})
	c, start := collect(t, j, History), j.Last()
	const writers, each = 100, 10
	var wg sync.WaitGroup
	for w := range int64(writers) {
		wg.Go(func() {
			for n := range int64(each) {
				assert.NoError(t, j.Write(t.Context(), numbered(w*each+n)))
			}
		})
	}
	wg.Wait()
	assert.Less(t, j.Last()-start, uint64(writers*each/4))
	eventually(t, "all entries", func() bool { return len(c.numbers()) == writers*each })
	var next [writers]int64
	for _, n := range c.numbers() {
		require.Equal(t, next[n/each], n%each)
		next[n/each]++
	}
}

func TestTheBacklogIsZeroOnlyWhenHistoryAndStateHaveReachedTheEnd(t *testing.T) {
	t.Parallel()
	j := open(t, Options{})
	assert.Zero(t, backlog(t, j))
	write(t, j, 7, 8)
	collect(t, j, History).expect(t, 7, 8)
	var health model.Health
	require.Nil(t, j.Check(t.Context(), &health))
	assert.EqualValues(t, 2, health.HistoryBacklog)
	assert.EqualValues(t, 6999, health.HistoryThrough.UnixMilli())

	consume(t, j, State, func(ctx context.Context, r *Reader) error {
		for {
			if _, err := r.Next(ctx); err != nil {
				return err
			}
			r.Reached(r.Position())
		}
	})
	eventually(t, "the backlog to drain", func() bool { return backlog(t, j) == 0 })
	assert.Equal(t, j.Last()-2, j.Cursor(State), "reaching is not committing")
}

func TestAFullJournalRefusesWritesNamesTheLaggardAndRecovers(t *testing.T) {
	t.Parallel()
	j := open(t, Options{MaxSize: minSize})
	collect(t, j, History)
	release, slow := make(chan struct{}), &collector{}
	consume(t, j, "archive", handling(func(ctx context.Context, run []*Batch) error {
		select {
		case <-release:
			return slow.handle(ctx, run)
		case <-ctx.Done():
			return ctx.Err()
		}
	}))
	follower := j.Follow(0)
	follower.Close() // so that the tail does not keep its batches

	var written []int64
	for n := int64(1); ; n++ {
		err := j.Write(t.Context(), numbered(n).Add(KindSetAside, n, "VAN-1", 0, strings.Repeat("x", 400<<10)))
		if err != nil {
			require.ErrorIs(t, err, errFull)
			break
		}
		require.Less(t, n, int64(12), "the limit is not kept")
		written = append(written, n)
	}
	j.Note(numbered(100))
	eventually(t, "the health message", func() bool {
		return strings.Contains(fmt.Sprint(j.problem()), `journal.max_size, so reports are refused until the consumer "archive"`)
	})

	close(release)
	eventually(t, "writes to be taken again", func() bool { return j.Write(t.Context(), numbered(101)) == nil })
	slow.expect(t, append(written, 100, 101)...)
	eventually(t, "a clean bill of health", func() bool { return j.problem() == nil })
	_, err := follower.Next(t.Context())
	assert.ErrorIs(t, err, ErrGap)
}

func TestALowerLimitDropsNothingThatIsUnread(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	j := open(t, Options{Dir: dir})
	var written []int64
	for n := range int64(12) {
		require.NoError(t, j.Write(t.Context(), numbered(n).Add(KindSetAside, n, "VAN-1", 0, strings.Repeat("x", 500<<10))))
		written = append(written, n)
	}
	j.Close()
	collect(t, open(t, Options{Dir: dir, MaxSize: minSize}), History).expect(t, written...)
}

func TestTheInProcessServerIsRestartedWhenItsStoreFails(t *testing.T) {
	t.Parallel()
	j := open(t, Options{})
	c := collect(t, j, History)
	write(t, j, 1)
	require.NoError(t, j.embedded.server.Load().ShutdownJetStream()) // as the server does when the disk is full
	require.ErrorIs(t, j.Write(t.Context(), numbered(2)), ErrUnavailable)
	eventually(t, "writes to be taken again", func() bool { return j.Write(t.Context(), numbered(3)) == nil })
	c.expect(t, 1, 3)
}

func TestANewJournalStartsAboveTheOneItReplaces(t *testing.T) {
	t.Parallel()
	lost := open(t, Options{})
	write(t, lost, 1, 2, 3)
	assert.Greater(t, open(t, Options{}).Last(), lost.Last())
}
