package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"odograph/model"
	"odograph/service/store"
)

const (
	rosterKey = "roster"
	roundGap  = time.Second
	// A node gives up its turns when it has not renewed them for turnLife. Others take them only
	// after silentRounds of their own, which is longer. No clocks are compared, and an outage that
	// all nodes share makes none of them look dead.
	turnLife     = 6 * time.Second
	silentRounds = 8
)

// roster says which nodes live, whose turn each consumer is, and how far it has got.
// It is one value that every node rewrites once a round, by compare-and-swap.
type roster struct {
	Nodes   map[int32]member  `json:"nodes"` // by run
	Cursors map[string]cursor `json:"cursors"`
}

type member struct {
	Name string `json:"name"`
	Beat uint64 `json:"beat"`
	Gone bool   `json:"gone,omitempty"` // until a KindNodeGone entry has said so
	Left bool   `json:"left,omitempty"` // it said itself that it was gone
}

type cursor struct {
	Holder  int32  `json:"holder,omitempty"` // a run
	Saved   uint64 `json:"saved"`
	Reached uint64 `json:"reached"`
}

func (j *Journal) keepRoster(ctx context.Context) {
	for store.Pause(ctx, roundGap) {
		if j.tryRound(ctx) {
			j.turns.countSilence()
		}
	}
}

func (j *Journal) leave() {
	j.turns.mu.Lock()
	j.turns.leaving = true
	j.turns.mu.Unlock()
	j.tryRound(context.Background())
}

func (j *Journal) tryRound(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := j.round(ctx)
	if err != nil {
		j.log.Debug("the journal's roster was not renewed", "error", err)
	}
	return err == nil
}

func (j *Journal) round(ctx context.Context) error {
	j.turns.round.Lock()
	defer j.turns.round.Unlock()
	for {
		err := j.rewriteRoster(ctx)
		lostRace := isAPIError(err, server.JSStreamWrongLastSequenceErrF, server.JSStreamWrongLastSequenceConstantErr)
		if !lostRace || !store.Pause(ctx, rand.N(20*time.Millisecond)) {
			return err
		}
	}
}

func (j *Journal) rewriteRoster(ctx context.Context) error {
	started := time.Now()
	r := roster{Nodes: map[int32]member{}, Cursors: map[string]cursor{}}
	var before []byte
	var revision uint64
	if stored, err := j.bucket.Get(ctx, rosterKey); err == nil {
		before, revision = stored.Value(), stored.Revision()
		if err := json.Unmarshal(before, &r); err != nil {
			return fmt.Errorf("read the roster: %w", err)
		}
	} else if !errors.Is(err, jetstream.ErrKeyNotFound) {
		return fmt.Errorf("read the roster: %w", err)
	}
	j.amend(r)
	after, err := json.Marshal(r)
	if err == nil && !bytes.Equal(before, after) {
		_, err = j.bucket.Update(ctx, rosterKey, after, revision)
	}
	if err != nil {
		return fmt.Errorf("write the roster: %w", err)
	}
	j.adopt(r, started)
	return nil
}

// amend enters this node's beat and cursors, strikes out dead nodes, and claims the free turns.
func (j *Journal) amend(r roster) {
	t := &j.turns
	t.mu.Lock()
	defer t.mu.Unlock()
	alone := j.embedded != nil
	for run, m := range r.Nodes {
		quiet := t.silence[run]
		m.Gone = m.Gone || alone || (quiet.beat == m.Beat && quiet.rounds >= silentRounds)
		if r.Nodes[run] = m; m.Gone && t.announced[run] {
			delete(r.Nodes, run)
		}
	}
	me := member{Name: j.opts.Node, Gone: t.leaving, Left: t.leaving}
	if !alone { // alone and idle, a node leaves its disk in peace
		me.Beat = rand.Uint64()
	}
	r.Nodes[j.run] = me
	for name, c := range t.consumers {
		at := r.Cursors[name]
		if at.Holder == j.run {
			at.Saved = max(at.Saved, c.saved.Load())
			at.Reached = max(at.Saved, c.reached.Load())
		}
		if holder, listed := r.Nodes[at.Holder]; !listed || holder.Gone || at.Holder == j.run {
			if at.Holder = 0; c.wanted && !t.leaving {
				at.Holder = j.run
			}
		}
		r.Cursors[name] = at
	}
	for _, name := range t.retired {
		if holder, listed := r.Nodes[r.Cursors[name].Holder]; !listed || holder.Gone {
			delete(r.Cursors, name)
		}
	}
}

// adopt acts on a roster that was stored by a round that began at started.
func (j *Journal) adopt(r roster, started time.Time) {
	t := &j.turns
	t.mu.Lock()
	defer t.mu.Unlock()
	t.known = r
	for name, c := range t.consumers {
		model.Raise(&c.saved, r.Cursors[name].Saved)
		c.hold(c.wanted && r.Cursors[name].Holder == j.run)
	}
	if t.expiry != nil {
		t.expiry.Stop()
	}
	if j.embedded == nil && !t.leaving {
		t.expiry = time.AfterFunc(turnLife-time.Since(started), t.expire)
	}
	maps.DeleteFunc(t.announced, func(run int32, _ bool) bool { return !r.Nodes[run].Gone })
	for run, m := range r.Nodes {
		if _, begun := t.announced[run]; m.Gone && !begun && !t.leaving {
			entry := Entries(nil).Add(KindNodeGone, 0, "", time.Now().UnixMilli(), NodeGone{Run: run, Node: m.Name, Left: m.Left})
			if j.Append(entry, t, uint32(run)) == nil {
				t.announced[run] = false
			}
		}
	}
}
