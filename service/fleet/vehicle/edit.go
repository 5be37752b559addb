package vehicle

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

const (
	// writerWait is how long a change waits for those before it, such as a large import.
	writerWait = 40 * time.Second
	// MaxBatch is the most vehicles of one batch action, and of one message in the journal.
	MaxBatch = 1000
)

var errWriterBusy = model.Unavailable("registry_busy",
	"an import or another large change to vehicles is under way; try again when it is done", "正在导入或批量修改车辆，请稍后重试")

// edit is a transaction on the registry. No other runs beside it, so what it reads stays true.
// Every write goes through its methods, which also see to the caches and the journal.
type edit struct {
	db      *store.DB
	tx      *store.Tx
	version int64
	now     time.Time
	lastID  int64 // of vehicles; 0 until it is needed

	pending  model.RegistryChanges // not yet published
	sweeping bool                  // pending is not all that changed
}

// update is a vehicle before and after a change. Before is nil for a new one.
type update struct {
	before *model.Vehicle
	after  model.Vehicle
}

func (s *Service) write(ctx context.Context, work func(*edit) error) error {
	select {
	case s.writer <- struct{}{}:
		defer func() { <-s.writer }()
	case <-time.After(writerWait):
		return errWriterBusy.After(10 * time.Second)
	case <-ctx.Done():
		return ctx.Err()
	}
	e := &edit{db: s.db}
	err := s.db.Tx(ctx, func(tx *store.Tx) error {
		if err := e.begin(tx, s.bloom.Version()); err != nil {
			return err
		}
		e.now = s.now().UTC().Truncate(time.Millisecond)
		if err := work(e); err != nil {
			return err
		}
		return e.publish()
	})
	if err != nil {
		return err
	}
	if s.Observe(e.pending); e.sweeping {
		s.observeAll(e.version)
	}
	_ = s.bloom.Announce(context.WithoutCancel(ctx), e.version) // if Redis is down, Run does it later
	return nil
}

// begin locks the version row and raises it, past any version that a restored database has forgotten.
func (e *edit) begin(tx *store.Tx, seen int64) error {
	e.tx = tx
	err := tx.Exec("UPDATE versions SET version = 1 + CASE WHEN version < ? THEN ? ELSE version END WHERE name = 'registry'", seen, seen).Error
	if err == nil {
		err = tx.Raw(store.ReadRegistryVersion).Scan(&e.version).Error
	}
	e.pending.Version = e.version
	return err
}

func (e *edit) publish() error {
	if len(e.pending.Vehicles)+len(e.pending.Fleets) == 0 {
		return nil
	}
	payload, err := json.Marshal(e.pending)
	if err != nil {
		return err
	}
	return e.tx.Publish(model.TopicRegistry, payload)
}

// makeRoom publishes what is pending if one more change would not fit the message.
func (e *edit) makeRoom() error {
	if len(e.pending.Vehicles)+len(e.pending.Fleets) < MaxBatch {
		return nil
	}
	err := e.publish()
	e.pending, e.sweeping = model.RegistryChanges{Version: e.version}, true
	return err
}

func (e *edit) noteVehicle(change model.VehicleChange) error {
	err := e.makeRoom()
	e.pending.Vehicles = append(e.pending.Vehicles, change)
	e.tx.Forget(cache.ProfileKey(change.VIN))
	if change.Revision > 1 { // details are read only once the profile was found
		e.tx.Forget(cache.DetailsKey(change.VIN))
	}
	return err
}

func (e *edit) noteFleet(change model.FleetChange) error {
	err := e.makeRoom()
	e.pending.Fleets = append(e.pending.Fleets, change)
	e.tx.Forget(cache.FleetKey(change.ID))
	return err
}

var vehicleColumns = []string{
	"id", "vin", "dept_id", "fleet_id", "enabled", "plate", "model", "owner_name", "owner_phone", "device_sn", "iccid",
	"plan", "plan_expires_at", "insurance_expires_at", "labels", "secret_hash", "revision", "secret_revision", "created_at", "updated_at", "version",
}

// save writes vehicles, and completes each after with its id, revision and times.
func (e *edit) save(updates []update) error {
	if len(updates) == 0 {
		return nil
	}
	rows := store.Bulk{Table: "vehicles", Columns: vehicleColumns, ReplaceBy: "version"}
	for i := range updates {
		if err := e.stamp(&updates[i]); err != nil {
			return err
		}
		v := &updates[i].after
		labels, _ := json.Marshal(v.Labels) // texts always encode
		rows.Values = append(rows.Values, v.ID, v.VIN, v.DeptID, v.FleetID, v.Enabled, v.Plate, v.Model, v.OwnerName, v.OwnerPhone, v.DeviceSN, v.ICCID,
			v.Plan, v.PlanExpiresAt, v.InsuranceExpiresAt, string(labels), v.SecretHash, v.Revision, v.SecretRevision, v.CreatedAt, v.UpdatedAt, v.Version)
		if err := e.noteVehicle(v.Change()); err != nil {
			return err
		}
	}
	if err := e.db.InsertBulkIn(e.tx.Statement.Context, e.tx, rows); err != nil {
		return err
	}
	return e.saveLabels(updates)
}

func (e *edit) stamp(u *update) error {
	v := &u.after
	v.Revision, v.Version, v.UpdatedAt = v.Revision+1, e.version, e.now
	if u.before == nil || u.before.SecretHash != v.SecretHash {
		v.SecretRevision = v.Revision
	}
	if u.before != nil {
		return nil
	}
	if e.lastID == 0 {
		const highest = "SELECT COALESCE(MAX(id), 0) FROM (SELECT MAX(id) AS id FROM vehicles UNION ALL SELECT MAX(id) FROM deleted_vehicles) ids"
		if err := e.tx.Raw(highest).Scan(&e.lastID).Error; err != nil {
			return err
		}
	}
	e.lastID++
	v.ID, v.CreatedAt = e.lastID, e.now
	return nil
}

func (e *edit) saveLabels(updates []update) error {
	var replaced []int64
	rows := store.Bulk{Table: "vehicle_labels", Columns: []string{"vehicle_id", "name", "value"}}
	for _, u := range updates {
		if u.before != nil {
			if maps.Equal(u.before.Labels, u.after.Labels) {
				continue
			}
			replaced = append(replaced, u.after.ID)
		}
		for name, value := range u.after.Labels {
			rows.Values = append(rows.Values, u.after.ID, name, value)
		}
	}
	if err := e.deleteLabels(replaced); err != nil {
		return err
	}
	return e.db.InsertBulkIn(e.tx.Statement.Context, e.tx, rows)
}

func (e *edit) deleteLabels(ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	return e.tx.Exec("DELETE FROM vehicle_labels WHERE vehicle_id IN ?", ids).Error
}

// remove deletes vehicles. Their ids stay behind, to tell each node's directory and never to be used again.
func (e *edit) remove(vehicles []model.Vehicle) error {
	var ids []int64
	for _, v := range vehicles {
		change := v.Change()
		change.Revision, change.Deleted = change.Revision+1, true
		if err := e.noteVehicle(change); err != nil {
			return err
		}
		ids = append(ids, v.ID)
	}
	if err := e.tx.Exec("INSERT INTO deleted_vehicles (id, version) SELECT id, ? FROM vehicles WHERE id IN ?", e.version, ids).Error; err != nil {
		return err
	}
	if err := e.deleteLabels(ids); err != nil {
		return err
	}
	return e.tx.Exec("DELETE FROM vehicles WHERE id IN ?", ids).Error
}

// saveFleet writes a fleet, new or changed.
func (e *edit) saveFleet(fleet *model.Fleet) (err error) {
	if fleet.Revision++; fleet.ID == 0 {
		err = e.tx.Create(fleet).Error
	} else {
		err = e.tx.Rewrite(fleet)
	}
	if err != nil {
		return store.Unique(err, errFleetTaken.With(fleet.Name).At("name"))
	}
	return e.noteFleet(fleet.Change())
}
