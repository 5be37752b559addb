package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"

	"odograph/model"
	"odograph/service/store"
)

const (
	runBytes    = 4 << 20 // about the most that Next returns
	fetchWindow = 16      // batches requested from the stream at once
)

// ErrGap tells a follower that batches were purged before it read them.
var ErrGap = errors.New("the journal was purged past this reader")

// Reader reads batches in order. Only one goroutine at a time may call Next.
type Reader struct {
	journal  *Journal
	consumer *consumer // nil for a follower
	position atomic.Uint64
}

// Follow returns a reader of all that comes after a sequence, or of all that is kept if that is
// less. It holds no cursor and does not delay purging. Close it.
func (j *Journal) Follow(after uint64) *Reader {
	r := &Reader{journal: j}
	r.position.Store(max(after, j.usage.Load().first-1))
	j.tail.join(r)
	return r
}

// Close lets go of the batches that were held for the reader.
func (r *Reader) Close() { r.journal.tail.leave(r) }

// Position returns the last sequence read, or at first the one that the reader starts after.
func (r *Reader) Position() uint64 { return r.position.Load() }

// Reached says that a consumer's work up to seq can be seen by users, though it may not be saved.
func (r *Reader) Reached(seq uint64) { model.Raise(&r.consumer.reached, seq) }

// Commit says that a consumer will not need the batches up to seq again. Any goroutine may call it,
// however far behind the reading. The cursor is stored about once a second.
func (r *Reader) Commit(seq uint64) {
	r.Reached(seq)
	model.Raise(&r.consumer.saved, seq)
}

// Next waits for one batch or more. It waits out an outage of the journal, and can be called again
// after ctx has ended.
func (r *Reader) Next(ctx context.Context) ([]*Batch, error) {
	for ctx.Err() == nil {
		run, missing, changed := r.journal.tail.after(r.Position(), runBytes)
		if len(run) == 0 && missing > 0 {
			var err error
			if run, err = r.catchUp(ctx, missing); err != nil {
				return nil, err
			}
		}
		if len(run) > 0 {
			r.position.Store(run[len(run)-1].Seq)
			return run, nil
		}
		if missing == 0 {
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
	return nil, ctx.Err()
}

// catchUp reads up to count batches from the stream. With no batch and no error, try again.
func (r *Reader) catchUp(ctx context.Context, count uint64) (run []*Batch, err error) {
	next, size := r.Position()+1, 0
	for end := next + count; next < end && size < runBytes && err == nil; {
		var window []*Batch
		window, err = r.journal.fetch(ctx, next, min(end-next, fetchWindow))
		for _, b := range window {
			run, size, next = append(run, b), size+b.size, next+1
		}
	}
	switch {
	case len(run) > 0:
		return run, nil
	case errors.Is(err, errNewerFormat):
		return nil, err
	case errors.Is(err, jetstream.ErrMsgNotFound):
		return r.passHole(ctx, next)
	}
	store.Pause(ctx, retryPause)
	return nil, nil
}

// passHole finds out why the stream lacks a batch. The replica that answered may merely be behind.
func (r *Reader) passHole(ctx context.Context, seq uint64) ([]*Batch, error) {
	info, err := r.journal.stream.Info(ctx, jetstream.WithDeletedDetails(true))
	switch {
	case err == nil && seq < info.State.FirstSeq:
		r.journal.measured(info.State, info.Config.MaxBytes)
		if r.consumer == nil {
			return nil, ErrGap
		}
		return []*Batch{{Seq: info.State.FirstSeq - 1}}, nil
	case err == nil && slices.Contains(info.State.Deleted, seq):
		r.journal.log.Error("a journal batch is lost", "sequence", seq)
		return []*Batch{{Seq: seq}}, nil
	}
	store.Pause(ctx, retryPause)
	return nil, nil
}

// fetch returns the batches from seq on, as far as the first that cannot be had.
func (j *Journal) fetch(ctx context.Context, seq, count uint64) ([]*Batch, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	batches, errs := make([]*Batch, count), make([]error, count)
	var wg sync.WaitGroup
	for i := range count {
		wg.Go(func() { batches[i], errs[i] = j.fetchOne(ctx, seq+i) })
	}
	wg.Wait()
	for i, err := range errs {
		if err != nil {
			return batches[:i], fmt.Errorf("journal batch %d: %w", seq+uint64(i), err)
		}
	}
	return batches, nil
}

func (j *Journal) fetchOne(ctx context.Context, seq uint64) (*Batch, error) {
	message, err := j.stream.GetMsg(ctx, seq)
	if err != nil {
		return nil, err
	}
	batch, err := decodeBatch(seq, message.Data, len(message.Data)/128)
	if errors.Is(err, errDamaged) {
		// No later try could read it, and stopping here would fill the journal.
		j.log.Error("a journal batch is damaged and was skipped", "sequence", seq)
		return &Batch{Seq: seq}, nil
	}
	return batch, err
}
