package store

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"odograph/model"
)

var errUnknownSort = model.Invalid("unknown_sort", "cannot sort by %q; use one of: %s", "无法按 %q 排序，可用字段：%s")

// Listing says how a table is searched and sorted. Only its own strings ever reach SQL.
type Listing struct {
	Search  []string          // columns that q is looked for in
	Sorts   map[string]string // a field's JSON name → its column; id is always allowed
	Default string            // the sort when none is asked for; "-id" if empty
	ID      string            // the key's column, if "id" would be ambiguous in a join
}

// List runs a query, already narrowed by scope and filters, for one page of T, which has a field ID.
func List[T any](query *gorm.DB, q model.ListQuery, listing Listing) (model.Page[T], error) {
	page, id := model.Page[T]{Items: []T{}}, cmp.Or(listing.ID, "id")
	order, err := listing.order(q.Sort, id)
	if err != nil {
		return page, err
	}
	query = Search(query.Model(new(T)), q.Q, listing.Search...).Session(&gorm.Session{})
	if q.Walk != nil {
		if q.Walk.After != nil {
			query = query.Where(id+" > ?", q.Walk.After)
		}
		if err = query.Order(id).Limit(q.Size).Find(&page.Items).Error; len(page.Items) > 0 {
			q.Walk.After = reflect.ValueOf(page.Items[len(page.Items)-1]).FieldByName("ID").Interface()
		}
		return page, err
	}
	if err := query.Order(order).Offset(q.Offset()).Limit(q.Size).Find(&page.Items).Error; err != nil {
		return page, err
	}
	if n := len(page.Items); n < q.Size && (n > 0 || q.Page == 1) {
		page.Total = int64(q.Offset() + n) // the last page tells the total
		return page, nil
	}
	return page, query.Select("COUNT(*)").Scan(&page.Total).Error
}

func (l Listing) order(sort, id string) (string, error) {
	field, descending := strings.CutPrefix(cmp.Or(sort, l.Default, "-id"), "-")
	direction := ""
	if descending {
		direction = " DESC"
	}
	column, known := l.Sorts[field]
	switch {
	case field == "id" || column == id:
		return id + direction, nil
	case !known:
		return "", errUnknownSort.With(field, strings.Join(append(slices.Sorted(maps.Keys(l.Sorts)), "id"), ", ")).At("sort")
	}
	return column + direction + ", " + id + direction, nil
}

// Search narrows a query to rows that have the text, taken literally, in any of the columns.
func Search(query *gorm.DB, text string, columns ...string) *gorm.DB {
	if text = strings.TrimSpace(text); text == "" || len(columns) == 0 {
		return query
	}
	pattern := "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(text) + "%"
	const like = " LIKE ? ESCAPE '!'"
	return query.Where("("+strings.Join(columns, like+" OR ")+like+")", slices.Repeat([]any{pattern}, len(columns))...)
}

// InScope narrows a query to rows whose column names a department in the scope.
func InScope(query *gorm.DB, column string, scope model.Scope) *gorm.DB {
	switch {
	case scope.All:
		return query
	case len(scope.Depts) == 0:
		return query.Where("1 = 0")
	}
	return query.Where(column+" IN ?", scope.Depts)
}

// Filter narrows a query by a condition with one ?, unless the value is its type's zero.
func Filter[V comparable](query *gorm.DB, condition string, value V) *gorm.DB {
	var unset V
	if value == unset {
		return query
	}
	return query.Where(condition, value)
}

// Prune deletes the rows of a table whose column holds a time before the given one, in steps small
// enough not to hold up other writers, and returns how many.
func (db *DB) Prune(ctx context.Context, table, column string, before time.Time) (deleted int64, err error) {
	const step = 2000
	for last := int64(step); last == step && err == nil; deleted += last {
		err = db.Tx(ctx, func(tx *Tx) error {
			result := tx.Exec("DELETE FROM "+table+" WHERE id IN (SELECT id FROM (SELECT id FROM "+table+" WHERE "+column+" < ? LIMIT ?) old)", before, step)
			last = result.RowsAffected
			return result.Error
		})
	}
	return deleted, err
}

// Logged returns what a cache.Limit needs to rebuild its count from a query's rows, by their created_at.
func Logged(query *gorm.DB, now time.Time, period time.Duration) (count int, age time.Duration, err error) {
	var rows int64
	query = query.Where("created_at > ?", now.Add(-period)).Session(&gorm.Session{})
	if err := query.Count(&rows).Error; err != nil || rows == 0 {
		return 0, 0, err
	}
	var oldest time.Time
	err = query.Select("created_at").Order("created_at").Limit(1).Scan(&oldest).Error
	return int(rows), now.Sub(oldest), err
}
