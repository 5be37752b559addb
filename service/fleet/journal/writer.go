package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"odograph/service/store"
)

const (
	// An in-process write waits only for the disk. One to an outside server may have died with that
	// server, and is best given up as soon as a cluster can have a new leader.
	writeTimeout        = 15 * time.Second
	outsideWriteTimeout = 5 * time.Second
	retryPause          = 250 * time.Millisecond
)

var (
	errFull     = fmt.Errorf("%w: it has reached journal.max_size", ErrUnavailable)
	errDiskFull = fmt.Errorf("%w: its disk has less than %d MiB free", ErrUnavailable, diskReserve>>20)
)

// write stores one batch at a time, which keeps them in order.
func (j *Journal) write(ctx context.Context) {
	w := &j.writer
	defer close(w.written)
	var due time.Time
	for b := w.next(ctx, due); b != nil; b = w.next(ctx, due) {
		due = time.Now().Add(batchGap)
		err := j.store(b.message, b.appends)
		if err == nil {
			w.written <- b
			continue
		}
		w.fail(b, err)
		j.log.Error("reports are refused", "error", err)
		if !j.recover(ctx, err) {
			return
		}
		j.log.Info("the journal takes writes again")
	}
}

func (j *Journal) store(message []byte, entriesHint int) error {
	if err := j.usage.Load().diskFull(); err != nil {
		return err
	}
	ctx, timeout := context.Background(), outsideWriteTimeout
	if j.embedded != nil {
		ctx, timeout = j.embedded.sound, writeTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	used := j.Last()
	// Retries ride out the election of a new leader in a cluster.
	ack, err := j.js.Publish(ctx, writeSubject, message, jetstream.WithRetryAttempts(20))
	if err != nil {
		return explainWriteError(cmp.Or(context.Cause(ctx), err))
	}
	if ack.Sequence <= used { // every reader has passed that sequence
		return explainWriteError(errRewound)
	}
	j.tail.add(ack.Sequence, message, entriesHint)
	return nil
}

// fail refuses the whole queue along with the batch that failed: no ack may overtake a lost one.
func (w *writer) fail(first *outgoing, err error) {
	w.mu.Lock()
	w.failure.Store(&err)
	failed := append([]*outgoing{first}, w.queue...)
	w.queue = nil
	for _, b := range failed {
		if b.err = err; len(b.notes) > 0 {
			kept := w.add(b.notes)
			kept.notes = append(kept.notes, b.notes...)
		}
	}
	w.setBusy()
	w.mu.Unlock()
	for _, b := range failed {
		w.written <- b
	}
}

// recover waits until an empty batch can be stored, and reports whether that came before ctx ended.
func (j *Journal) recover(ctx context.Context, cause error) bool {
	for pause := retryPause; store.Pause(ctx, pause); pause = min(2*pause, time.Second) {
		if j.embedded == nil || !storeFailed(cause) {
			_ = j.refresh(ctx) // if the stream does not answer, the probe says so
		}
		if full := j.usage.Load().full(); full != nil {
			j.writer.failure.Store(&full)
			continue
		}
		if j.embedded != nil && storeFailed(cause) {
			j.embedded.stop()
			if cause = j.embedded.start(); cause != nil {
				j.log.Error("the journal's store did not restart", "error", cause)
			}
			pause = time.Second // for the client to reconnect
			continue
		}
		failure := j.probe(ctx)
		if cause = failure; failure == nil {
			j.writer.failure.Store(nil)
			return true
		}
		j.writer.failure.Store(&failure)
	}
	return false
}

func storeFailed(err error) bool {
	return err != nil && !errors.Is(err, errFull) && !errors.Is(err, errDiskFull) && !errors.Is(err, errRewound)
}

func (j *Journal) probe(ctx context.Context) error {
	err := j.store([]byte{formatVersion}, 0)
	if errors.Is(err, errRewound) {
		_, consumed := j.slowest()
		if err := j.outrun(ctx, consumed, j.Last()); err != nil {
			return explainWriteError(err)
		}
	}
	return err // after moving forward, the next probe tells whether it worked
}

// confirm tells the waiters, while the next batch is being written.
func (w *writer) confirm() {
	for b := range w.written {
		for _, r := range b.receipts {
			r.waiter.Written(r.token, b.err)
		}
		for _, r := range b.receipts {
			r.waiter.Flush()
		}
	}
}

func explainWriteError(err error) error {
	// JetStream has one code for every refusal by the store.
	if strings.Contains(err.Error(), "maximum bytes exceeded") {
		return errFull
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}
