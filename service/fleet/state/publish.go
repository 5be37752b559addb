package state

import (
	"context"
	"slices"
	"time"

	"odograph/cache"
	"odograph/service/store"
)

const (
	// publishGap is the least time between two rounds of writes, so that reports share a round trip.
	publishGap       = 15 * time.Millisecond
	pipelineVehicles = 500

	minSnapshotLife  = 10 * time.Minute
	maxSnapshotBytes = 100_000 // a larger state is read from the consumer

	// While more than fewVehicles await a write, each is written once in a window. So one that sends its buffer
	// at full speed, as a whole fleet does after an outage, is not written for every report. Reads of it go to the
	// consumer meanwhile. A vehicle that reports less often than this is always written at once.
	windowLength = 400 * time.Millisecond
	fewVehicles  = 64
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
	writes := t.redis.NewWrites(ctx)
	var w window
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
		due, t.unpublished = w.split(t.unpublished, due[:0])
		waiting := len(t.unpublished) > 0
		t.mu.Unlock()
		t.view.CatchUp(ctx)
		for some := range slices.Chunk(due, pipelineVehicles) {
			text = t.fill(writes, some, text[:0])
			writes.Send()
		}
		if waiting {
			t.wakePublisher()
		} else {
			t.reader.Reached(folded)
		}
	}
	return nil
}

type window struct {
	number uint32
	ends   time.Time
}

// split moves the changed vehicles that may be written now to due, and leaves the others waiting.
func (w *window) split(changed, due []*tracked) (_, waiting []*tracked) {
	if now := time.Now(); len(changed) <= fewVehicles || now.After(w.ends) {
		w.number, w.ends = w.number+1, now.Add(windowLength)
	}
	waiting = changed[:0]
	for _, v := range changed {
		if v.publishedIn == w.number {
			waiting = append(waiting, v)
		} else {
			v.publishedIn, due = w.number, append(due, v)
		}
	}
	return due, waiting
}

// fill queues the vehicles' writes. Their snapshots lie in text, which it returns for reuse.
func (t *turn) fill(writes *cache.Writes, vehicles []*tracked, text []byte) []byte {
	now := t.now().UnixMilli()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, v := range vehicles {
		v.inUnpublished = false
		vin, timeout := t.view.Keying(v.id)
		if vin == "" {
			continue
		}
		if v.deleted {
			writes.Unlink(cache.LatestKey(vin), cache.OnlineKey(vin))
			continue
		}
		start := len(text)
		if text = appendSnapshot(text, v.id, v.Seq, v.State); v.Seq != 0 && len(text)-start <= maxSnapshotBytes {
			writes.Set(cache.LatestKey(vin), text[start:], cache.Jitter(max(minSnapshotLife, 2*timeout)))
		}
		if left := timeout - time.Duration(now-v.SeenAt)*time.Millisecond; left > 0 {
			writes.Set(cache.OnlineKey(vin), "1", left)
		}
	}
	return text
}
