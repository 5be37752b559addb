package store

import (
	"crypto/sha256"
	"fmt"
	"time"

	"gorm.io/gorm"

	"odograph/cache"
)

// unsettledIDs is how far below a table's highest id a row may still be uncommitted.
const unsettledIDs = 1000

// Totals remembers how many rows each query of a log matched, and later counts only newer ones. That is exact for a
// table whose rows are added with rising ids, never change in a column that is filtered by, and leave by DeleteInSteps.
type Totals struct{ known cache.Memory[subtotal] }

// subtotal is how many rows match up to an id. It holds until the table is pruned again.
type subtotal struct{ pruned, through, rows int64 }

// NewTotals makes an empty memory of totals.
func NewTotals() *Totals { return &Totals{cache.NewMemory[subtotal](1000, 15*time.Minute)} }

// count returns how many rows the query matches. A nil Totals counts them all.
func (t *Totals) count(query *gorm.DB) (total int64, err error) {
	if t == nil {
		err = query.Select("COUNT(*)").Scan(&total).Error
		return total, err
	}
	statement := query.Session(&gorm.Session{DryRun: true}).Select("id").Find(&[]int64{}).Statement
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %#v", &statement.SQL, statement.Vars)))
	var table struct{ LastID, Pruned int64 }
	look := "SELECT (SELECT MAX(id) FROM " + statement.Table + ") AS last_id, (SELECT version FROM versions WHERE name = ?) AS pruned"
	if err := query.Session(&gorm.Session{NewDB: true}).Raw(look, statement.Table).Scan(&table).Error; err != nil {
		return 0, err
	}
	if known, found := t.known.Get(key); found && known.pruned == table.Pruned {
		err = query.Where("id > ?", known.through).Select("COUNT(*)").Scan(&total).Error
		return known.rows + total, err
	}
	var rows struct{ Total, Settled int64 }
	through := table.LastID - unsettledIDs
	err = query.Select("COUNT(*) AS total, COUNT(CASE WHEN id <= ? THEN 1 END) AS settled", through).Scan(&rows).Error
	if err == nil {
		t.known.Set(key, subtotal{table.Pruned, through, rows.Settled})
	}
	return rows.Total, err
}
