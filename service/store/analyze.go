package store

import (
	"context"

	"gorm.io/gorm"
)

// analyzedFrom keeps SQLite from learning that a table is small, and still reading it whole when it no longer is.
const analyzedFrom = 10_000

// Analyze has SQLite sample those of the tables that are long, and returns how many. Without that, it takes
// any index of a filter, and sorts half a table for one page. MySQL keeps its statistics by itself.
func (db *DB) Analyze(ctx context.Context, tables ...string) (analyzed int, err error) {
	if db.MySQL {
		return 0, nil
	}
	for _, table := range tables {
		var rows int64
		if err := db.Query(ctx).Raw("SELECT COUNT(*) FROM (SELECT 1 FROM "+table+" LIMIT ?)", analyzedFrom).Scan(&rows).Error; err != nil {
			return analyzed, err
		}
		if rows < analyzedFrom {
			continue
		}
		if err := db.Write(ctx, func(query *gorm.DB) error { return query.Exec("ANALYZE " + table).Error }); err != nil {
			return analyzed, err
		}
		analyzed++
	}
	return analyzed, nil
}
