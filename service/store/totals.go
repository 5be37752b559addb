package store

import (
	"crypto/sha256"
	"fmt"
	"time"

	"gorm.io/gorm"

	"odograph/cache"
)

const (
	// unsettledIDs is how far below a table's highest id a row may still be uncommitted.
	unsettledIDs = 1000
	// fewMatches is how many rows of a search are remembered by id.
	fewMatches = 2000
)

// Totals remembers how many rows each query of a log matched, and later counts only newer ones. That is exact for a
// table whose rows are added with rising ids, if whoever deletes one, or changes a column that is filtered by, calls Tx.Recount.
type Totals struct{ known cache.Memory[subtotal] }

// subtotal is how many rows match up to an id. It holds until the table's next Recount.
type subtotal struct {
	recount, through, rows int64
	ids                    []int64 // of those rows, if they are a search's few
}

// NewTotals makes an empty memory of totals.
func NewTotals() *Totals { return &Totals{cache.NewMemory[subtotal](500, 15*time.Minute)} }

// Recount makes the Totals of every node forget a table, once the transaction commits.
func (tx *Tx) Recount(table string) error {
	return tx.Exec("REPLACE INTO versions (name, version) VALUES (?, ?)", table, time.Now().UnixNano()).Error
}

// count returns how many rows the query matches. A nil Totals counts them all.
func (t *Totals) count(query *gorm.DB) (total int64, err error) {
	if t == nil {
		err = query.Select("COUNT(*)").Scan(&total).Error
		return total, err
	}
	known, err := t.recall(query, func(s *subtotal) error {
		return query.Select("COUNT(CASE WHEN id <= ? THEN 1 END)", s.through).Scan(&s.rows).Error
	})
	if err == nil {
		err = query.Where("id > ?", known.through).Select("COUNT(*)").Scan(&total).Error
	}
	return known.rows + total, err
}

// search returns the ids that a query matches, if they are few. No index serves a search, so this
// reads the table once for the total and all the pages.
func (t *Totals) search(query *gorm.DB) (ids []int64, few bool, err error) {
	known, err := t.recall(query, func(s *subtotal) error {
		var id int64
		return Each(query.Select("id"), []any{&id}, func() error {
			if id > s.through {
				return nil
			}
			if s.rows++; s.rows <= fewMatches {
				s.ids = append(s.ids, id)
			}
			return nil
		})
	})
	if err != nil || known.rows != int64(len(known.ids)) {
		return nil, false, err
	}
	err = query.Where("id > ?", known.through).Select("id").Limit(fewMatches).Scan(&ids).Error
	return append(ids, known.ids...), len(ids) < fewMatches, err
}

// recall returns the query's subtotal, and has it filled first if none holds.
func (t *Totals) recall(query *gorm.DB, fill func(*subtotal) error) (subtotal, error) {
	statement := query.Session(&gorm.Session{DryRun: true}).Select("id").Find(&[]int64{}).Statement
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %#v", &statement.SQL, statement.Vars)))
	var table struct{ LastID, Recount int64 }
	look := "SELECT (SELECT MAX(id) FROM " + statement.Table + ") AS last_id, (SELECT version FROM versions WHERE name = ?) AS recount"
	if err := query.Session(&gorm.Session{NewDB: true}).Raw(look, statement.Table).Scan(&table).Error; err != nil {
		return subtotal{}, err
	}
	if known, found := t.known.Get(key); found && known.recount == table.Recount {
		return known, nil
	}
	fresh := subtotal{recount: table.Recount, through: table.LastID - unsettledIDs}
	err := fill(&fresh)
	if err == nil {
		t.known.Set(key, fresh)
	}
	return fresh, err
}
