package event

import (
	"context"
	"maps"
	"slices"
	"time"

	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/fleet/lastknown"
	"odograph/service/store"
)

const (
	consumerName     = "events"
	connectionsTable = "connection_events"
	setAsideTable    = "set_aside_reports"

	gather    = 100 * time.Millisecond // between two writes, so that events share a transaction
	writeRows = 2000

	// With more set-aside reports than flood in one run, as from a faulty firmware on a whole fleet,
	// each vehicle stores one an hour. The live view still counts them all.
	flood      = 500
	floodPause = time.Hour
)

// Consume stores the journal's events whenever it is this node's turn, until ctx ends.
func Consume(ctx context.Context, j *journal.Journal, db *store.DB) error {
	r := &recorder{
		db: db, lastSetAside: map[int64]int64{},
		connections: bound{table: connectionsTable, keep: 100, added: map[int64]int{}},
		setAside:    bound{table: setAsideTable, keep: 20, added: map[int64]int{}},
	}
	return j.Consume(ctx, consumerName, journal.Each(func(ctx context.Context, batches []*journal.Batch) error {
		caughtUp := batches[len(batches)-1].Seq >= j.Last()
		err := r.record(ctx, batches)
		if err == nil && caughtUp {
			store.Pause(ctx, gather)
		}
		return err
	}))
}

type recorder struct {
	db                    *store.DB
	connections, setAside bound
	lastSetAside          map[int64]int64 // by vehicle, when the last stored one arrived
}

type placed struct {
	*journal.Entry
	seq   int64
	index int
}

func (r *recorder) record(ctx context.Context, batches []*journal.Batch) error {
	var connections, setAside []placed
	for _, batch := range batches {
		for i := range batch.Entries {
			switch e := &batch.Entries[i]; e.Kind {
			case journal.KindConnected, journal.KindDisconnected, journal.KindRefused, journal.KindNodeGone:
				connections = append(connections, placed{e, int64(batch.Seq), i})
			case journal.KindSetAside:
				setAside = append(setAside, placed{e, int64(batch.Seq), i})
			default:
			}
		}
	}
	if err := r.write(ctx, &r.connections, r.connections.newest(connections), connectionColumns, connectionValues); err != nil {
		return err
	}
	setAside = r.sample(r.setAside.newest(setAside))
	if err := r.write(ctx, &r.setAside, setAside, setAsideColumns, setAsideValues); err != nil {
		return err
	}
	for _, e := range setAside {
		r.lastSetAside[e.Vehicle] = e.At
	}
	return nil
}

func (r *recorder) sample(setAside []placed) []placed {
	if len(setAside) <= flood {
		return setAside
	}
	taken := map[int64]bool{}
	return slices.DeleteFunc(setAside, func(e placed) bool {
		skip := taken[e.Vehicle] || e.At-r.lastSetAside[e.Vehicle] < floodPause.Milliseconds()
		taken[e.Vehicle] = true
		return skip
	})
}

var kindNames = map[journal.Kind]string{
	journal.KindConnected: "connected", journal.KindDisconnected: "disconnected", journal.KindRefused: "refused", journal.KindNodeGone: "disconnected",
}

var (
	connectionColumns = []string{"vin", "kind", "reason", "node", "address", "client_id", "gateway"}
	setAsideColumns   = []string{"reason", "fields", "payload"}
)

func connectionValues(e placed) ([]any, error) {
	var c journal.Connection
	err := e.Decode(&c)
	if e.Kind == journal.KindNodeGone {
		c.Reason = lastknown.ReasonNodeLost
	}
	return []any{
		model.Clip(string(e.VIN), 64), kindNames[e.Kind], model.Clip(c.Reason, 64),
		model.Clip(c.Node, 255), model.Clip(c.Address, 64), model.Clip(c.ClientID, 255), c.Gateway,
	}, err
}

func setAsideValues(e placed) ([]any, error) {
	var s journal.SetAside
	err := e.Decode(&s)
	return []any{s.Reason, model.Clip(s.Fields, 1024), s.Payload}, err
}

// write stores the entries, with the columns that both tables have and those that decode gives.
func (r *recorder) write(ctx context.Context, b *bound, entries []placed, columns []string, decode func(placed) ([]any, error)) error {
	rows := store.Bulk{Table: b.table, Columns: append([]string{"seq", "entry", "vehicle_id", "at"}, columns...)}
	for some := range slices.Chunk(entries, writeRows) {
		rows.Values = rows.Values[:0]
		for _, e := range some {
			if values, err := decode(e); err == nil { // no later try could read it
				rows.Values = append(append(rows.Values, e.seq, e.index, e.Vehicle, time.UnixMilli(e.At).UTC()), values...)
			}
		}
		err := r.db.Tx(ctx, func(tx *store.Tx) error {
			if err := r.db.InsertBulkIn(ctx, tx, rows); err != nil {
				return err
			}
			return b.trim(tx, some)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// bound holds a table to the newest rows of each vehicle. It trims a vehicle after every keep/4 rows,
// so that most inserts cost no read, and the vehicle never has over a quarter more than keep.
type bound struct {
	table string
	keep  int
	added map[int64]int // by vehicle, since its last trim
}

// unowned is how many times more is kept of what belongs to no vehicle.
const unowned = 20

func (b *bound) limit(vehicle int64) int {
	if vehicle == 0 {
		return unowned * b.keep
	}
	return b.keep
}

// newest drops the entries that would be trimmed as soon as they were stored.
func (b *bound) newest(entries []placed) []placed {
	left := map[int64]int{}
	for _, e := range entries {
		left[e.Vehicle]++
	}
	return slices.DeleteFunc(entries, func(e placed) bool {
		left[e.Vehicle]--
		return left[e.Vehicle] >= b.limit(e.Vehicle)
	})
}

func (b *bound) trim(tx *store.Tx, stored []placed) error {
	due := map[int64]bool{}
	for _, e := range stored {
		if b.added[e.Vehicle]++; b.added[e.Vehicle] > b.limit(e.Vehicle)/4 {
			due[e.Vehicle], b.added[e.Vehicle] = true, 0
		}
	}
	for vehicles := range slices.Chunk(slices.Sorted(maps.Keys(due)), 100) {
		var excess []int64
		err := tx.Raw(`SELECT id FROM (SELECT id, vehicle_id, ROW_NUMBER() OVER (PARTITION BY vehicle_id ORDER BY id DESC) AS age
			FROM `+b.table+` WHERE vehicle_id IN ?) ranked WHERE age > CASE vehicle_id WHEN 0 THEN ? ELSE ? END LIMIT 30000`,
			vehicles, b.limit(0), b.keep).Scan(&excess).Error
		if err == nil && len(excess) > 0 {
			err = tx.Exec("DELETE FROM "+b.table+" WHERE id IN ?", excess).Error
		}
		if err != nil {
			return err
		}
	}
	return nil
}
