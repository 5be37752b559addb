// Package state owns each vehicle's latest state: the consumer that folds reports into it, its
// snapshots in Redis, and the reads.
//
// It promises that neither Redis nor the database holds up the fold, that the journal's cursor
// never passes what the last known rows hold, and that a read which is behind the live view says so.
package state

import (
	"context"
	"fmt"
	"iter"
	"log/slog"
	"sync"

	"golang.org/x/sync/errgroup"

	"odograph/cache"
	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/fleet/lastknown"
	"odograph/service/fleet/live"
)

// Consumer is the journal's state consumer.
type Consumer struct {
	journal *journal.Journal
	table   *lastknown.Table
	redis   *cache.Client
	view    *live.View
	now     model.Clock
	log     *slog.Logger
}

// NewConsumer returns the consumer. It asks the view only for VINs and online timeouts.
func NewConsumer(j *journal.Journal, table *lastknown.Table, redis *cache.Client, view *live.View, now model.Clock, log *slog.Logger) *Consumer {
	return &Consumer{journal: j, table: table, redis: redis, view: view, now: now, log: log}
}

// Run consumes whenever it is this node's turn, until ctx ends.
func (c *Consumer) Run(ctx context.Context) error {
	return c.journal.Consume(ctx, journal.State, c.takeTurn)
}

// turn is the consumer's memory while it runs on this node. It holds every vehicle's state, not only
// the recent ones, so that folding never waits for the database.
type turn struct {
	*Consumer
	reader  *journal.Reader
	changed chan struct{} // wakes the publisher

	mu          sync.Mutex
	vehicles    model.ByVehicle[tracked]
	folder      lastknown.Folder
	folded      uint64 // the last batch
	unpublished []*tracked
	unsaved     []*tracked
}

type tracked struct {
	lastknown.Record
	id          int64
	publishedIn uint32 // the window of its last write to Redis

	inUnpublished, inUnsaved, deleted bool
}

func (c *Consumer) takeTurn(ctx context.Context, reader *journal.Reader) error {
	t := &turn{Consumer: c, reader: reader, changed: make(chan struct{}, 1), folded: reader.Position()}
	holders := map[int32]string{} // the processes that hold the saved connections, with their nodes
	err := c.table.Load(ctx, func(v model.VehicleChange, record lastknown.Record) {
		node, _ := record.LastConnection()
		if record.Connection != 0 {
			holders[record.Connection.Run()] = node
		}
		if record.SeenAt != 0 || node != "" {
			record.State = append(lastknown.State(nil), record.State...)
			*t.vehicles.At(v.ID) = tracked{Record: record, id: v.ID}
		}
	})
	if err != nil {
		return fmt.Errorf("loading the last known rows: %w", err)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return t.fold(ctx) })
	group.Go(func() error { return t.keepPublishing(ctx) })
	group.Go(func() error { return t.keepSaving(ctx) })
	group.Go(func() error { return t.endOrphans(ctx, holders) })
	group.Go(func() error { return c.journal.Answer(ctx, journal.State, t.answer) })
	return group.Wait()
}

func (t *turn) fold(ctx context.Context) error {
	for {
		batches, err := t.reader.Next(ctx)
		if err != nil {
			return err
		}
		for _, batch := range batches {
			t.apply(batch)
		}
		t.wakePublisher()
	}
}

// apply holds the lock for the whole batch: a state stamped with a sequence has all of that batch.
func (t *turn) apply(batch *journal.Batch) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range batch.Entries {
		switch e := &batch.Entries[i]; {
		case lastknown.Concerns(e):
			t.applyToVehicle(batch, i)
		case e.Kind == journal.KindVehicleChange:
			t.forgetDeleted(e)
		case e.Kind == journal.KindNodeGone:
			t.loseNode(e)
		}
	}
	t.folded = batch.Seq
}

func (t *turn) applyToVehicle(batch *journal.Batch, i int) {
	e := &batch.Entries[i]
	v := t.vehicles.At(e.Vehicle)
	if v.deleted { // it was on its way when the vehicle went
		return
	}
	if v.id == 0 { // saving reads it without the lock
		v.id = e.Vehicle
	}
	v.Apply(batch, i)
	if e.Kind == journal.KindReport {
		v.State, v.Seq = t.folder.Fold(v.State, e.Report()), max(v.Seq, batch.Seq)
	}
	if e.Kind == journal.KindReport || e.Kind == journal.KindSetAside {
		t.toPublish(v)
	}
	t.toSave(v)
}

func (t *turn) forgetDeleted(e *journal.Entry) {
	for _, id := range e.DeletedVehicles() {
		if v := t.find(id); v != nil {
			v.Record, v.deleted = lastknown.Record{}, true
			t.toPublish(v)
		}
	}
}

func (t *turn) loseNode(e *journal.Entry) {
	var gone journal.NodeGone
	if e.Decode(&gone) != nil {
		return
	}
	for v := range t.heldBy(gone.Run) {
		v.LoseNode(gone)
		t.toSave(v)
	}
}

// heldBy yields the vehicles that are connected to one process.
func (t *turn) heldBy(run int32) iter.Seq[*tracked] {
	return func(yield func(*tracked) bool) {
		for _, page := range t.vehicles.Pages() {
			for i := range page {
				if v := &page[i]; v.Connection != 0 && v.Connection.Run() == run && !yield(v) {
					return
				}
			}
		}
	}
}

func (t *turn) find(id int64) *tracked {
	if v := t.vehicles.Find(id); v != nil && v.id != 0 && !v.deleted {
		return v
	}
	return nil
}

func (t *turn) toPublish(v *tracked) {
	if !v.inUnpublished {
		v.inUnpublished, t.unpublished = true, append(t.unpublished, v)
	}
}

func (t *turn) toSave(v *tracked) {
	if !v.inUnsaved {
		v.inUnsaved, t.unsaved = true, append(t.unsaved, v)
	}
}
