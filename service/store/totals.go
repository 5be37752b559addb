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

// Totals remembers how many rows each query of a log matched, and later counts only newer ones. That is exact for
// a table whose rows are added with rising ids, never change in a column that is filtered by, and leave oldest first.
type Totals struct{ known cache.Memory[subtotal] }

// subtotal is how many rows match among the ids from oldest to through.
type subtotal struct{ oldest, through, rows int64 }

// NewTotals makes an empty memory of totals.
func NewTotals() *Totals { return &Totals{cache.NewMemory[subtotal](1000, time.Hour)} }

// count returns how many rows the query matches. A nil Totals counts them all.
func (t *Totals) count(query *gorm.DB) (total int64, err error) {
	if t == nil {
		err = query.Select("COUNT(*)").Scan(&total).Error
		return total, err
	}
	statement := query.Session(&gorm.Session{DryRun: true}).Select("id").Find(&[]int64{}).Statement
	key := sha256.Sum256(fmt.Appendf(nil, "%s %#v", &statement.SQL, statement.Vars))
	var ids struct{ Oldest, Newest int64 }
	ends := fmt.Sprintf("SELECT (SELECT MIN(id) FROM %s) AS oldest, (SELECT MAX(id) FROM %[1]s) AS newest", statement.Table)
	if err := query.Session(&gorm.Session{NewDB: true}).Raw(ends).Scan(&ids).Error; err != nil {
		return 0, err
	}
	known, _ := t.known.Get(string(key[:]))
	if known.oldest != ids.Oldest {
		known = subtotal{}
	}
	through := max(known.through, ids.Newest-unsettledIDs)
	var added struct{ Total, Settled int64 }
	err = Filter(query, "id > ?", known.through).Select("COUNT(*) AS total, COUNT(CASE WHEN id <= ? THEN 1 END) AS settled", through).Scan(&added).Error
	if err == nil {
		t.known.Set(string(key[:]), subtotal{ids.Oldest, through, known.rows + added.Settled})
	}
	return known.rows + added.Total, err
}
