package store

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm"

	"odograph/model"
)

const (
	// deepOffset is where skipping rows starts to cost more than counting them first.
	deepOffset = 1000
	// countedAhead is how far past a page's start a rough total goes.
	countedAhead = 20_000
)

var errUnknownSort = model.Invalid("unknown_sort", "cannot sort by %q; use one of: %s", "无法按 %q 排序，可用字段：%s")

// Listing says how a table is searched and sorted. Only its own strings ever reach SQL.
type Listing struct {
	Search  []string          // columns that q is looked for in
	Sorts   map[string]string // a field's JSON name → its column; id is always allowed
	Default string            // the sort when none is asked for; "-id" if empty
	ID      string            // the key's column, if "id" would be ambiguous in a join
	Totals  *Totals           // set for a log, so that its rows are counted only once
}

// List runs a query, already narrowed by scope and filters, for one page of T, which has a field ID.
// It finds the page's ids first, since an index alone can often skip and sort those.
func List[T any](query *gorm.DB, q model.ListQuery, listing Listing) (page model.Page[T], err error) {
	page.Items, listing.ID = []T{}, cmp.Or(listing.ID, "id")
	by, err := listing.order(q.Sort)
	if err != nil {
		return page, err
	}
	query = Search(query.Model(new(T)), q.Q, listing.Search...).Session(&gorm.Session{})
	if q.Walk != nil {
		err = Filter(query, listing.ID+" > ?", q.Walk.After).Order(listing.ID).Limit(q.Size).Find(&page.Items).Error
		if len(page.Items) > 0 {
			q.Walk.After = reflect.ValueOf(page.Items[len(page.Items)-1]).FieldByName("ID").Interface()
		}
		return page, err
	}
	if listing.Totals != nil && strings.TrimSpace(q.Q) != "" {
		found, few, err := listing.Totals.search(query)
		if err != nil {
			return page, err
		}
		if few {
			query, listing.Totals = query.Where("id IN ?", found).Session(&gorm.Session{}), nil
		}
	}
	id, _ := reflect.TypeFor[T]().FieldByName("ID")
	ids := reflect.New(reflect.SliceOf(id.Type)).Elem()
	if page.Total, err = listing.locate(query, q, by, ids); err != nil || ids.Len() == 0 {
		return page, err
	}
	if most := int64(q.Offset() + countedAhead); q.RoughTotal && page.Total > most {
		page.Total, page.More = most, true
	}
	err = query.Where(listing.ID+" IN ?", ids.Interface()).Order(by.String()).Find(&page.Items).Error
	return page, err
}

// locate fills a slice with the ids of the page, in any order, and returns the list's total.
func (l Listing) locate(query *gorm.DB, q model.ListQuery, by order, ids reflect.Value) (total int64, err error) {
	skip, take := q.Offset(), q.Size
	find := func() error {
		return query.Select(l.ID).Order(by.String()).Offset(skip).Limit(take).Scan(ids.Addr().Interface()).Error
	}
	if skip < deepOffset || q.RoughTotal {
		err = find()
		if n := ids.Len(); err != nil || n < take && (n > 0 || skip == 0) {
			return int64(skip + n), err // the last page tells the total
		}
		if q.RoughTotal {
			err = query.Session(&gorm.Session{NewDB: true}).Raw("SELECT COUNT(*) FROM (?) counted", query.Select("1").Limit(skip+countedAhead+1)).Scan(&total).Error
			return total, err
		}
		return l.Totals.count(query)
	}
	if total, err = l.Totals.count(query); err != nil || int64(skip) >= total {
		return total, err
	}
	take = min(take, int(total)-skip)
	if beyond := int(total) - skip - take; beyond < skip {
		skip, by.descending = beyond, !by.descending // the other end is nearer
	}
	return total, find()
}

// order is columns to sort by. The last is unique, so its reverse is the same list backwards.
type order struct {
	columns    []string
	descending bool
}

func (o order) String() string {
	if o.descending {
		return strings.Join(o.columns, " DESC, ") + " DESC"
	}
	return strings.Join(o.columns, ", ")
}

func (l Listing) order(sort string) (order, error) {
	field, descending := strings.CutPrefix(cmp.Or(sort, l.Default, "-id"), "-")
	column, known := l.Sorts[field]
	switch {
	case field == "id" || column == l.ID:
		return order{[]string{l.ID}, descending}, nil
	case !known:
		return order{}, errUnknownSort.With(field, strings.Join(append(slices.Sorted(maps.Keys(l.Sorts)), "id"), ", ")).At("sort")
	}
	return order{[]string{column, l.ID}, descending}, nil
}
