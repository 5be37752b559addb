package journal

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"odograph/model"
	"odograph/service/store"
)

// consumer is this node's side of a durable consumer.
type consumer struct {
	saved, reached atomic.Uint64
	turn           chan context.Context // gives a context that ends with the turn

	// Guarded by turns.mu.
	wanted  bool
	endTurn context.CancelFunc // nil unless it is this node's turn
}

// Consume runs the durable consumer of that name whenever it is this node's turn, until ctx ends.
//
// work gets a reader that starts after the last commit, and a context that ends when the turn is
// lost. If work returns before that, it is called again after a pause. A consumer that is new starts
// with the oldest batch kept.
func (j *Journal) Consume(ctx context.Context, name string, work func(context.Context, *Reader) error) error {
	c := j.turns.enrol(name)
	if c == nil {
		return fmt.Errorf("journal: the consumer %s already runs on this node", name)
	}
	j.tryRound(ctx)
	defer func() {
		j.turns.resign(c)
		j.tryRound(context.WithoutCancel(ctx))
	}()
	for {
		select {
		case <-ctx.Done():
			return nil
		case turn := <-c.turn:
			j.takeTurn(ctx, turn, name, c, work)
		}
	}
}

func (j *Journal) takeTurn(ctx, turn context.Context, name string, c *consumer, work func(context.Context, *Reader) error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(turn, cancel)()
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 100*time.Millisecond, 3*time.Second
	for turn.Err() == nil {
		r := j.Follow(c.saved.Load())
		r.consumer = c
		start := r.Position()
		model.Raise(&c.saved, start)
		c.reached.Store(start)
		err := work(ctx, r)
		r.Close()
		if ctx.Err() != nil {
			return
		}
		if c.saved.Load() > start {
			pauses.Reset()
		}
		j.log.Warn("a journal consumer failed and will go on from its cursor", "consumer", name, "error", err)
		if !store.Pause(ctx, pauses.NextBackOff()) {
			return
		}
	}
}

// Cursor returns the last sequence that a consumer is known to have committed, on any node.
func (j *Journal) Cursor(name string) uint64 { return j.turns.cursors()[name].Saved }
