package state

import (
	"context"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"odograph/cache"
	"odograph/service/store"
)

const (
	// publishGap is the least time between two rounds of writes, so that reports share a round trip.
	publishGap       = 15 * time.Millisecond
	pipelineVehicles = 500

	minSnapshotLife  = 10 * time.Minute
	maxSnapshotBytes = 100_000 // a larger state is read from the consumer

	// flagSlack spares the online flag's renewal in a burst: the flag may end this much too early.
	flagSlack = 500 * time.Millisecond
)

func (t *turn) wakePublisher() {
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

// keepPublishing writes changed states to Redis. A write that fails is not repeated: readers notice
// a snapshot that is missing or behind, and their asking has it written again.
func (t *turn) keepPublishing(ctx context.Context) error {
	// Until the replay has passed this, Redis may hold newer snapshots than the consumer does.
	replayEnd := t.journal.Last()
	var due []*tracked
	var text []byte
	for t.wakePublisher(); ctx.Err() == nil; store.Pause(ctx, publishGap) {
		select {
		case <-t.changed:
		case <-ctx.Done():
			return nil
		}
		t.mu.Lock()
		folded := t.folded
		if folded < replayEnd {
			t.mu.Unlock()
			continue
		}
		due, t.unpublished = t.unpublished, due[:0]
		t.mu.Unlock()
		for some := range slices.Chunk(due, pipelineVehicles) {
			pipe := t.redis.Redis.Pipeline()
			text = t.fill(ctx, pipe, some, text[:0])
			_, _ = pipe.Exec(ctx) // the breaker reports failures
		}
		t.reader.Reached(folded)
	}
	return nil
}

// fill queues the vehicles' writes. Their snapshots lie in text, which it returns for reuse.
func (t *turn) fill(ctx context.Context, pipe redis.Pipeliner, vehicles []*tracked, text []byte) []byte {
	now := t.now().UnixMilli()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, v := range vehicles {
		v.inUnpublished = false
		if v.deleted {
			pipe.Unlink(ctx, cache.LatestKey(v.vin), cache.OnlineKey(v.vin))
			continue
		}
		timeout := t.view.OnlineTimeout(v.id)
		start := len(text)
		if text = appendSnapshot(text, v.id, v.Seq, v.State); v.Seq != 0 && len(text)-start <= maxSnapshotBytes {
			pipe.Set(ctx, cache.LatestKey(v.vin), text[start:], cache.Jitter(max(minSnapshotLife, 2*timeout)))
		}
		if left := timeout - time.Duration(now-v.SeenAt)*time.Millisecond; left > 0 && v.SeenAt-v.flaggedAt >= flagSlack.Milliseconds() {
			pipe.Set(ctx, cache.OnlineKey(v.vin), "1", left)
			v.flaggedAt = v.SeenAt
		}
	}
	return text
}
