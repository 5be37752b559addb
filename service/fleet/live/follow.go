package live

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/fleet/lastknown"
	"odograph/service/store"
)

const (
	catchUpWait = 500 * time.Millisecond
	retryPause  = time.Second
)

// Load reads the last known rows, and the journal from their checkpoint to its present end.
// Only then does it replace what the view shows.
func (v *View) Load(ctx context.Context) (err error) {
	// The reader comes before the rows: they hold all that was purged until now, and it notices the rest.
	reader := v.journal.Follow(v.journal.Cursor(journal.State))
	defer func() {
		if err != nil {
			reader.Close()
		}
	}()
	r, err := v.readRoster(ctx)
	if err != nil {
		return fmt.Errorf("loading the live view: %w", err)
	}
	for end := v.journal.Last(); reader.Position() < end; {
		batches, err := reader.Next(ctx)
		if err != nil {
			return fmt.Errorf("bringing the live view up to date: %w", err)
		}
		for _, batch := range batches {
			r.apply(batch)
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	r.markAlarming(v.alarming, true)
	v.roster, v.reader = r, reader
	v.advance(reader.Position())
	return nil
}

func (v *View) readRoster(ctx context.Context) (*roster, error) {
	r := newRoster(v.roster.timeout)
	var fleets []model.Fleet
	if err := v.db.Query(ctx).Find(&fleets).Error; err != nil {
		return nil, err
	}
	for _, fleet := range fleets {
		r.fleets[fleet.ID] = fleet.Change()
	}
	return r, lastknown.NewTable(v.db).Load(ctx, r.restore)
}

// Run follows the journal, after Load, until ctx ends.
func (v *View) Run(ctx context.Context, log *slog.Logger) error {
	defer func() { v.reader.Close() }()
	var renewing sync.WaitGroup
	defer renewing.Wait()
	renewing.Go(func() { store.Every(ctx, renewGap, func() { v.sums.renew(v); v.atlas.renew(v) }) })
	for {
		err := v.step(ctx)
		if errors.Is(err, journal.ErrGap) {
			overtaken := v.reader
			if err = v.Load(ctx); err == nil {
				overtaken.Close()
			}
		}
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			log.Warn("the live view cannot follow the journal", "error", err)
			store.Pause(ctx, retryPause)
		}
	}
}

func (v *View) step(ctx context.Context) error {
	batches, err := v.reader.Next(ctx)
	for _, batch := range batches {
		v.mu.Lock()
		v.roster.apply(batch)
		v.advance(batch.Seq)
		v.mu.Unlock()
	}
	return err
}

func (v *View) advance(seq uint64) {
	v.applied.Store(seq)
	v.changes.Add(1)
	close(v.advanced)
	v.advanced = make(chan struct{})
}

// Position returns the last sequence that the view has read.
func (v *View) Position() uint64 { return v.applied.Load() }

// CatchUp waits a moment for the view to hold all that this node has acknowledged, and tells whether it does.
func (v *View) CatchUp(ctx context.Context) bool {
	end := v.journal.Last()
	if v.applied.Load() >= end {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, catchUpWait)
	defer cancel()
	for ctx.Err() == nil {
		v.mu.RLock()
		applied, advanced := v.applied.Load(), v.advanced
		v.mu.RUnlock()
		if applied >= end {
			return true
		}
		select {
		case <-advanced:
		case <-ctx.Done():
		}
	}
	return false
}
