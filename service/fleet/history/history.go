// Package history owns the record of all reports: one row for each, unique by vehicle, time and content.
//
// It promises that storing a report again changes nothing, and that a read costs what it returns,
// however wide its range. Rows hang on a vehicle's id, so a VIN that is registered again starts empty.
package history

import (
	"context"
	"iter"
	"math"
	"time"

	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/store"
)

const walkRows = 10_000

// Row is one stored report.
type Row struct {
	model.Report
	Vehicle    int64
	Hash       int64 // of the fields
	ReceivedAt int64 // epoch milliseconds
}

// Place is a point in a vehicle's rows, which are ordered by time and then by hash.
type Place struct{ TS, Hash int64 }

// Before returns the place just ahead of all rows with that time.
func Before(ts int64) Place { return Place{TS: ts - 1, Hash: math.MaxInt64} }

// Place returns the place just behind the row.
func (r *Row) Place() Place { return Place{TS: r.TS, Hash: r.Hash} }

// Store is a database that keeps history. Times are epoch milliseconds.
type Store interface {
	// Insert stores the rows that it does not have yet. It may reorder them.
	Insert(ctx context.Context, rows []Row) error
	// Gather is the time from one insert to the next, unless reports are piling up.
	Gather() time.Duration
	// Read returns a vehicle's first rows after a place, up to and including a time.
	Read(ctx context.Context, vehicle int64, after Place, to int64, limit int) ([]Row, error)
	// Prepare makes room for the days after now.
	Prepare(ctx context.Context, now time.Time) error
	// Expire removes the rows whose time is before a cutoff.
	Expire(ctx context.Context, before time.Time) error
	// Usage measures the room that history takes.
	Usage(ctx context.Context, now time.Time) (Usage, error)
}

// Consume stores the journal's reports whenever it is this node's turn, until ctx ends.
func Consume(ctx context.Context, j *journal.Journal, s Store) error {
	return j.Consume(ctx, journal.History, func(ctx context.Context, reader *journal.Reader) error {
		var rows []Row
		for {
			batches, err := reader.Next(ctx)
			if err != nil {
				return err
			}
			caughtUp := reader.Position() >= j.Last()
			due := time.Now().Add(s.Gather())
			if rows = appendRows(rows[:0], batches); len(rows) > 0 {
				if err := s.Insert(ctx, rows); err != nil {
					return err
				}
			}
			reader.Commit(reader.Position())
			if caughtUp && len(rows) > 0 {
				clear(rows) // they point into the batches
				store.Pause(ctx, time.Until(due))
			}
		}
	})
}

func appendRows(rows []Row, batches []*journal.Batch) []Row {
	for _, batch := range batches {
		for i := range batch.Entries {
			if e := &batch.Entries[i]; e.Kind == journal.KindReport {
				report := e.Report()
				rows = append(rows, Row{Report: report, Vehicle: e.Vehicle, Hash: int64(report.Fields.Hash()), ReceivedAt: e.At})
			}
		}
	}
	return rows
}

// Walk yields a vehicle's rows from one time to another, both included, oldest first. It reads a page
// at a time and holds no connection in between. It checks no scope, and an error is its last value.
func Walk(ctx context.Context, s Store, vehicle, from, to int64) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for after, end := Before(from), to; ; {
			rows, err := s.Read(ctx, vehicle, after, end, walkRows)
			if err != nil {
				yield(Row{}, err)
				return
			}
			for _, row := range rows {
				if !yield(row, nil) {
					return
				}
			}
			switch {
			case len(rows) == walkRows:
				// ClickHouse sorts all of a range to find its first rows, so ask for little more time than the last page took.
				after = rows[walkRows-1].Place()
				end = min(to, after.TS+(after.TS-rows[0].TS)*5/4)
			case end < to:
				after, end = Before(end+1), to
			default:
				return
			}
		}
	}
}
