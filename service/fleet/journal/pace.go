package journal

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	paceGather = 100 * time.Millisecond
	paceIdle   = time.Second
	paceWait   = 3 * time.Second
	paceQueue  = 64 // requests that wait; any more go on without
)

// Pace drives a consumer that has work of its own beside the journal's, and lets a request on the
// same node wait for it. It gathers batches, so that what a step costs is shared by many reports.
type Pace struct {
	journal *Journal
	waiting chan chan struct{}
	running atomic.Bool
}

// Step is a consumer's work on a run of batches, which may be empty. awaited says that a request
// goes on when it is done.
type Step func(ctx context.Context, batches []*Batch, awaited bool) error

// NewPace returns the pace of one consumer.
func NewPace(j *Journal) *Pace {
	return &Pace{journal: j, waiting: make(chan chan struct{}, paceQueue)}
}

// Run calls step with all that is read, and at least once a second, until it fails or ctx ends.
func (p *Pace) Run(ctx context.Context, r *Reader, step Step) error {
	p.running.Store(true)
	defer p.running.Store(false)
	for stepped := (time.Time{}); ctx.Err() == nil; {
		waiters := p.gather(ctx)
		if len(waiters) == 0 && r.Position() >= p.journal.Last() && time.Since(stepped) < paceIdle {
			continue
		}
		err := p.drain(ctx, r, step, len(waiters) > 0)
		for _, done := range waiters {
			close(done)
		}
		if err != nil {
			return err
		}
		stepped = time.Now()
	}
	return ctx.Err()
}

func (p *Pace) gather(ctx context.Context) (waiters []chan struct{}) {
	select {
	case done := <-p.waiting:
		waiters = append(waiters, done)
	case <-time.After(paceGather):
	case <-ctx.Done():
	}
	for range len(p.waiting) {
		waiters = append(waiters, <-p.waiting)
	}
	return waiters
}

// drain steps up to the journal's present end.
func (p *Pace) drain(ctx context.Context, r *Reader, step Step, awaited bool) (err error) {
	for end := p.journal.Last(); ; {
		var batches []*Batch
		if r.Position() < end {
			if batches, err = r.Next(ctx); err != nil {
				return err
			}
		}
		done := r.Position() >= end
		if err := step(ctx, batches, awaited && done); err != nil {
			return err
		}
		if r.Reached(r.Position()); done {
			return nil
		}
	}
}

// Await waits a moment for the consumer to take in all that this node has acknowledged, if it runs here.
func (p *Pace) Await(ctx context.Context) {
	if !p.running.Load() {
		return
	}
	done := make(chan struct{})
	select {
	case p.waiting <- done:
	default:
		return
	}
	select {
	case <-done:
	case <-time.After(paceWait):
	case <-ctx.Done():
	}
}
