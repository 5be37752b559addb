package journal

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// rewindMargin covers the batches written since a sequence was last noted.
	rewindMargin = 1000
	maxPadding   = 1_000_000
)

var errRewound = errors.New("its NATS server has lost the newest batches")

// outrun moves a stream that has gone back in time, as one from a backup or an unsynced server
// does, past the sequences that were already used. Cursors and stored states would hide new reports
// under those. All up to consumed can be purged at once; the rest of the way is empty batches, so
// that nothing unread is dropped and several nodes can do this together.
func (j *Journal) outrun(ctx context.Context, consumed, used uint64) error {
	info, err := j.stream.Info(ctx)
	if err != nil || info.State.LastSeq >= used {
		return err
	}
	at := info.State.LastSeq
	j.log.Error("the journal has gone back in time; what it lost and consumers had not read is gone", "batches", used-at)
	if used-max(at, consumed) > maxPadding {
		consumed = used // it is not the stream that those sequences came from
	}
	if at < consumed {
		if err := j.stream.Purge(ctx, jetstream.WithPurgeSequence(consumed+1)); err != nil {
			return fmt.Errorf("move the journal forward: %w", err)
		}
	}
	for at < used+rewindMargin {
		ack, err := j.js.Publish(ctx, writeSubject, []byte{formatVersion})
		if err != nil {
			return fmt.Errorf("move the journal forward: %w", err)
		}
		at = ack.Sequence
	}
	return j.refresh(ctx)
}
