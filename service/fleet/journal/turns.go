package journal

import (
	"context"
	"maps"
	"sync"
	"time"
)

// turns is this node's part in the roster.
type turns struct {
	round sync.Mutex // held for a whole round

	mu        sync.Mutex
	known     roster
	consumers map[string]*consumer
	silence   map[int32]silence
	announced map[int32]bool
	expiry    *time.Timer
	leaving   bool
	retired   []string // consumers that are switched off on this node
}

// silence counts the rounds for which a node's beat has stood still.
type silence struct {
	beat   uint64
	rounds int
}

func (t *turns) init() {
	t.consumers, t.announced = map[string]*consumer{}, map[int32]bool{}
}

func (t *turns) enrol(name string) *consumer {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.consumers[name] == nil {
		t.consumers[name] = &consumer{turn: make(chan context.Context, 1)}
	}
	c := t.consumers[name]
	if c.wanted {
		return nil
	}
	c.wanted = true
	return c
}

func (t *turns) resign(c *consumer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c.wanted = false
	c.hold(false)
}

func (t *turns) expire() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.consumers {
		c.hold(false)
	}
}

func (c *consumer) hold(held bool) {
	if held && c.endTurn == nil {
		var turn context.Context
		turn, c.endTurn = context.WithCancel(context.Background())
		c.turn <- turn
	} else if !held && c.endTurn != nil {
		c.endTurn()
		c.endTurn = nil
		select {
		case <-c.turn:
		default:
		}
	}
}

// cursors returns every consumer's progress: that of this node's as it is now, the others' as of the last round.
func (t *turns) cursors() map[string]cursor {
	t.mu.Lock()
	defer t.mu.Unlock()
	all := maps.Clone(t.known.Cursors)
	for name, c := range t.consumers {
		at := all[name]
		if c.endTurn != nil {
			at.Saved, at.Reached = c.saved.Load(), c.reached.Load()
		}
		all[name] = at
	}
	return all
}

// Written hears whether the entry that says a node is gone was stored. If not, a later round repeats it.
func (t *turns) Written(run uint32, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.announced[int32(run)] = true; err != nil {
		delete(t.announced, int32(run))
	}
}

// Flush completes Waiter.
func (*turns) Flush() {}

func (t *turns) countSilence() {
	t.mu.Lock()
	defer t.mu.Unlock()
	next := make(map[int32]silence, len(t.known.Nodes))
	for run, m := range t.known.Nodes {
		if before := t.silence[run]; before.beat == m.Beat {
			next[run] = silence{m.Beat, before.rounds + 1}
		} else {
			next[run] = silence{beat: m.Beat}
		}
	}
	t.silence = next
}
