package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"
)

// bulkRows is the rows in one statement. Past it, MySQL gains nothing more.
const bulkRows = 500

// Bulk is many rows for one table. It passes by GORM, whose reflection costs more than the insert.
type Bulk struct {
	Table   string
	Columns []string
	Values  []any // row after row
	// ReplaceBy names the last column. A row then replaces the one with the same first column,
	// unless that one's value is higher. Without it, a row whose key is taken is skipped.
	ReplaceBy string
}

// InsertBulk writes all the rows in one transaction. Keep them under 4 MB: MySQL limits a statement's size.
func (db *DB) InsertBulk(ctx context.Context, bulks ...Bulk) error {
	return db.Tx(ctx, func(tx *Tx) error {
		for _, bulk := range bulks {
			if err := db.InsertBulkIn(ctx, tx, bulk); err != nil {
				return fmt.Errorf("writing %s: %w", bulk.Table, err)
			}
		}
		return nil
	})
}

// InsertBulkIn is InsertBulk within a transaction.
// It prepares the full-size statement, which saves MySQL a quarter of its work for each row.
func (db *DB) InsertBulkIn(ctx context.Context, tx *Tx, b Bulk) (err error) {
	conn, full := tx.Statement.ConnPool, bulkRows*len(b.Columns)
	var prepared *sql.Stmt
	if len(b.Values) >= full {
		if prepared, err = conn.PrepareContext(ctx, b.statement(bulkRows, db.MySQL)); err != nil {
			return err
		}
		defer func() { _ = prepared.Close() }()
	}
	for values := range slices.Chunk(b.Values, full) {
		if len(values) == full {
			_, err = prepared.ExecContext(ctx, values...)
		} else {
			_, err = conn.ExecContext(ctx, b.statement(len(values)/len(b.Columns), db.MySQL), values...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b Bulk) statement(rows int, isMySQL bool) string {
	row := "(?" + strings.Repeat(",?", len(b.Columns)-1) + ")"
	into := "INTO " + b.Table + " (" + strings.Join(b.Columns, ",") + ") VALUES " + row + strings.Repeat(","+row, rows-1)
	assign := func(format string) string {
		var all []string
		for _, column := range b.Columns[1:] {
			all = append(all, fmt.Sprintf(format, column, b.ReplaceBy))
		}
		return strings.Join(all, ",")
	}
	switch {
	case b.ReplaceBy == "" && isMySQL:
		return "INSERT IGNORE " + into
	case b.ReplaceBy == "":
		return "INSERT " + into + " ON CONFLICT DO NOTHING"
	case isMySQL:
		return "INSERT " + into + " ON DUPLICATE KEY UPDATE " + assign("%[1]s=IF(VALUES(%[2]s)>=%[2]s,VALUES(%[1]s),%[1]s)")
	default:
		return "INSERT " + into + " ON CONFLICT DO UPDATE SET " + assign("%[1]s=excluded.%[1]s") + " WHERE excluded." + b.ReplaceBy + ">=" + b.ReplaceBy
	}
}

// EachRow scans each row of a query into the same variables and calls visit, holding no more than that row.
func (db *DB) EachRow(ctx context.Context, query string, args, into []any, visit func() error) error {
	return Each(db.Query(ctx).Raw(query, args...), into, visit)
}

// Each is EachRow for a query that has been built.
func Each(query *gorm.DB, into []any, visit func() error) error {
	rows, err := query.Rows()
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}
