package sink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"odograph/service/store"
)

const (
	archiveKey = "archive/v1/"
	piecesKey  = archiveKey + "open"
	pieceName  = "%13s_%d-%d.jsonl.gz"
	dayLayout  = time.DateOnly
	hourLayout = dayLayout + "T15"
	// joinDelay lets in the last payloads of an hour from nodes whose clocks are behind.
	joinDelay = 30 * time.Second
	joinRetry = time.Minute
)

// piece is the payloads of a run of batches.
type piece struct {
	hour        time.Time
	first, last uint64
}

func (p piece) key() string {
	return piecesKey + "/" + fmt.Sprintf(pieceName, p.hour.Format(hourLayout), p.first, p.last)
}

// pieces returns those that are not yet joined, in order.
func (a *archive) pieces(ctx context.Context) (pieces []piece, err error) {
	ctx, cancel := context.WithTimeout(ctx, putTimeout)
	defer cancel()
	names, err := a.Archive.List(ctx, piecesKey)
	slices.Sort(names)
	for _, name := range names {
		var p piece
		var hour string
		_, _ = fmt.Sscanf(name, pieceName, &hour, &p.first, &p.last)
		if p.hour, _ = time.Parse(hourLayout, hour); p.key() == piecesKey+"/"+name { // else someone else put it there
			pieces = append(pieces, p)
		}
	}
	return pieces, err
}

// keepJoining joins each hour that is over, and deletes the days that are past the retention.
// If joining fails, the pieces stay as they are, and can be read.
func (a *archive) keepJoining(ctx context.Context, settled *atomic.Int64) error {
	var joined time.Time
	for store.Pause(ctx, time.Second) {
		before := time.UnixMilli(settled.Load()).Add(-joinDelay).Truncate(time.Hour)
		if before.Equal(joined) {
			continue
		}
		// Deleting comes first, since joining needs room.
		if err := errors.Join(a.expire(ctx, before), a.joinHours(ctx, before)); err == nil {
			joined = before
		} else if ctx.Err() == nil {
			a.Log.Warn("the raw archive was not joined or pruned; it will be tried again", "error", err)
			store.Pause(ctx, joinRetry)
		}
	}
	return ctx.Err()
}

func (a *archive) expire(ctx context.Context, now time.Time) error {
	if a.Retention == 0 {
		return nil
	}
	days, err := a.Archive.List(ctx, strings.TrimSuffix(archiveKey, "/"))
	for i := 0; i < len(days) && err == nil; i++ {
		if day, notADay := time.Parse(dayLayout, days[i]); notADay == nil && now.Sub(day.AddDate(0, 0, 1)) >= a.Retention {
			err = a.Archive.Delete(ctx, archiveKey+days[i])
		}
	}
	return err
}

func (a *archive) joinHours(ctx context.Context, before time.Time) error {
	pieces, err := a.pieces(ctx)
	for err == nil && len(pieces) > 0 && pieces[0].hour.Before(before) {
		count := 1
		for count < len(pieces) && pieces[count].hour.Equal(pieces[0].hour) {
			count++
		}
		err, pieces = a.join(ctx, pieces[:count]), pieces[count:]
	}
	return err
}

// join writes the pieces one after the other, which is a gzip file too. Its name follows from theirs,
// so a second try, or a node that has lost its turn, never replaces a file with one that holds less.
func (a *archive) join(ctx context.Context, pieces []piece) error {
	ctx, cancel := context.WithTimeout(ctx, time.Hour)
	defer cancel()
	names := xxhash.New()
	for _, p := range pieces {
		_, _ = names.WriteString(p.key())
	}
	content, to := io.Pipe()
	defer content.Close()
	go func() { to.CloseWithError(a.copyPieces(ctx, to, pieces)) }()
	key := fmt.Sprintf("%s%s-%016x.jsonl.gz", archiveKey, pieces[0].hour.Format(dayLayout+"/15"), names.Sum64())
	err := a.put(ctx, key, content)
	for i := 0; i < len(pieces) && err == nil; i++ {
		err = a.Archive.Delete(ctx, pieces[i].key())
	}
	return err
}

func (a *archive) copyPieces(ctx context.Context, to io.Writer, pieces []piece) error {
	for _, p := range pieces {
		if err := cmp.Or(ctx.Err(), a.needRoom(ctx)); err != nil { // a folder does not watch ctx itself
			return err
		}
		content, err := a.Archive.Open(ctx, p.key())
		if err != nil {
			return err
		}
		_, err = io.Copy(to, content)
		if _ = content.Close(); err != nil {
			return err
		}
	}
	return nil
}
