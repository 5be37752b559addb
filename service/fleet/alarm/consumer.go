package alarm

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"gorm.io/gorm/clause"

	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/store"
)

const (
	consumerName = "alarms"
	// A checkpoint is due after this long for each changed page. The gap is what a restart has to replay.
	checkpointGapPerPage = 200 * time.Millisecond
	minCheckpointGap     = 10 * time.Second
	maxCheckpointGap     = time.Minute
	writeRows            = 500
)

var errTurnLost = errors.New("another node has taken over the alarms")

// progress is the one row that says how much of the journal the alarm tables hold.
type progress struct {
	ID         int
	Turn       int64  // only the turn with this number may write
	Through    uint64 // every alarm of the batches up to here is stored
	Checkpoint uint64 // the pages of the memory are as of this batch
	LastChange int64
}

func (progress) TableName() string { return "alarm_progress" }

// Run raises, clears and notifies whenever it is this node's turn, until ctx ends.
//
// Alarms are stored as they happen, and the engine's memory now and then. A new turn loads that
// memory, replays the journal as far as the alarms go without raising any, and takes the open ones
// from the database.
func (s *Service) Run(ctx context.Context) error {
	return s.Journal.Consume(ctx, consumerName, func(ctx context.Context, reader *journal.Reader) error {
		for s.DB.Down() && store.Pause(ctx, time.Second) {
		}
		t := &turn{Service: s, reader: reader, engine: engine{vehicle: s.View.Vehicle}, replaying: true, began: s.Now()}
		if err := t.begin(ctx); err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return s.pace.Run(ctx, reader, t.step) })
		group.Go(func() error { return s.deliver(ctx) })
		return group.Wait()
	})
}

type turn struct {
	*Service
	engine
	reader    *journal.Reader
	stored    progress
	replaying bool
	began     time.Time

	rulesVersion, rightsVersion int64
	rulesChanged                bool    // since the last write
	edited                      []int64 // vehicles, since the last write
	checkpointAt                time.Time
	offline, ending             sweep
}

func (t *turn) begin(ctx context.Context) error {
	err := t.DB.Tx(ctx, func(tx *store.Tx) error {
		if err := tx.Exec("UPDATE alarm_progress SET turn = ?", rand.Int64()).Error; err != nil {
			return err
		}
		return tx.Take(&t.stored).Error
	})
	if err != nil {
		return err
	}
	t.checkpointAt = time.Now()
	return t.load(ctx, t.DB)
}

// step reads the rules after the batches, so it has each rule that was saved before they were acknowledged.
func (t *turn) step(ctx context.Context, batches []*journal.Batch, _ bool) error {
	if err := t.refreshRules(ctx); err != nil {
		return err
	}
	// Departments and fleets come from the view, which reads the same journal.
	for (len(t.byID) > 0 || t.rulesChanged) && !t.View.CatchUp(ctx) && ctx.Err() == nil {
	}
	for _, batch := range batches {
		if err := t.endReplay(ctx, batch.Seq-1); err != nil {
			return err
		}
		if batch.Seq > t.stored.Checkpoint {
			t.takeBatch(batch)
		}
	}
	if err := t.endReplay(ctx, t.reader.Position()); err != nil || t.replaying {
		return err
	}
	if err := t.dismiss(ctx); err != nil {
		return err
	}
	t.releaseUncovered()
	if err := t.checkClock(ctx); err != nil {
		return err
	}
	return t.write(ctx)
}

func (t *turn) refreshRules(ctx context.Context) error {
	version, err := t.poll(ctx, "SELECT version FROM versions WHERE name = 'rules'")
	if err != nil {
		return err
	}
	if version != t.rulesVersion {
		if t.book, err = t.readBook(ctx); err != nil {
			return err
		}
		t.rulesVersion, t.rightsVersion, t.rulesChanged = version, -1, true
	}
	if version := t.RightsVersion(); version != t.rightsVersion {
		changed, err := t.updateReach(ctx, t.book)
		t.rightsVersion, t.rulesChanged = version, t.rulesChanged || changed
		return err
	}
	return nil
}

func (t *turn) takeBatch(batch *journal.Batch) {
	for i := range batch.Entries {
		switch e := &batch.Entries[i]; e.Kind {
		case journal.KindReport:
			t.take(e.Vehicle, e.Report(), batch.Seq)
		case journal.KindVehicleChange:
			var changes model.RegistryChanges
			if e.Decode(&changes) != nil {
				continue
			}
			for _, v := range changes.Vehicles {
				if v.Revision > 1 {
					t.edited = append(t.edited, v.ID)
				}
			}
		default:
		}
	}
}

// endReplay drops what the replay raised, once the batches up to seq cover all that is stored.
func (t *turn) endReplay(ctx context.Context, seq uint64) error {
	if !t.replaying {
		return nil
	}
	t.raised, t.cleared, t.edited = nil, nil, nil
	if seq < t.stored.Through {
		return nil
	}
	for _, marks := range t.marked() {
		for i := range marks {
			if marks[i].Alarm != dismissed {
				marks[i].Alarm = 0
			}
		}
	}
	t.replaying, t.lastChange = false, t.stored.LastChange
	var a Alarm
	return t.DB.EachRow(ctx, "SELECT id, vehicle_id, rule_id, raised_at FROM alarms WHERE cleared_change = 0", nil,
		[]any{&a.ID, &a.VehicleID, &a.RuleID, &a.RaisedAt}, func() error {
			m := t.watch(a.VehicleID).mark(a.RuleID)
			m.Alarm, m.Flipped = a.ID, a.RaisedAt.UnixMilli()
			return nil
		})
}

func (t *turn) releaseUncovered() {
	now := t.Now().UnixMilli()
	for _, id := range t.edited {
		t.release(id, now)
	}
	if t.rulesChanged {
		for id := range t.marked() {
			t.release(id, now)
		}
	}
}

// write stores what has changed, in one transaction with the progress. A change of rules is written
// too, so that no replay applies the new ones to reports that the old ones have judged.
func (t *turn) write(ctx context.Context) error {
	next := t.stored
	next.Through, next.LastChange = max(next.Through, t.reader.Position()), t.lastChange
	gap := min(max(time.Duration(t.changedPages())*checkpointGapPerPage, minCheckpointGap), maxCheckpointGap)
	checkpoint := t.checkpointDue || next.Through > next.Checkpoint && time.Since(t.checkpointAt) >= gap
	if !checkpoint && !t.rulesChanged && len(t.raised)+len(t.cleared)+len(t.edited) == 0 {
		return nil
	}
	if checkpoint {
		next.Checkpoint, t.checkpointAt, t.checkpointDue = next.Through, time.Now(), false
	}
	err := t.DB.Tx(ctx, func(tx *store.Tx) error {
		if update := tx.Model(&next).Where("turn = ?", next.Turn).Updates(&next); update.Error != nil {
			return update.Error
		} else if update.RowsAffected == 0 {
			return errTurnLost
		}
		if err := t.writeAlarms(tx); err != nil || !checkpoint {
			return err
		}
		return t.save(tx)
	})
	if err != nil {
		return err
	}
	t.stored, t.raised, t.cleared, t.edited, t.rulesChanged = next, nil, nil, nil, false
	t.reader.Commit(min(next.Checkpoint, t.reader.Position()))
	return nil
}

func (t *turn) writeAlarms(tx *store.Tx) error {
	for some := range slices.Chunk(t.raised, writeRows) {
		if err := tx.Create(some).Error; err != nil {
			return err
		}
	}
	// These rows all exist: an upsert is the one statement that gives many of them values of their own.
	ends := clause.OnConflict{Columns: []clause.Column{{Name: "id"}}, DoUpdates: clause.AssignmentColumns([]string{"cleared_at", "cleared_by", "cleared_change"})}
	for some := range slices.Chunk(t.cleared, writeRows) {
		if err := tx.Clauses(ends).Create(some).Error; err != nil {
			return err
		}
	}
	// A vehicle takes its alarms along to its new department.
	const dept = "(SELECT v.dept_id FROM vehicles v WHERE v.id = alarms.vehicle_id)"
	for some := range slices.Chunk(t.edited, writeRows) {
		moved := tx.Exec("UPDATE alarms SET dept_id = "+dept+" WHERE vehicle_id IN ? AND dept_id <> "+dept, some)
		err := moved.Error
		if moved.RowsAffected > 0 {
			err = tx.Recount("alarms")
		}
		if err != nil {
			return err
		}
	}
	return t.queueNotices(tx)
}
