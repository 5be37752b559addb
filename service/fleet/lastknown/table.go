package lastknown

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"unique"

	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/store"
)

// Record is a vehicle's last known row.
type Record struct {
	Presence
	Seq   uint64 // of the last batch that held a report of this vehicle
	State State
}

// Table keeps the last known rows.
type Table struct{ db *store.DB }

// NewTable returns the table in db.
func NewTable(db *store.DB) *Table { return &Table{db: db} }

const selectRecords = `SELECT v.id, v.vin, v.plate, v.revision, v.dept_id, v.fleet_id, v.enabled,
	COALESCE(k.report_seq, 0), COALESCE(k.seen_at, 0), COALESCE(k.connection_id, 0), COALESCE(k.gateway, FALSE),
	k.node, k.ended, k.set_aside, k.state
	FROM vehicles v LEFT JOIN last_known k ON k.vehicle_id = v.id`

// Load calls visit for every registered vehicle, with an empty record if it has no row.
// The record's State is valid only during the call.
func (t *Table) Load(ctx context.Context, visit func(model.VehicleChange, Record)) error {
	return t.read(ctx, visit, selectRecords)
}

// LoadSome is Load for the vehicles with these ids.
func (t *Table) LoadSome(ctx context.Context, ids []int64, visit func(model.VehicleChange, Record)) error {
	return t.read(ctx, visit, selectRecords+" WHERE v.id IN ?", ids)
}

func (t *Table) read(ctx context.Context, visit func(model.VehicleChange, Record), query string, args ...any) error {
	var (
		v                            model.VehicleChange
		r                            Record
		seq, connection              int64
		gateway                      bool
		node, ended, setAside, state sql.RawBytes
	)
	into := []any{&v.ID, &v.VIN, &v.Plate, &v.Revision, &v.DeptID, &v.FleetID, &v.Enabled, &seq, &r.SeenAt, &connection, &gateway, &node, &ended, &setAside, &state}
	return t.db.EachRow(ctx, query, args, into, func() error {
		r.Seq, r.Connection, r.State, r.setAside = uint64(seq), journal.ConnectionID(connection), State(state), nil
		r.last = unique.Make(lastConnection{node: string(node), ended: string(ended), gateway: gateway})
		if len(setAside) > 0 {
			if err := json.Unmarshal(setAside, &r.setAside); err != nil {
				return fmt.Errorf("the last known row of %s: %w", v.VIN, err)
			}
		}
		visit(v, r)
		return nil
	})
}

// Rows are copies of records, on their way to the table.
type Rows []any

// columns has through last, because MySQL assigns from left to right and the others test it.
var columns = []string{"vehicle_id", "report_seq", "seen_at", "connection_id", "gateway", "node", "ended", "set_aside", "state", "through"}

// Add copies a record that holds everything up to the journal's sequence through.
func (rows Rows) Add(vehicle int64, r *Record, through uint64) Rows {
	last := r.newest()
	setAside := []byte{}
	if r.setAside != nil {
		setAside, _ = json.Marshal(r.setAside) // numbers and a text cannot fail
	}
	return append(rows, vehicle, int64(r.Seq), r.SeenAt, int64(r.Connection), last.gateway, last.node, last.ended, string(setAside),
		slices.Concat([]byte(r.State)), int64(through))
}

// Save writes the rows. It leaves alone a row that holds more of the journal, so a consumer that
// has lost its turn without knowing it cannot undo its successor's work.
func (t *Table) Save(ctx context.Context, rows Rows) error {
	return t.db.InsertBulk(ctx, store.Bulk{Table: "last_known", Columns: columns, Values: rows, ReplaceBy: "through"})
}

// DropDeleted removes the rows of vehicles that no longer exist.
func (t *Table) DropDeleted(ctx context.Context) (int64, error) {
	return t.db.DeleteInSteps(ctx, "last_known", "vehicle_id", "vehicle_id IN (SELECT id FROM deleted_vehicles)")
}
