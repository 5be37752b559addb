package alarm

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"odograph/model"
	"odograph/service/notify"
	"odograph/service/store"
)

const (
	deliverEvery = 500 * time.Millisecond
	noticesRead  = 2000
	lanesAtOnce  = 16
	laneTime     = 5 * time.Second // of one round, so that a slow receiver holds up no other for long
	firstRetry   = time.Second
	longestRetry = 30 * time.Minute
	giveUpAfter  = 24 * time.Hour
	noticesKept  = 30 * 24 * time.Hour
)

// deliver sends the notices that are due, until ctx ends.
func (s *Service) deliver(ctx context.Context) error {
	var pruned time.Time
	store.Every(ctx, deliverEvery, func() {
		err := s.deliverDue(ctx)
		if err == nil && time.Since(pruned) > time.Hour {
			_, err = s.DB.Prune(ctx, "alarm_notices", "created_at", s.Now().UTC().Add(-noticesKept))
			pruned = time.Now()
		}
		if err != nil && ctx.Err() == nil && !errors.Is(store.Explain(err), model.ErrDatabaseDown) {
			s.Log.Warn("notifications of alarms were not sent; it will be tried again", "error", err)
		}
	})
	return nil
}

func (s *Service) deliverDue(ctx context.Context) error {
	const waiting = "state IN ('" + statePending + "', '" + stateGathering + "')"
	if some, err := s.poll(ctx, "SELECT EXISTS (SELECT 1 FROM alarm_notices WHERE "+waiting+")"); err != nil || some == 0 {
		return err
	}
	var due []Notice
	if err := s.DB.Query(ctx).Where(waiting).Where("due_at <= ?", s.Now().UTC()).Order("id").Limit(noticesRead).Find(&due).Error; err != nil {
		return err
	}
	lanes := map[lane][]Notice{}
	for _, n := range due {
		l := lane{n.RuleID, n.Channel, n.Phone}
		lanes[l] = append(lanes[l], n)
	}
	var group errgroup.Group
	group.SetLimit(lanesAtOnce)
	for l, notices := range lanes {
		group.Go(func() error { return s.deliverLane(ctx, l, notices) })
	}
	return group.Wait()
}

// deliverLane stops at the first failure, and the lane's other notices then wait with that one.
func (s *Service) deliverLane(ctx context.Context, l lane, notices []Notice) error {
	var rule Rule
	if err := s.DB.Query(ctx).Where("enabled").Limit(1).Find(&rule, l.rule).Error; err != nil {
		return err
	}
	end := time.Now().Add(laneTime)
	for _, n := range notices {
		if n.State == stateGathering {
			// It is sent in the next round, with its final counts.
			if err := s.DB.Tx(ctx, func(tx *store.Tx) error { return tx.Model(&n).Update("state", statePending).Error }); err != nil {
				return err
			}
			continue
		}
		m, err := s.messageOf(ctx, &rule, n)
		if err != nil {
			return err
		}
		failure := s.send(ctx, &rule, l, m)
		if err := s.record(ctx, l, &n, failure, rule.Language); err != nil || n.State == statePending || time.Now().After(end) {
			return err
		}
	}
	return nil
}

func (s *Service) record(ctx context.Context, l lane, n *Notice, failure error, language model.Language) error {
	now := s.Now().UTC().Truncate(time.Millisecond)
	n.State, n.Failure, n.DueAt = stateSent, "", now
	if failure != nil {
		n.State, n.Failure = stateFailed, model.Clip(store.Explain(failure).Message(language), 255)
		if mayPass(failure) && now.Sub(n.CreatedAt) < giveUpAfter {
			n.State, n.DueAt = statePending, now.Add(min(firstRetry<<min(n.Attempts, 20), longestRetry))
		}
	}
	n.Attempts++
	return s.DB.Tx(ctx, func(tx *store.Tx) error {
		if err := tx.Rewrite(n); err != nil || n.State != statePending {
			return err
		}
		return l.in(tx.DB).Where("state = ?", statePending).Update("due_at", n.DueAt).Error
	})
}

// mayPass tells whether another attempt can succeed.
func mayPass(err error) bool {
	_, known := errors.AsType[*model.Error](err)
	return !known || errors.Is(err, model.ErrDatabaseDown) ||
		errors.Is(err, notify.ErrWebhookFailed) || errors.Is(err, notify.ErrMailFailed) || errors.Is(err, notify.ErrSMSFailed)
}
