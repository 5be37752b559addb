package trip

import (
	"context"
	"time"

	"odograph/service/fleet/history"
	"odograph/service/fleet/journal"
	"odograph/service/store"
)

const (
	repairShare       = 5 // summing again takes at most this part of the time
	maxRepairTime     = 10 * time.Second
	awaitedRepairTime = time.Second
	repairsAtOnce     = 100
	historyWait       = 2 * time.Second
)

// repair sums marked days again, for about as long as the budget. Call it when all is saved.
func (t *turn) repair(ctx context.Context, budget time.Duration) error {
	if !t.repairsDue || !t.awaitHistory(ctx) {
		return nil
	}
	for end := time.Now().Add(budget); ; {
		var days []vehicleDay
		if err := t.DB.Query(ctx).Table("distance_repairs").Order("vehicle_id, day").Limit(repairsAtOnce).Find(&days).Error; err != nil {
			return err
		}
		if t.repairsDue = len(days) > 0; !t.repairsDue {
			return nil
		}
		for _, d := range days {
			if err := t.repairDay(ctx, d); err != nil || time.Now().After(end) {
				return err
			}
		}
	}
}

// awaitHistory tells whether history holds every report that this consumer has seen.
func (t *turn) awaitHistory(ctx context.Context) bool {
	for end := time.Now().Add(historyWait); t.Journal.Cursor(journal.History) < t.reader.Position(); {
		if time.Now().After(end) || !store.Pause(ctx, 20*time.Millisecond) {
			return false
		}
	}
	return true
}

func (t *turn) repairDay(ctx context.Context, d vehicleDay) error {
	// A day that retention has cut into keeps its sums: history could only make them worse.
	whole := t.Retention == 0 || d.Day*dayMillis >= t.Now().Add(-t.Retention).UnixMilli()
	if v := t.tallies.Find(d.VehicleID); v != nil && v.id != 0 && !v.deleted && whole {
		if err := t.sumAgain(ctx, v, d.Day); err != nil {
			return err
		}
	}
	return t.DB.Tx(ctx, func(tx *store.Tx) error {
		return tx.Exec("DELETE FROM distance_repairs WHERE vehicle_id = ? AND day = ?", d.VehicleID, d.Day).Error
	})
}

func (t *turn) sumAgain(ctx context.Context, v *running, day int64) error {
	start, err := t.progressBy(ctx, v.id, day-1)
	if err != nil {
		return err
	}
	was, err := t.progressBy(ctx, v.id, day)
	if err != nil {
		return err
	}
	again := tally{progress: start}
	for row, err := range history.Walk(ctx, t.History, v.id, day*dayMillis, (day+1)*dayMillis-1) {
		if err != nil {
			return err
		}
		if compare(row.Place(), v.Last) > 0 {
			break // history is ahead of this consumer
		}
		if _, _, placed := row.Fields.Position(); placed {
			again.take(row.Report, row.Place())
		}
	}
	if again.day() != day {
		return nil
	}
	var next []vehicleDay
	if day == v.day() {
		v.tally = again
	} else if again.Follower != was.Follower {
		// The next day now starts from another position.
		err := t.DB.Query(ctx).Table("distance_days").Select("vehicle_id, day").Where("vehicle_id = ? AND day > ?", v.id, day).Order("day").Limit(1).Find(&next).Error
		if err != nil {
			return err
		}
	}
	return t.DB.InsertBulk(ctx, dayRows(nil).add(v.id, &again, max(t.reader.Position(), v.through)).bulk(), repairBulk(next...))
}

// progressBy returns how far a vehicle had been followed at the end of a day.
func (t *turn) progressBy(ctx context.Context, vehicle, day int64) (p progress, err error) {
	var data []byte
	err = t.DB.EachRow(ctx, "SELECT follower FROM distance_days WHERE vehicle_id = ? AND day <= ? ORDER BY day DESC LIMIT 1",
		[]any{vehicle, day}, []any{&data}, func() error { return p.decode(data) })
	return p, err
}
