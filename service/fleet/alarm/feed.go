package alarm

import (
	"cmp"
	"context"
	"slices"
	"time"

	"odograph/model"
	"odograph/service/fleet/live"
	"odograph/service/store"
)

const feedSize = 20

// What can happen to an alarm.
const (
	eventRaised  = "raised"
	eventCleared = "cleared"
)

// Feed is what the bell and the big screen show.
type Feed struct {
	New   int64   `json:"new" doc:"How many alarms are open and not acknowledged."`
	Items []Alarm `json:"items" doc:"The 20 that were raised last, without what was said in acknowledging them."`
}

// Feed returns the latest alarms that the caller may see, in person or on a wall display.
func (s *Service) Feed(ctx context.Context) (feed Feed, err error) {
	scope := model.ScopeOf(ctx, PermList).Union(model.ScopeOf(ctx, live.PermissionScreen))
	if err := store.InScope(s.DB.Query(ctx).Model(&Alarm{}), "dept_id", scope).Where(inState["new"]).Count(&feed.New).Error; err != nil {
		return feed, err
	}
	feed.Items, err = s.find(ctx, store.InScope(s.DB.Query(ctx), "dept_id", scope).Omit("acknowledged_by", "note").Order("id DESC").Limit(feedSize))
	return feed, err
}

// AlarmChange is the raising or the clearing of an alarm.
type AlarmChange struct {
	Number int64  `json:"number" doc:"Rises from change to change. Pass the last one as after."`
	Event  string `json:"event" enum:"raised,cleared"`
	Alarm  Alarm  `json:"alarm" doc:"As it stands now."`
}

const lastChange = "SELECT last_change FROM alarm_progress"

// Changes returns the first changes after a number, in order, within the caller's scope. None is ever
// stored behind a later one, so whoever keeps the last number that they handled forwards each at least once.
func (s *Service) Changes(ctx context.Context, after int64, limit int) ([]AlarmChange, error) {
	last, err := s.poll(ctx, lastChange) // both reads stop here, whatever is stored between them
	if err != nil {
		return nil, err
	}
	changes := []AlarmChange{}
	for event, column := range map[string]string{eventRaised: "id", eventCleared: "cleared_change"} {
		found, err := s.find(ctx, inScope(ctx, s.DB.Query(ctx), PermList).Where(column+" BETWEEN ? AND ?", after+1, last).Order(column).Limit(limit))
		if err != nil {
			return nil, err
		}
		for _, a := range found {
			change := AlarmChange{Number: a.ID, Event: event, Alarm: a}
			if event == eventCleared {
				change.Number = a.ClearedChange
			}
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b AlarmChange) int { return cmp.Compare(a.Number, b.Number) })
	return changes[:min(len(changes), limit)], nil
}

// MarkAlarming keeps this node's live view told which vehicles have an open alarm, until ctx ends.
// While the database is down, the view keeps what it has.
func (s *Service) MarkAlarming(ctx context.Context) error {
	var marked int64
	var pace sweep
	store.Every(ctx, time.Second, func() {
		last, err := s.poll(ctx, lastChange)
		if err != nil || last == marked {
			return
		}
		_ = pace.run(false, func() error { // the next round tries again
			var ids []int64
			err := s.DB.Query(ctx).Model(&Alarm{}).Where(inState["open"]).Pluck("vehicle_id", &ids).Error
			if err == nil {
				s.View.SetAlarming(ids)
				marked = last
			}
			return err
		})
	})
	return nil
}
