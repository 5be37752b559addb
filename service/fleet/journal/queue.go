package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// batchGap is the least time between the starts of two writes, unless a batch is full. A write
	// costs as much CPU as dozens of reports, so they have to share it.
	batchGap     = 5 * time.Millisecond
	batchSize    = 512 << 10
	batchAppends = 1 << 14
	// Beyond busyBatches in the queue, Busy holds devices back. Beyond maxBatches, notes are dropped.
	busyBatches = 8
	maxBatches  = 128
)

var (
	// ErrUnavailable wraps every reason for which the journal takes no writes.
	ErrUnavailable = errors.New("the journal takes no writes")
	errClosed      = fmt.Errorf("%w: it is closing", ErrUnavailable)
	errTooLarge    = errors.New("the entries are larger than a journal message")
)

// Waiter hears what became of its entries, in the order in which it appended them. Its methods are
// called on the one goroutine that confirms all writes, so they must not block.
type Waiter interface {
	// Written gives back the token from Append. A nil err means that the entries are on disk.
	Written(token uint32, err error)
	// Flush follows the last Written of each batch, so that a waiter can answer them together.
	Flush()
}

type receipt struct {
	waiter Waiter
	token  uint32
}

// outgoing is a batch on its way to the stream.
type outgoing struct {
	message  []byte
	appends  int
	notes    Entries // the part of message that is tried again after a failure
	receipts []receipt
	err      error
}

type writer struct {
	mu      sync.Mutex
	queue   []*outgoing // the last one is still filling
	sizes   [2]int      // message and receipts of recent writes, to allocate the next at once
	failure atomic.Pointer[error]
	busy    atomic.Pointer[chan struct{}]
	wake    chan struct{}
	written chan *outgoing
}

func (w *writer) init() {
	w.wake, w.written = make(chan struct{}, 1), make(chan *outgoing, 2)
}

// Append queues a copy of the entries for the next batch, and never blocks: heed Busy before making
// more. Unless it returns an error, the waiter hears of them once.
func (j *Journal) Append(es Entries, waiter Waiter, token uint32) error {
	if len(es) >= maxMessage-1024 {
		return errTooLarge
	}
	w := &j.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := j.Failure(); err != nil {
		return err
	}
	b := w.add(es)
	b.receipts = append(b.receipts, receipt{waiter, token})
	return nil
}

// Note queues entries that nobody waits for or would send again, such as connection events.
// They wait out a failure of the journal, in order, as far as the queue has room.
func (j *Journal) Note(es Entries) {
	w := &j.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.queue) < maxBatches {
		b := w.add(es)
		b.notes = append(b.notes, es...)
	}
}

// Write returns once the entries are on disk.
func (j *Journal) Write(ctx context.Context, es Entries) error {
	for busy := j.Busy(); busy != nil; busy = j.Busy() {
		select {
		case <-busy:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	done := make(outcome, 1)
	if err := j.Append(es, done, 0); err != nil {
		return err
	}
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

type outcome chan error

func (o outcome) Written(_ uint32, err error) { o <- err }
func (outcome) Flush()                        {}

// Busy returns nil while the queue has room, and else a channel that closes when it may have.
func (j *Journal) Busy() <-chan struct{} {
	if busy := j.writer.busy.Load(); busy != nil {
		return *busy
	}
	return nil
}

// Failure says why the journal takes no writes at present, or is nil.
func (j *Journal) Failure() error {
	if err := j.writer.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (w *writer) add(es Entries) *outgoing {
	n := len(w.queue)
	if n == 0 || len(w.queue[n-1].message)+len(es) > batchSize || w.queue[n-1].appends == batchAppends {
		w.queue = append(w.queue, &outgoing{
			message:  append(make([]byte, 0, min(w.sizes[0]*5/4, batchSize)+1), formatVersion),
			receipts: make([]receipt, 0, w.sizes[1]*5/4),
		})
		n++
		w.setBusy()
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
	b := w.queue[n-1]
	b.message = append(b.message, es...)
	b.appends++
	return b
}

// setBusy holds nobody back during a failure: they are to find out, and close their connections.
func (w *writer) setBusy() {
	busy, was := len(w.queue) > busyBatches && w.failure.Load() == nil, w.busy.Load()
	if busy && was == nil {
		w.busy.Store(new(make(chan struct{})))
	} else if !busy && was != nil {
		w.busy.Store(nil)
		close(*was)
	}
}

// next waits for a batch that is full or due. Once ctx ends it returns what is left, and then nil.
func (w *writer) next(ctx context.Context, due time.Time) *outgoing {
	for {
		w.mu.Lock()
		queued, early := len(w.queue), time.Until(due)
		closing := ctx.Err() != nil
		if closing {
			w.failure.Store(&errClosed)
		}
		if queued > 1 || (queued == 1 && (early <= 0 || closing)) {
			b := w.queue[0]
			w.queue, w.sizes = slices.Delete(w.queue, 0, 1), [2]int{max(len(b.message), w.sizes[0]*3/4), max(len(b.receipts), w.sizes[1]*3/4)}
			w.setBusy()
			w.mu.Unlock()
			return b
		}
		w.mu.Unlock()
		var timeout <-chan time.Time
		if queued == 1 {
			timeout = time.After(early)
		} else if closing {
			return nil
		}
		select {
		case <-w.wake:
		case <-timeout:
		case <-ctx.Done():
		}
	}
}
