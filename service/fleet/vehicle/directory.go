package vehicle

import (
	"cmp"
	"context"
	"database/sql"
	"iter"
	"slices"
	"strings"
	"sync"
	"unique"

	"odograph/model"
	"odograph/service/store"
)

// directory holds, in about 100 bytes a vehicle, what lists are searched, counted and sorted by.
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
}

const pageSize = 1024

type entry struct {
	id, dept, fleet int64
	version         int64
	// text is the VIN, the plate, and the plate without separators, in upper case and a line each.
	text                    string
	model                   unique.Handle[string]
	planEnds, insuranceEnds int32 // hours since 1970; 0: none
	revision                int32
	vinLength               uint8
	enabled                 bool
}

func (e *entry) vin() string   { return e.text[:e.vinLength] }
func (e *entry) plate() string { return e.text[e.vinLength:] }

var plateSeparators = strings.NewReplacer(" ", "", "-", "", ".", "", "·", "", "•", "")

func searchText(vin, plate string) string {
	plate = strings.ToUpper(plate)
	if bare := plateSeparators.Replace(plate); bare != plate {
		plate += "\n" + bare
	}
	return vin + "\n" + plate
}

// all yields the entries by ascending id.
func (l listing) all() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for _, page := range l.pages {
			for i := range page {
				if !yield(&page[i]) {
					return
				}
			}
		}
	}
}

func readVersion(ctx context.Context, db *store.DB) (version int64, err error) {
	if db.Down() {
		return 0, model.ErrDatabaseDown
	}
	return version, db.SQL.QueryRowContext(ctx, selectVersion).Scan(&version)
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
	next := nextListing{listing: d.latest, copied: map[int64]bool{}}
	next.pages = slices.Clone(next.pages)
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
	copied map[int64]bool // the pages that are its own
}

func (n *nextListing) readChanged(ctx context.Context, db *store.DB) error {
	query := db.Query(ctx).Table("vehicles").Select("id, dept_id, fleet_id, version, revision, vin, plate, model, plan_expires_at, insurance_expires_at, enabled")
	rows, err := store.Filter(query, "version > ?", n.version).Rows()
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	var e entry
	var vin, plate, name string
	var plan, insurance sql.NullTime
	for rows.Next() {
		if err := rows.Scan(&e.id, &e.dept, &e.fleet, &e.version, &e.revision, &vin, &plate, &name, &plan, &insurance, &e.enabled); err != nil {
			return err
		}
		e.text, e.vinLength, e.model = searchText(vin, plate), uint8(len(vin)), unique.Make(name)
		e.planEnds, e.insuranceEnds = hours(plan), hours(insurance)
		if page, at, found := n.place(e.id); found {
			(*page)[at] = e
		} else {
			*page, n.count = slices.Insert(*page, at, e), n.count+1
		}
	}
	return rows.Err()
}

func hours(t sql.NullTime) int32 {
	if !t.Valid {
		return 0
	}
	return int32(t.Time.Unix() / 3600)
}

func (n *nextListing) readDeleted(ctx context.Context, db *store.DB) error {
	var ids []int64
	err := db.Query(ctx).Table("deleted_vehicles").Where("version > ?", n.version).Pluck("id", &ids).Error
	for _, id := range ids {
		if page, at, found := n.place(id); found {
			*page, n.count = slices.Delete(*page, at, at+1), n.count-1
		}
	}
	return err
}

// place returns the page for an id, ready to be changed, and where in it the id is or belongs.
func (n *nextListing) place(id int64) (page *[]entry, at int, found bool) {
	number := id / pageSize
	for int64(len(n.pages)) <= number {
		n.pages = append(n.pages, nil)
	}
	page = &n.pages[number]
	if !n.copied[number] {
		*page, n.copied[number] = append(make([]entry, 0, pageSize), *page...), true
	}
	at, found = searchPage(*page, id)
	return page, at, found
}

func searchPage(page []entry, id int64) (at int, found bool) {
	return slices.BinarySearchFunc(page, id, func(e entry, id int64) int { return cmp.Compare(e.id, id) })
}
