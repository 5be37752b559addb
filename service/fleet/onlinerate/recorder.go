// Package onlinerate owns the last 24 hours of the online rate, and the vehicles that were lost in them.
//
// Samples are kept by department, so the curve is right for any scope. Every node takes its own from
// its live view and serves them from memory; the database holds the first to arrive, for restarts.
package onlinerate

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"odograph/cache"
	"odograph/model"
	"odograph/service/fleet/live"
	"odograph/service/store"
)

// Window is how far back samples and losses are kept.
const Window = 24 * time.Hour

const (
	fineWindow = time.Hour // beyond it, one sample a minute is kept
	// maxUnsavedLosses bounds what waits in memory while the database is down.
	maxUnsavedLosses = 400_000
	saveTimeout      = 30 * time.Second

	// ReasonSilent is the reason of a vehicle that stopped reporting without its connection ending.
	ReasonSilent = "silent"
)

// Recorder samples the live view, and answers from its samples.
type Recorder struct {
	db     *store.DB
	view   *live.View
	now    model.Clock
	period int64 // milliseconds

	mu      sync.Mutex
	samples []sample              // oldest first; replaced, never changed
	curves  cache.Memory[[]Point] // by scope

	// Only Run uses these.
	savedThrough, prunedAt int64
	losses                 []loss
}

type loss struct {
	at, vehicle  int64
	reason, node string
}

// New returns a recorder. It samples every ten seconds, or every second if vehicles go offline faster than that would show.
func New(db *store.DB, view *live.View, now model.Clock, onlineTimeout time.Duration) *Recorder {
	period := 10 * time.Second
	if onlineTimeout < 3*period {
		period = time.Second
	}
	return &Recorder{
		db: db, view: view, now: now, period: period.Milliseconds(),
		curves: cache.NewMemory[[]Point](100, 0),
	}
}

// Load reads the samples that were taken before this node started.
func (r *Recorder) Load(ctx context.Context) error {
	var s sample
	var counts []byte
	return r.db.EachRow(ctx, "SELECT at, counts FROM online_samples WHERE at >= ? ORDER BY at",
		[]any{r.now().Add(-Window).UnixMilli()}, []any{&s.at, &counts}, func() error {
			s.counts = counts
			r.samples, r.savedThrough = append(r.samples, s), s.at
			return nil
		})
}

// Run samples, after Load, until ctx ends.
func (r *Recorder) Run(ctx context.Context, log *slog.Logger) error {
	store.Every(ctx, time.Second/4, func() {
		// A view that is behind would take vehicles for lost whose reports it has yet to read.
		at := r.now().UnixMilli() / r.period * r.period
		if at <= r.newest() || !r.view.CatchUp(ctx) {
			return
		}
		r.take(at)
		if err := r.save(ctx, at); err != nil && ctx.Err() == nil && !errors.Is(err, model.ErrDatabaseDown) {
			log.Warn("the online rate was not saved; it will be tried again", "error", err)
		}
	})
	return nil
}

func (r *Recorder) kept() []sample {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.samples
}

func (r *Recorder) newest() int64 {
	if samples := r.kept(); len(samples) > 0 {
		return samples[len(samples)-1].at
	}
	return 0
}

// take counts the vehicles as of at, and notes those whose time ran out since the last sample.
func (r *Recorder) take(at int64) {
	previous, depts := cmp.Or(r.newest(), at), tallies{}
	r.view.Each(func(v live.Vehicle) {
		depts.count(v.DeptID, v.OnlineUntil > at)
		if previous < v.OnlineUntil && v.OnlineUntil <= at && len(r.losses) < maxUnsavedLosses {
			r.losses = append(r.losses, loss{at: v.OnlineUntil, vehicle: v.ID, reason: cmp.Or(v.Ended, ReasonSilent), node: v.Node})
		}
	})
	samples := slices.DeleteFunc(slices.Clone(r.kept()), func(s sample) bool {
		return s.at < at-Window.Milliseconds() || s.at < at-fineWindow.Milliseconds() && s.at%time.Minute.Milliseconds() != 0
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.samples = append(samples, sample{at: at, counts: depts.encode()})
}

func (r *Recorder) save(ctx context.Context, now int64) error {
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	for len(r.losses) > 0 {
		some := r.losses[:min(len(r.losses), 10_000)]
		var values []any
		for _, l := range some {
			values = append(values, l.at, l.vehicle, l.reason, l.node)
		}
		err := r.db.InsertBulk(ctx, store.Bulk{Table: "online_losses", Columns: []string{"at", "vehicle_id", "reason", "node"}, Values: values})
		if err != nil {
			return err
		}
		r.losses = r.losses[len(some):]
	}
	r.losses = nil
	for _, s := range r.kept() {
		if s.at <= r.savedThrough {
			continue
		}
		if err := r.db.InsertBulk(ctx, store.Bulk{Table: "online_samples", Columns: []string{"at", "counts"}, Values: []any{s.at, s.counts}}); err != nil {
			return err
		}
		r.savedThrough = s.at
	}
	return r.prune(ctx, now)
}

func (r *Recorder) prune(ctx context.Context, now int64) error {
	if now-r.prunedAt < 10*time.Minute.Milliseconds() {
		return nil
	}
	r.prunedAt = now
	oldest := now - Window.Milliseconds()
	_, err := r.db.DeleteInSteps(ctx, "online_samples", "at", "at < ? OR (at < ? AND at % ? <> 0)", oldest, now-fineWindow.Milliseconds(), time.Minute.Milliseconds())
	if err == nil {
		_, err = r.db.DeleteInSteps(ctx, "online_losses", "at, vehicle_id", "at < ?", oldest)
	}
	return err
}
