package vehicle

import (
	"cmp"
	"context"
	"database/sql"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"unique"

	"odograph/model"
	"odograph/service/store"
)

// directory holds, in about 90 bytes a vehicle, what lists are searched, counted and sorted by.
// No index finds part of a VIN, and a database takes ten times as long to look through them all.
type directory struct {
	db     *store.DB
	mu     sync.Mutex // one reader brings it up to date for all
	latest listing
}

// listing is the directory at one version. It is never changed; the next one shares its untouched pages.
type listing struct {
	version int64
	count   int
	pages   [][]entry // page n holds the ids from n*pageSize, in order
	sizes   map[unique.Handle[group]]int
}

const pageSize = 1024

type entry struct {
	id, revision            uint32
	planEnds, insuranceEnds int32 // hours since 1970; 0: none
	version                 int64
	text                    string // the VIN and the bare plate, a line each
	group                   unique.Handle[group]
	model                   unique.Handle[string]
}

// group is what many vehicles share, so that lists can count groups instead of vehicles.
type group struct {
	dept, fleet int64
	enabled     bool
}

func (e *entry) vin() string   { return e.text[:strings.IndexByte(e.text, '\n')] }
func (e *entry) plate() string { return e.text[strings.IndexByte(e.text, '\n')+1:] }

var plateSeparators = strings.NewReplacer(" ", "", "-", "", ".", "", "·", "", "•", "")

// barePlate is a plate as it is searched and sorted.
func barePlate(plate string) string { return plateSeparators.Replace(strings.ToUpper(plate)) }

// all yields the entries by ascending id.
func (l listing) all() iter.Seq[*entry] { return l.byID(false) }

func (l listing) byID(descending bool) iter.Seq[*entry] {
	nth := func(i, count int) int {
		if descending {
			return count - 1 - i
		}
		return i
	}
	return func(yield func(*entry) bool) {
		for p := range l.pages {
			page := l.pages[nth(p, len(l.pages))]
			for i := range page {
				if !yield(&page[nth(i, len(page))]) {
					return
				}
			}
		}
	}
}

// groups yields each group that has vehicles, with their number.
func (l listing) groups() iter.Seq2[group, int] {
	return func(yield func(group, int) bool) {
		for g, size := range l.sizes {
			if !yield(g.Value(), size) {
				return
			}
		}
	}
}

// size counts the vehicles of some groups.
func (l listing) size(takes func(group) bool) (total int) {
	for g, size := range l.groups() {
		if takes(g) {
			total += size
		}
	}
	return total
}

func readVersion(ctx context.Context, db *store.DB) (version int64, err error) {
	if db.Down() {
		return 0, model.ErrDatabaseDown
	}
	err = db.SQL.QueryRowContext(ctx, store.ReadRegistryVersion).Scan(&version)
	return version, err
}

// current returns a listing with all that was committed before the call, on any node.
// With an error, it returns the last listing that it had.
func (d *directory) current(ctx context.Context) (listing, error) {
	version, err := readVersion(ctx, d.db)
	d.mu.Lock()
	defer d.mu.Unlock()
	if err != nil || version <= d.latest.version {
		return d.latest, err
	}
	next := nextListing{listing: d.latest, copied: map[uint32]bool{}}
	next.pages, next.sizes = slices.Clone(next.pages), make(map[unique.Handle[group]]int, len(next.sizes))
	maps.Copy(next.sizes, d.latest.sizes)
	// Rows newer than the version may come too. They come again next time, which does no harm.
	if err := next.readChanged(ctx, d.db); err != nil {
		return d.latest, err
	}
	if err := next.readDeleted(ctx, d.db); err != nil {
		return d.latest, err
	}
	next.version = version
	d.latest = next.listing
	return d.latest, nil
}

// nextListing is a listing while it is being brought up to date.
type nextListing struct {
	listing
	copied map[uint32]bool // the pages that are its own
}

func (n *nextListing) readChanged(ctx context.Context, db *store.DB) error {
	query := db.Query(ctx).Table("vehicles").Select("id, dept_id, fleet_id, version, revision, vin, plate, model, plan_expires_at, insurance_expires_at, enabled")
	rows, err := store.Filter(query, "version > ?", n.version).Rows()
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	var e entry
	var g group
	var vin, plate, name string
	var plan, insurance sql.NullTime
	for rows.Next() {
		if err := rows.Scan(&e.id, &g.dept, &g.fleet, &e.version, &e.revision, &vin, &plate, &name, &plan, &insurance, &g.enabled); err != nil {
			return err
		}
		e.text, e.group, e.model = vin+"\n"+barePlate(plate), unique.Make(g), unique.Make(name)
		e.planEnds, e.insuranceEnds = hours(plan), hours(insurance)
		if page, at, found := n.place(e.id); found {
			n.tally((*page)[at], -1)
			(*page)[at] = e
		} else {
			*page = slices.Insert(*page, at, e)
		}
		n.tally(e, 1)
	}
	return rows.Err()
}

func (n *nextListing) tally(e entry, change int) {
	n.count += change
	if n.sizes[e.group] += change; n.sizes[e.group] == 0 {
		delete(n.sizes, e.group)
	}
}

func hours(t sql.NullTime) int32 {
	if !t.Valid {
		return 0
	}
	return int32(t.Time.Unix() / 3600)
}

func (n *nextListing) readDeleted(ctx context.Context, db *store.DB) error {
	var ids []uint32
	err := db.Query(ctx).Table("deleted_vehicles").Where("version > ?", n.version).Pluck("id", &ids).Error
	for _, id := range ids {
		if page, at, found := n.place(id); found {
			n.tally((*page)[at], -1)
			*page = slices.Delete(*page, at, at+1)
		}
	}
	return err
}

// place returns the page for an id, ready to be changed, and where in it the id is or belongs.
func (n *nextListing) place(id uint32) (page *[]entry, at int, found bool) {
	number := id / pageSize
	for len(n.pages) <= int(number) {
		n.pages = append(n.pages, nil)
	}
	page = &n.pages[number]
	if !n.copied[number] {
		*page, n.copied[number] = append(make([]entry, 0, pageSize), *page...), true
	}
	at, found = searchPage(*page, id)
	return page, at, found
}

func searchPage(page []entry, id uint32) (at int, found bool) {
	return slices.BinarySearchFunc(page, id, func(e entry, id uint32) int { return cmp.Compare(e.id, id) })
}
