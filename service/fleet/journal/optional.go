package journal

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"odograph/model"
	"odograph/service/store"
)

// The consumers that may be skipped. No other ever is.
const (
	Kafka   = "kafka"
	Archive = "archive"
)

const (
	pressureGap = 200 * time.Millisecond
	gapsKey     = "gaps."
	gapsKept    = 100 // for each consumer, beside the roster; the database keeps all
)

func optional(name string) bool { return name == Kafka || name == Archive }

// Gap is a run of batches that an optional consumer was moved past. It may have handled some of them.
type Gap struct {
	After   uint64    `json:"after"`
	Through uint64    `json:"through"`
	From    time.Time `json:"from"` // times of arrival
	To      time.Time `json:"to"`
}

// ConsumeOptional is Consume for Kafka or Archive. When the consumer is about to fill the journal,
// a Gap is stored and its cursor moves on, even while work hangs.
func (j *Journal) ConsumeOptional(ctx context.Context, name string, work func(context.Context, *Reader) error) error {
	var guard sync.WaitGroup
	defer guard.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	guard.Go(func() {
		store.Every(ctx, pressureGap, func() {
			if err := j.relieve(ctx, name); err != nil && ctx.Err() == nil {
				j.log.Warn("a consumer that fills the journal was not skipped forward", "consumer", name, "error", err)
			}
		})
	})
	return j.Consume(ctx, name, work)
}

// Retire drops the cursor of a consumer that is switched off, whenever no living node runs it.
func (j *Journal) Retire(ctx context.Context, name string) {
	j.turns.mu.Lock()
	j.turns.retired = append(j.turns.retired, name)
	j.turns.mu.Unlock()
	j.tryRound(ctx)
}

// excess is how many quarters of its batches the journal should let go.
func (u *usage) excess() uint64 {
	switch taken := float64(u.bytes + maxMessage); {
	case u.limit > 0 && taken > 0.9*float64(u.limit):
		return 3
	case u.limit > 0 && taken > 0.8*float64(u.limit):
		return 1
	case 0 <= u.diskFree && u.diskFree < 4*diskReserve && u.bytes > diskReserve:
		return 1
	}
	return 0
}

func (j *Journal) relieve(ctx context.Context, name string) error {
	u, c := j.usage.Load(), j.turns.held(name)
	if c == nil || u.excess() == 0 {
		return nil
	}
	purged := u.first - 1
	through := purged + (max(j.Last(), purged)-purged)*u.excess()/4
	for other, at := range j.turns.cursors() {
		if !optional(other) {
			through = min(through, at.Saved) // skipping further would free nothing
		}
	}
	after := max(c.saved.Load(), purged)
	if through <= after {
		return nil
	}
	if err := j.storeGap(ctx, name, Gap{After: after, Through: through}); err != nil {
		return err
	}
	model.Raise(&c.reached, through)
	model.Raise(&c.saved, through)
	return nil
}

// held returns the consumer if it is this node's turn.
func (t *turns) held(name string) *consumer {
	t.mu.Lock()
	defer t.mu.Unlock()
	if c := t.consumers[name]; c != nil && c.endTurn != nil {
		return c
	}
	return nil
}

// storeGap needs no database and no room in the stream, since either may be lacking just then.
func (j *Journal) storeGap(ctx context.Context, name string, gap Gap) (err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	window := min(gap.Through-gap.After, fetchWindow)
	if gap.From, _, err = j.arrivals(ctx, gap.After+1, window); err != nil {
		return err
	}
	if _, gap.To, err = j.arrivals(ctx, gap.Through+1-window, window); err != nil {
		return err
	}
	gaps, err := j.Gaps(ctx, name)
	if err != nil {
		return err
	}
	if n := len(gaps); n == 0 || gaps[n-1].Through < gap.After {
		gaps = append(gaps[max(0, n+1-gapsKept):], gap)
	} else if gaps[n-1].Through < gap.Through {
		gaps[n-1].Through, gaps[n-1].To = gap.Through, gap.To
	}
	text, err := json.Marshal(gaps)
	if err != nil {
		return err
	}
	if _, err = j.bucket.Put(ctx, gapsKey+name, text); err == nil {
		j.log.Error("a consumer was about to fill the journal and is skipped forward", "consumer", name, "from", gap.From, "to", gap.To)
	}
	return err
}

// Gaps returns a consumer's latest gaps, oldest first. Only the last one can still grow.
func (j *Journal) Gaps(ctx context.Context, name string) (gaps []Gap, err error) {
	stored, err := j.bucket.Get(ctx, gapsKey+name)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	err = json.Unmarshal(stored.Value(), &gaps)
	return gaps, err
}

// WaitingSince returns when the first batch that a consumer has yet to reach arrived, or the zero time.
func (j *Journal) WaitingSince(ctx context.Context, name string) time.Time {
	reached := max(j.turns.cursors()[name].Reached, j.usage.Load().first-1)
	if reached >= j.Last() {
		return time.Time{}
	}
	since, _, _ := j.arrivals(ctx, reached+1, 1) // Check reports a journal that cannot be read
	return since
}

// arrivals returns the earliest and latest arrival in some batches, or the present if they are all empty.
func (j *Journal) arrivals(ctx context.Context, seq, count uint64) (first, last time.Time, err error) {
	run, err := j.fetch(ctx, seq, count)
	if err != nil {
		return first, last, err
	}
	var from, to int64
	for _, batch := range run {
		for i := range batch.Entries {
			at := batch.Entries[i].At
			if to = max(to, at); from == 0 || at < from {
				from = at
			}
		}
	}
	if to == 0 {
		from = time.Now().UnixMilli()
		to = from
	}
	return time.UnixMilli(from).UTC(), time.UnixMilli(to).UTC(), nil
}
