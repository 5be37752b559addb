package trip

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"odograph/model"
	"odograph/service/fleet/history"
	"odograph/service/fleet/journal"
)

const (
	consumerName = "distance"
	// A round of saving is due after this long for each changed vehicle.
	saveGapPerVehicle = 2 * time.Millisecond
	minSaveGap        = 2 * time.Second
	maxSaveGap        = 2 * time.Minute
	saveRows          = 2000
	maxHeldDays       = 100_000
)

// Run keeps the daily sums whenever it is this node's turn, until ctx ends.
//
// A fix that comes in order is added at once. A late one only marks its day, which is then summed
// again from history.
func (s *Service) Run(ctx context.Context) error {
	return s.Journal.Consume(ctx, consumerName, func(ctx context.Context, reader *journal.Reader) error {
		t := &turn{
			Service: s, reader: reader, repairsDue: true,
			ended: map[int64]dayRows{}, late: map[vehicleDay]struct{}{},
		}
		if err := t.load(ctx); err != nil {
			return err
		}
		return s.pace.Run(ctx, reader, t.step)
	})
}

type turn struct {
	*Service
	reader  *journal.Reader
	tallies model.ByVehicle[running]

	unsaved    []*running
	ended      map[int64]dayRows // by vehicle, the days that it has left
	late       map[vehicleDay]struct{}
	deleted    []int64 // vehicles whose rows are yet to go
	savedAt    time.Time
	repairsDue bool
}

type running struct {
	tally
	id               int64
	through          uint64 // the batches up to here were summed in an earlier turn
	changed, deleted bool
}

func (t *turn) load(ctx context.Context) error {
	const latest = `SELECT d.vehicle_id, d.quarters, d.follower, d.through FROM vehicles v JOIN distance_days d
		ON d.vehicle_id = v.id AND d.day = (SELECT day FROM distance_days WHERE vehicle_id = v.id ORDER BY day DESC LIMIT 1)`
	var row running
	var sums, follower sql.RawBytes
	return t.DB.EachRow(ctx, latest, nil, []any{&row.id, &sums, &follower, &row.through}, func() error {
		v := t.tallies.At(row.id)
		v.id, v.through, v.quarters = row.id, row.through, quarters(slices.Clone(sums))
		return v.decode(follower)
	})
}

func (t *turn) step(ctx context.Context, batches []*journal.Batch, awaited bool) error {
	for _, batch := range batches {
		for i := range batch.Entries {
			switch e := &batch.Entries[i]; e.Kind {
			case journal.KindReport:
				t.take(e.Vehicle, e.Report(), batch.Seq)
			case journal.KindVehicleChange:
				t.noteDeleted(e)
			default:
			}
		}
	}
	gap := min(max(time.Duration(len(t.unsaved))*saveGapPerVehicle, minSaveGap), maxSaveGap)
	hurried := awaited && len(t.unsaved) <= saveRows // a request does not get to hasten the round of a large fleet
	if !hurried && time.Since(t.savedAt) < gap && len(t.late)+len(t.ended) < maxHeldDays {
		return nil
	}
	if err := t.save(ctx); err != nil {
		return err
	}
	budget := min(time.Since(t.savedAt)/repairShare, maxRepairTime)
	if awaited {
		budget = max(budget, awaitedRepairTime)
	}
	err := t.repair(ctx, budget)
	t.savedAt = time.Now()
	return err
}

func (t *turn) take(id int64, r model.Report, seq uint64) {
	if first, _ := r.Fields.Next(); first == nil || first.Tag() != model.TagLat {
		return
	}
	v := t.tallies.At(id)
	v.id = id
	place := history.Place{TS: r.TS, Hash: int64(r.Fields.Hash())}
	switch order := compare(place, v.Last); {
	case seq <= v.through || order == 0 || v.deleted:
	case order < 0:
		t.late[vehicleDay{id, r.TS / dayMillis}] = struct{}{}
	default:
		if v.changed && r.TS/dayMillis != v.day() {
			t.ended[id] = t.ended[id].add(id, &v.tally, seq)
		}
		if v.take(r, place); !v.changed {
			v.changed, t.unsaved = true, append(t.unsaved, v)
		}
	}
}

func (t *turn) noteDeleted(e *journal.Entry) {
	for _, id := range e.DeletedVehicles() {
		t.tallies.At(id).deleted, t.deleted = true, append(t.deleted, id)
	}
}

func compare(a, b history.Place) int {
	return cmp.Or(cmp.Compare(a.TS, b.TS), cmp.Compare(a.Hash, b.Hash))
}

// save writes the marks first, and all of a vehicle's rows together: the next turn skips the batches that its latest row holds.
func (t *turn) save(ctx context.Context) error {
	position := t.reader.Position()
	for days := range slices.Chunk(slices.Collect(maps.Keys(t.late)), saveRows) {
		if err := t.DB.InsertBulk(ctx, repairBulk(days...)); err != nil {
			return err
		}
		t.repairsDue = true
	}
	if err := t.saveDays(ctx, position); err != nil {
		return err
	}
	for ids := range slices.Chunk(t.deleted, readVehicles) {
		if _, err := t.DB.DeleteInSteps(ctx, "distance_days", "day, vehicle_id", "vehicle_id IN ?", ids); err != nil {
			return err
		}
	}
	t.unsaved, t.deleted = t.unsaved[:0], nil
	clear(t.ended)
	clear(t.late)
	t.reader.Commit(position)
	return nil
}

func (t *turn) saveDays(ctx context.Context, position uint64) error {
	slices.SortFunc(t.unsaved, func(a, b *running) int { return cmp.Compare(a.id, b.id) })
	for some := range slices.Chunk(t.unsaved, saveRows) {
		var rows dayRows
		for _, v := range some {
			rows, v.changed = append(rows, t.ended[v.id]...).add(v.id, &v.tally, position), false
		}
		if err := t.DB.InsertBulk(ctx, rows.bulk()); err != nil {
			return err
		}
	}
	return nil
}
