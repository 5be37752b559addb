package journal

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"odograph/service/store"
)

const (
	upkeepGap = time.Second
	// purgeDelay is how long batches outlive the slowest cursor, for followers that start from a checkpoint.
	purgeDelay = time.Minute
	// diskReserve is left free, so that cursors and the embedded database can go on and make room.
	diskReserve = 64 << 20
)

// usage is the stream as last measured.
type usage struct {
	first        uint64 // the oldest sequence kept
	bytes, limit int64
	diskFree     int64 // -1 where it is not this node's disk
}

func (u *usage) diskFull() error {
	if 0 <= u.diskFree && u.diskFree < diskReserve {
		return errDiskFull
	}
	return nil
}

func (u *usage) full() error {
	if u.limit > 0 && u.bytes+maxMessage > u.limit {
		return errFull
	}
	return u.diskFull()
}

func (u *usage) fullerThan(share float64) bool {
	return u.limit > 0 && float64(u.bytes) > share*float64(u.limit)
}

func (j *Journal) refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	info, err := j.stream.Info(ctx)
	if err != nil {
		// A store that has run out of disk does not answer, and the disk may have room again.
		if u := j.usage.Load(); u != nil {
			j.measured(jetstream.StreamState{FirstSeq: u.first}, u.limit)
		}
		return err
	}
	j.measured(info.State, info.Config.MaxBytes)
	return nil
}

func (j *Journal) measured(state jetstream.StreamState, limit int64) {
	u := usage{first: max(state.FirstSeq, 1), bytes: int64(state.Bytes), limit: limit, diskFree: -1}
	if j.embedded != nil {
		if free, err := j.embedded.free(); err == nil {
			u.diskFree = free
		}
	}
	j.usage.Store(&u)
	j.tail.reach(state.LastSeq)
}

// keepStream measures the stream, and purges what every consumer has committed.
func (j *Journal) keepStream(ctx context.Context) {
	var marked uint64 // the slowest cursor at markedAt
	markedAt := time.Now()
	for store.Pause(ctx, upkeepGap) {
		var through uint64
		if u := j.usage.Load(); u.fullerThan(0.25) || u.diskFull() != nil {
			_, through = j.slowest()
		} else if time.Since(markedAt) >= purgeDelay {
			through, markedAt = marked, time.Now()
			_, marked = j.slowest()
			through = min(through, marked)
		}
		if err := j.tend(ctx, through); err != nil {
			j.log.Debug("the journal's stream was not tended", "error", err)
		}
	}
}

func (j *Journal) tend(ctx context.Context, purgeThrough uint64) error {
	ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
	defer cancel()
	var purgeErr error
	if purgeThrough >= j.usage.Load().first {
		purgeErr = j.stream.Purge(ctx, jetstream.WithPurgeSequence(purgeThrough+1))
	}
	err := j.refresh(ctx)
	if errors.Is(err, jetstream.ErrStreamNotFound) && j.embedded == nil {
		j.log.Error("the NATS server has lost the journal, with all that consumers had not yet read; starting a new one")
		_, _, err = j.ensureStream(ctx)
	}
	return errors.Join(purgeErr, err)
}

// slowest returns the consumer that holds the journal back, and its cursor. With no consumer, nothing is let go.
func (j *Journal) slowest() (name string, saved uint64) {
	for n, at := range j.turns.cursors() {
		if name == "" || at.Saved < saved || (at.Saved == saved && n < name) {
			name, saved = n, at.Saved
		}
	}
	return name, saved
}
