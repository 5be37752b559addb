package store

import (
	"context"
	"fmt"
	"time"
)

// Prune deletes the rows of a table whose column holds a time before the given one, and returns how many.
func (db *DB) Prune(ctx context.Context, table, column string, before time.Time) (deleted int64, err error) {
	return db.DeleteInSteps(ctx, table, "id", column+" < ?", before)
}

// DeleteInSteps deletes the rows that meet a condition, a few at a time so that other writers are not
// held up, and returns how many. key lists the primary key's columns.
func (db *DB) DeleteInSteps(ctx context.Context, table, key, condition string, args ...any) (deleted int64, err error) {
	const step = 2000
	rows := fmt.Sprintf("FROM %s WHERE %s LIMIT %d", table, condition, step)
	if !db.MySQL {
		rows = fmt.Sprintf("FROM %s WHERE (%s) IN (SELECT %[2]s %s)", table, key, rows)
	}
	for last := int64(step); last == step && err == nil; deleted += last {
		err = db.Tx(ctx, func(tx *Tx) error {
			result := tx.Exec("DELETE "+rows, args...)
			if last = result.RowsAffected; last == 0 {
				return result.Error
			}
			return tx.Recount(table)
		})
	}
	return deleted, err
}
