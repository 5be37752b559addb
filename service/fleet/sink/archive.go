package sink

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"

	"odograph/service/fleet/journal"
)

const (
	// A piece is stored once it is this old, or holds back this much of the journal.
	pieceAge   = 10 * time.Second
	pieceBytes = 32 << 20
	putTimeout = time.Minute
	// archiveReserve stays free on a disk that the journal and the database may share.
	archiveReserve = 512 << 20
)

var errNoRoom = errors.New("the disk of files.dir has less than 512 MiB free")

// archive stores payloads in pieces, each whole or not at all, and commits only what is stored.
// The pieces of an hour that is over are then joined.
type archive struct {
	Parts
	outlet *outlet
}

// line is version 1 of the archive's format.
type line struct {
	ID         string  `json:"id"`
	VIN        string  `json:"vin"`
	ReceivedAt string  `json:"receivedAt"`
	Text       *string `json:"payload,omitempty"`
	Bytes      []byte  `json:"payloadBase64,omitempty"` // in its place, for what is not UTF-8
}

type archiveTurn struct {
	*archive
	reader  *journal.Reader
	resumed uint64 // an earlier turn stored the batches up to here, though its cursor may not say so

	open     piece // first is 0 while it is empty
	held     int64 // bytes of the journal since it began
	content  bytes.Buffer
	zip      *gzip.Writer
	lines    *json.Encoder
	storedAt time.Time

	settled atomic.Int64 // in epoch milliseconds: all that arrived before is stored
}

func (a *archive) turn(ctx context.Context, r *journal.Reader) error {
	defer a.outlet.endTurn()
	t := &archiveTurn{archive: a, reader: r}
	t.zip = gzip.NewWriter(&t.content)
	t.lines = json.NewEncoder(t.zip)
	t.lines.SetEscapeHTML(false)
	err := a.outlet.insist(ctx, func() error {
		pieces, err := a.pieces(ctx)
		for _, p := range pieces {
			if p.last <= a.Journal.Last() { // else it is of another journal
				t.resumed = max(t.resumed, p.last)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return journal.NewPace(a.Journal).Run(ctx, r, t.step) })
	group.Go(func() error { return a.keepJoining(ctx, &t.settled) })
	return group.Wait()
}

func (t *archiveTurn) step(ctx context.Context, batches []*journal.Batch, _ bool) error {
	now := t.Now()
	for _, batch := range batches {
		if batch.Seq > t.resumed {
			if err := t.take(ctx, batch); err != nil {
				return err
			}
		}
	}
	if now.Sub(t.storedAt).Abs() >= pieceAge || t.held >= min(pieceBytes, t.Journal.Stats().Limit/16) {
		if err := t.store(ctx); err != nil {
			return err
		}
	}
	if t.open.first == 0 {
		if t.reader.Commit(t.reader.Position()); t.reader.Position() >= t.Journal.Last() {
			t.settled.Store(now.UnixMilli())
		}
	}
	return nil
}

// take keeps a batch in one piece, so that a piece's name says exactly which batches it holds.
func (t *archiveTurn) take(ctx context.Context, batch *journal.Batch) error {
	for i := range batch.Entries {
		e := &batch.Entries[i]
		if t.held += int64(len(e.VIN) + len(e.Data)); e.Kind != journal.KindPayload {
			continue
		}
		at := time.UnixMilli(e.At).UTC()
		if t.open.last != batch.Seq && at.Sub(t.open.hour) >= time.Hour {
			if err := t.store(ctx); err != nil {
				return err
			}
		}
		if t.open.first == 0 {
			t.open = piece{hour: at.Truncate(time.Hour), first: batch.Seq}
			t.settled.Store(e.At)
		}
		t.open.last = batch.Seq
		l := line{ID: strconv.FormatUint(batch.Seq, 10) + "." + strconv.Itoa(i), VIN: string(e.VIN), ReceivedAt: at.Format(timeLayout), Bytes: e.Data}
		if utf8.Valid(e.Data) {
			l.Text, l.Bytes = new(string(e.Data)), nil
		}
		if err := t.lines.Encode(&l); err != nil {
			return err
		}
	}
	return nil
}

func (t *archiveTurn) store(ctx context.Context) error {
	if t.held = 0; t.open.first == 0 {
		return nil
	}
	if err := t.zip.Close(); err != nil {
		return err
	}
	err := t.outlet.insist(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, putTimeout)
		defer cancel()
		return t.put(ctx, t.open.key(), bytes.NewReader(t.content.Bytes()))
	})
	if err != nil {
		return err
	}
	t.reader.Commit(t.open.last)
	t.open, t.storedAt = piece{}, t.Now()
	t.content.Reset()
	t.zip.Reset(&t.content)
	return nil
}

func (a *archive) put(ctx context.Context, key string, content io.Reader) error {
	if err := a.needRoom(ctx); err != nil {
		return err
	}
	if err := a.Archive.Put(ctx, key, content); err != nil {
		return fmt.Errorf("store %s: %w", key, err)
	}
	return nil
}

func (a *archive) needRoom(ctx context.Context) error {
	room, err := a.Archive.Room(ctx)
	if err == nil && room < archiveReserve {
		return errNoRoom
	}
	return err
}
