package transfer

import (
	"context"
	"fmt"
	"time"

	"odograph/service/fleet/history"
)

// Inserts are large, since each makes a part that ClickHouse has to merge.
const historyRows, historyBytes = 50_000, 16 << 20

// place is how far history has been copied.
type place struct{ rows, ts int64 }

// copyHistory sends again the period in which it was cut short; a store keeps a row once.
func (c *Copy) copyHistory(ctx context.Context) error {
	total, err := c.FromHistory.Count(ctx)
	if err != nil {
		return err
	}
	at, err := c.savedPlace(ctx)
	if err != nil {
		return err
	}
	if err := c.ToHistory.Prepare(ctx, time.Now()); err != nil {
		return err
	}
	var rows []history.Row
	size := 0
	flush := func() error {
		if err := c.ToHistory.Insert(ctx, rows); err != nil {
			return err
		}
		at.rows, rows, size = at.rows+int64(len(rows)), rows[:0], 0
		if err := c.From.SetNotes(ctx, map[string]string{placeNote: fmt.Sprint(at.rows, at.ts)}); err != nil {
			return err
		}
		c.Progress("history", min(at.rows, total), total)
		return nil
	}
	err = c.FromHistory.Dump(ctx, at.ts, func(row history.Row) error {
		rows, size, at.ts = append(rows, row), size+len(row.Fields), row.TS
		if len(rows) < historyRows && size < historyBytes {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	if err := flush(); err != nil {
		return err
	}
	return c.verifyHistory(ctx, total)
}

func (c *Copy) savedPlace(ctx context.Context) (at place, err error) {
	saved, err := c.From.Note(ctx, placeNote)
	if err == nil && saved != "" {
		_, err = fmt.Sscan(saved, &at.rows, &at.ts)
	}
	return at, err
}

// verifyHistory finds rows that ClickHouse took and then lost, as in a power cut: old releases do not sync inserts.
func (c *Copy) verifyHistory(ctx context.Context, total int64) error {
	if _, exact := c.FromHistory.(*history.SQL); !exact {
		return nil
	}
	arrived, err := c.ToHistory.Count(ctx)
	if err != nil || arrived >= total {
		return err
	}
	if err := c.From.SetNotes(ctx, map[string]string{placeNote: ""}); err != nil {
		return err
	}
	return fmt.Errorf("the target has only %d of %d rows; run the copy again, and it sends them all anew", arrived, total)
}
