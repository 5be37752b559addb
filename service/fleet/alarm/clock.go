package alarm

import (
	"context"
	"time"

	"odograph/service/fleet/live"
)

// sweep paces a look at every vehicle, so that it takes a small part of the time at any size of fleet.
type sweep struct{ next time.Time }

const (
	minSweepGap = 500 * time.Millisecond
	sweepShare  = 100
	maxSweepGap = time.Minute
)

func (s *sweep) run(forced bool, look func() error) error {
	began := time.Now()
	if !forced && began.Before(s.next) {
		return nil
	}
	err := look()
	s.next = began.Add(min(max(time.Since(began)*sweepShare, minSweepGap), maxSweepGap))
	return err
}

// checkClock applies the rules that go by the clock, and not by reports.
func (t *turn) checkClock(ctx context.Context) error {
	_ = t.offline.run(t.rulesChanged, func() error { t.checkOffline(t.ofKind(kindOffline)); return nil })
	return t.ending.run(t.rulesChanged, func() error {
		if err := t.checkEnding(ctx, t.ofKind(kindPlan), "plan_expires_at"); err != nil {
			return err
		}
		return t.checkEnding(ctx, t.ofKind(kindInsurance), "insurance_expires_at")
	})
}

func (b *book) ofKind(kind string) (rules []*activeRule) {
	for _, r := range b.byID {
		if r.Kind == kind {
			rules = append(rules, r)
		}
	}
	return rules
}

func (t *turn) checkOffline(rules []*activeRule) {
	if len(rules) == 0 {
		return
	}
	// After an outage of the server, every vehicle has been silent. They get time to come back.
	now, settled := t.Now().UnixMilli(), t.Now().Sub(t.began) >= t.Config.Telemetry.OnlineTimeout
	var flips []func() // the view must not be used while it is being read
	t.View.Each(func(v live.Vehicle) {
		for _, r := range rules {
			id, seenAt, dueAt := v.ID, v.SeenAt, max(v.SeenAt+r.duration, v.OnlineUntil)
			switch silent, open := seenAt != 0 && now >= dueAt, t.isOpen(id, r.ID); {
			case open && !silent:
				flips = append(flips, func() { t.clear(t.watch(id).mark(r.ID), seenAt, byCondition) })
			case !open && silent && (settled || seenAt >= t.began.UnixMilli()) && r.covers(v):
				flips = append(flips, func() { t.raise(id, r, t.watch(id).mark(r.ID), dueAt, "", timeText(time.UnixMilli(seenAt))) })
			}
		}
	})
	for _, flip := range flips {
		flip()
	}
}

func (t *turn) checkEnding(ctx context.Context, rules []*activeRule, column string) error {
	if len(rules) == 0 {
		return nil
	}
	now, days := t.Now().UTC(), 0
	for _, r := range rules {
		days = max(days, r.Days)
	}
	ends := map[int64]time.Time{}
	var id int64
	var end time.Time
	err := t.DB.EachRow(ctx, "SELECT id, "+column+" FROM vehicles WHERE "+column+" <= ?", []any{now.AddDate(0, 0, days)}, []any{&id, &end}, func() error {
		ends[id] = end
		return nil
	})
	if err != nil {
		return err
	}
	for _, r := range rules {
		t.applyEnding(r, ends, now)
	}
	return nil
}

func (t *turn) applyEnding(r *activeRule, ends map[int64]time.Time, now time.Time) {
	horizon := now.AddDate(0, 0, r.Days)
	for id := range t.marked() {
		if end, found := ends[id]; t.isOpen(id, r.ID) && (!found || end.After(horizon)) {
			t.clear(t.watch(id).mark(r.ID), now.UnixMilli(), byCondition)
		}
	}
	for id, end := range ends {
		if !end.After(horizon) && !t.isOpen(id, r.ID) && r.covers(t.vehicle(id)) {
			t.raise(id, r, t.watch(id).mark(r.ID), now.UnixMilli(), "", timeText(end))
		}
	}
}

func timeText(at time.Time) string { return at.UTC().Format(time.RFC3339) }
