package journal

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type runner func(context.Context, string, func(context.Context, *Reader) error) error

// runConsumer runs a consumer until stop is called. One that is stuck reads nothing.
func runConsumer(t *testing.T, j *Journal, how runner, name string, stuck bool) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		assert.NoError(t, how(ctx, name, handling(func(ctx context.Context, _ []*Batch) error {
			if stuck {
				<-ctx.Done()
			}
			return ctx.Err()
		})))
	})
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	eventually(t, name+" has its turn", func() bool { return j.turns.held(name) != nil })
	return stop
}

func bulky(at int64) Entries { return Entries(nil).AddPayload(1, "VAN-1", at, make([]byte, 100<<10)) }

func TestOnlyOptionalConsumersAreSkipped(t *testing.T) {
	t.Parallel()
	j := open(t, Options{MaxSize: minSize})
	start := j.Last()
	stopHistory := runConsumer(t, j, j.Consume, History, true)
	runConsumer(t, j, j.ConsumeOptional, Kafka, true)
	at := int64(1)
	for ; j.Write(t.Context(), bulky(at)) == nil; at++ {
	}
	require.NoError(t, j.refresh(t.Context()))
	require.NoError(t, j.relieve(t.Context(), Kafka))
	assert.Equal(t, []uint64{start, start}, []uint64{j.Cursor(History), j.Cursor(Kafka)}, "skipping Kafka would free nothing")

	stopHistory()
	runConsumer(t, j, j.Consume, History, false)
	eventually(t, "the journal takes writes again", func() bool { return j.Failure() == nil })
	gaps, err := j.Gaps(t.Context(), Kafka)
	require.NoError(t, err)
	require.Len(t, gaps, 1)
	assert.Equal(t, []int64{1, int64(gaps[0].Through - start)}, []int64{gaps[0].From.UnixMilli(), gaps[0].To.UnixMilli()})
	assert.Less(t, gaps[0].To.UnixMilli(), at-1, "the newest batches are kept for it")
}

func TestACursorIsRetiredOnlyOnceNoNodeRunsIt(t *testing.T) {
	t.Parallel()
	url := outsideServer(t).ClientURL()
	on, off := open(t, Options{URL: url, Node: "on"}), open(t, Options{URL: url, Node: "off"})
	stop := runConsumer(t, on, on.ConsumeOptional, Kafka, true)
	off.Retire(t.Context(), Kafka)
	assert.Contains(t, off.Stats().Behind, Kafka)
	stop()
	on.Close()
	eventually(t, "the cursor is gone", func() bool {
		_, kept := off.Stats().Behind[Kafka]
		return !kept
	})
}
