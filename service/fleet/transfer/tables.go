package transfer

import (
	"context"
	"fmt"
	"time"

	"odograph/service/fleet/history"
	"odograph/service/store"
)

// One statement holds up to this much, which is under MySQL's limits on placeholders and packets.
const statementValues, statementBytes = 30_000, 1 << 20

// unchecked runs a transaction in which a row may come before the one that it refers to.
func (c *Copy) unchecked(ctx context.Context, work func(tx *store.Tx) error) error {
	return c.To.Tx(ctx, func(tx *store.Tx) error {
		if err := tx.Exec("SET foreign_key_checks = 0").Error; err != nil {
			return err
		}
		defer tx.Exec("SET foreign_key_checks = 1")
		return work(tx)
	})
}

// emptyTarget removes the rows that the migrations seeded, and marks the target, in one step.
func (c *Copy) emptyTarget(ctx context.Context) error {
	tables, err := tablesOf(ctx, c.To)
	if err != nil {
		return err
	}
	return c.unchecked(ctx, func(tx *store.Tx) error {
		for _, t := range tables {
			if err := tx.Exec("DELETE " + t.rows()).Error; err != nil {
				return err
			}
		}
		return tx.Exec("INSERT INTO constants (name, value) VALUES (?, ?), (?, 'yes')", inNote, c.id, unfinishedNote).Error
	})
}

func (c *Copy) copyTables(ctx context.Context) error {
	tables, err := tablesOf(ctx, c.From)
	if err != nil {
		return err
	}
	// Adding partitions later would rewrite all history.
	if err := history.NewSQL(c.To, "").Prepare(ctx, time.Now()); err != nil {
		return err
	}
	_, historyInTables := c.FromHistory.(*history.SQL)
	for _, t := range tables {
		if history.IsTable(t.name) && (!historyInTables || c.ToHistory != nil) {
			continue
		}
		if err := c.copyTable(ctx, t); err != nil {
			return fmt.Errorf("copying the table %s: %w", t.name, err)
		}
	}
	return nil
}

// copyTable goes on after as many rows as the target has: the source stands still, and rows arrive in order.
func (c *Copy) copyTable(ctx context.Context, t table) error {
	var total, done int64
	if err := c.From.Query(ctx).Raw("SELECT COUNT(*) " + t.rows()).Scan(&total).Error; err != nil {
		return err
	}
	if err := c.To.Query(ctx).Raw("SELECT COUNT(*) " + t.rows()).Scan(&done).Error; err != nil {
		return err
	}
	if done < total {
		err := c.eachChunk(ctx, t, done, func(values []any) error {
			rows := len(values) / len(t.columns)
			err := c.unchecked(ctx, func(tx *store.Tx) error {
				_, err := tx.Statement.ConnPool.ExecContext(ctx, t.insert(rows), values...)
				return err
			})
			if err == nil {
				done += int64(rows)
				c.Progress(t.name, done, total)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if done != total {
		return fmt.Errorf("the target has %d rows and the source %d, so one of them was changed meanwhile", done, total)
	}
	next, err := t.nextID(ctx, c.From)
	if err != nil || next == 0 {
		return err
	}
	return c.To.Query(ctx).Exec(fmt.Sprintf("ALTER TABLE %s AUTO_INCREMENT = %d", quote(t.name), next)).Error
}

// eachChunk hands on the values of the rows after the first few, a statement's worth at a time.
func (c *Copy) eachChunk(ctx context.Context, t table, skipped int64, write func(values []any) error) error {
	row, into := make([]any, len(t.columns)), make([]any, len(t.columns))
	for i := range row {
		into[i] = &row[i]
	}
	var values []any
	size := 0
	err := c.From.EachRow(ctx, t.selectAfter(skipped), nil, into, func() error {
		for _, value := range row {
			switch v := value.(type) {
			case string:
				size += len(v)
			case []byte:
				if size += len(v); v == nil {
					value = []byte{} // SQLite's empty blob, which MySQL's driver would send as NULL
				}
			}
			values = append(values, value)
		}
		if len(values) < statementValues && size < statementBytes {
			return nil
		}
		full := values
		values, size = values[:0], 0
		return write(full)
	})
	if err != nil || len(values) == 0 {
		return err
	}
	return write(values)
}
