package journal

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// Lag is how far the consumers are behind.
type Lag struct {
	// Backlog counts the batches that history or state has yet to reach. It is 0 exactly when all
	// that was acknowledged has reached both.
	Backlog uint64
	// Through is the time of arrival up to which that is so. It is zero if it cannot be told.
	Through time.Time
	// Consumers has the batches that each consumer has yet to reach.
	Consumers map[string]uint64
	// Bytes is the size of the journal, and Limit the most that it may have.
	Bytes, Limit int64
	// Problems are sentences for an operator.
	Problems []string
}

// arrival is when the earliest entry of a batch arrived.
type arrival struct {
	seq uint64
	at  time.Time
}

// Lag measures the backlog, as of now.
func (j *Journal) Lag(ctx context.Context) Lag {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lag := Lag{Through: time.Now(), Consumers: map[string]uint64{}}
	// Only the stream knows what other nodes have acknowledged.
	reachable := j.embedded != nil || j.refresh(ctx) == nil
	last, u, cursors := j.Last(), j.usage.Load(), j.turns.cursors()
	behind := func(name string) uint64 { return last - min(last, max(cursors[name].Reached, u.first-1)) }
	for name := range cursors {
		lag.Consumers[name] = behind(name)
	}
	lag.Backlog, lag.Bytes, lag.Limit = max(behind(History), behind(State)), u.bytes, u.limit
	if !reachable {
		lag.Backlog, lag.Through = max(lag.Backlog, 1), time.Time{}
		lag.Problems = append(lag.Problems, "the journal's NATS server does not answer")
	} else if lag.Backlog > 0 {
		lag.Through = j.arrivalOf(ctx, last-lag.Backlog+1)
	}
	if err := cmp.Or(j.Failure(), u.diskFull()); err != nil {
		lag.Problems = append(lag.Problems, fmt.Sprintf("reports are refused, because %v", err))
	}
	if name, _ := j.slowest(); u.fullerThan(0.5) {
		lag.Problems = append(lag.Problems, fmt.Sprintf("the journal is %d%% full; the consumer %q lags most", 100*u.bytes/u.limit, name))
	}
	return lag
}

// arrivalOf returns the instant before anything in a batch arrived, or the last such answer if it cannot be read.
func (j *Journal) arrivalOf(ctx context.Context, seq uint64) time.Time {
	var known arrival
	if p := j.oldest.Load(); p != nil {
		known = *p
	}
	if known.seq == seq {
		return known.at
	}
	run, _, _ := j.tail.after(seq-1, 1)
	if len(run) == 0 {
		run, _ = j.fetch(ctx, seq, 1)
	}
	if len(run) == 0 || len(run[0].Entries) == 0 {
		return known.at
	}
	earliest := run[0].Entries[0].At
	for i := range run[0].Entries {
		earliest = min(earliest, run[0].Entries[i].At)
	}
	known = arrival{seq, time.UnixMilli(earliest - 1)}
	j.oldest.Store(&known)
	return known.at
}
