package vehicle

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"odograph/model"
)

var errSort = model.Invalid("unknown_sort", "cannot sort by %q; use one of: %s", "无法按 %q 排序，可用字段：%s").At("sort")

// The owner's phone is not among these: an order would give masked numbers away.
const sortFields = "id, vin, plate, model, enabled, planExpiresAt, insuranceExpiresAt, lastSeenAt, createdAt, updatedAt"

// order sorts entries by a key, and then by id.
type order struct {
	key        func(*entry) (int64, string) // nil: by id alone
	descending bool
}

func (l *List) order(sort string) (order, error) {
	field, descending := strings.CutPrefix(cmp.Or(sort, "-id"), "-")
	o := order{descending: descending}
	switch field {
	case "id", "createdAt":
	case "vin":
		o.key = func(e *entry) (int64, string) { return 0, e.vin() }
	case "plate":
		o.key = func(e *entry) (int64, string) { return 0, e.plate() }
	case "model":
		o.key = func(e *entry) (int64, string) { return 0, e.model.Value() }
	case "enabled":
		o.key = func(e *entry) (int64, string) { return 0, strconv.FormatBool(e.group.Value().enabled) }
	case "planExpiresAt":
		o.key = func(e *entry) (int64, string) { return int64(e.planEnds), "" }
	case "insuranceExpiresAt":
		o.key = func(e *entry) (int64, string) { return int64(e.insuranceEnds), "" }
	case "lastSeenAt":
		o.key = func(e *entry) (int64, string) { return l.live.Vehicle(int64(e.id)).SeenAt, "" }
	case "updatedAt":
		o.key = func(e *entry) (int64, string) { return e.version, "" }
	default:
		return o, errSort.With(field, sortFields)
	}
	return o, nil
}

type keyed struct {
	number int64
	text   string
	*entry
}

func (o order) compare(a, b keyed) int {
	if o.descending {
		a, b = b, a
	}
	if a.number != b.number {
		return cmp.Compare(a.number, b.number)
	}
	return cmp.Or(strings.Compare(a.text, b.text), cmp.Compare(a.id, b.id))
}

// page returns one page of a selection, and the size of the whole. It sorts only those that can still reach the page.
func (o order) page(s selection, offset, size int) (page []*entry, total int) {
	end := offset + size
	if o.key == nil {
		for e := range s.byID(o.descending) {
			if total++; total > offset && total <= end {
				page = append(page, e)
			} else if total > end && s.wholeGroups() {
				return page, s.inGroups
			}
		}
		return page, total
	}
	best, full := make([]keyed, 0, min(2*end, s.inGroups)), false
	for e := range s.byID(o.descending) {
		total++
		number, text := o.key(e)
		if next := (keyed{number, text, e}); !full || o.compare(next, best[end-1]) < 0 {
			best = append(best, next)
		}
		if len(best) == 2*end {
			slices.SortFunc(best, o.compare)
			best, full = best[:end], true
		}
	}
	slices.SortFunc(best, o.compare)
	for _, k := range best[min(offset, total):min(end, total)] {
		page = append(page, k.entry)
	}
	return page, total
}
