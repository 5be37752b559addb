package command

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"odograph/model"
	"odograph/service/fleet/journal"
)

const (
	consumerName = "commands"
	deadlineGap  = 400 * time.Millisecond
)

// news is one KindCommandResult entry.
type news struct {
	progress
	vehicle int64
	at      time.Time
}

// Track saves deliveries and results and ends overdue commands, on one node at a time, until ctx ends.
func (c *Courier) Track(ctx context.Context) error {
	return c.journal.Consume(ctx, consumerName, func(ctx context.Context, r *journal.Reader) error {
		for {
			// A deadline counts only once all that had arrived by then has been read.
			// So a result that came in time wins, however far this consumer lags.
			asOf := stamp(c.clock)
			if err := c.readFor(ctx, r, deadlineGap); err != nil {
				return err
			}
			for last := c.journal.Last(); r.Position() < last; {
				if err := c.readFor(ctx, r, deadlineGap); err != nil {
					return err
				}
			}
			if err := c.sweep(ctx, asOf); err != nil {
				c.log.Debug("overdue commands could not be ended; they will be tried again", "error", err)
			}
		}
	})
}

func (c *Courier) readFor(ctx context.Context, r *journal.Reader, span time.Duration) error {
	reading, cancel := context.WithTimeout(ctx, span)
	defer cancel()
	for {
		run, err := r.Next(reading)
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			return nil
		}
		if err == nil {
			err = c.save(ctx, run)
		}
		if err != nil {
			return err
		}
		r.Commit(r.Position())
	}
}

func (c *Courier) save(ctx context.Context, run []*journal.Batch) error {
	byCommand := map[int64][]news{}
	for _, batch := range run {
		for i := range batch.Entries {
			if e := &batch.Entries[i]; e.Kind == journal.KindCommandResult {
				if n := (news{vehicle: e.Vehicle, at: time.UnixMilli(e.At).UTC()}); e.Decode(&n.progress) == nil {
					byCommand[n.ID] = append(byCommand[n.ID], n)
				}
			}
		}
	}
	return amend(ctx, c.db, slices.Collect(maps.Keys(byCommand)), func(command *model.Command) (changed bool) {
		for _, n := range byCommand[command.ID] {
			changed = n.applyTo(command) || changed
		}
		return changed
	})
}

// applyTo reports whether the command changed. The first result counts, so a repeat changes nothing.
func (n news) applyTo(c *model.Command) bool {
	if n.vehicle != c.VehicleID || c.SentAt == nil || c.ResultAt != nil || (n.OK == nil && c.DeliveredAt != nil) {
		return false
	}
	if c.DeliveredAt == nil {
		c.DeliveredAt = &n.at
	}
	late := n.at.After(c.ExpiresAt)
	if n.OK != nil {
		c.ResultAt, c.OK, c.Message, c.Late = &n.at, n.OK, n.Message, late
	}
	switch {
	case !c.Status.Open():
	case late:
		endOverdue(c)
	case n.OK == nil:
		c.Status = model.CommandDelivered
	case *n.OK:
		c.Status, c.EndedAt = model.CommandSucceeded, &n.at
	default:
		c.Status, c.EndedAt = model.CommandFailed, &n.at
	}
	return true
}

func (c *Courier) sweep(ctx context.Context, asOf time.Time) error {
	var ids []int64
	err := c.db.Query(ctx).Model(&model.Command{}).Where("status IN ? AND expires_at <= ?", openStatuses, asOf).Limit(20*chunk).Pluck("id", &ids).Error
	if err != nil {
		return err
	}
	return amend(ctx, c.db, ids, endOverdue)
}

func endOverdue(c *model.Command) bool {
	if !c.Status.Open() {
		return false
	}
	if c.Status, c.EndedAt = model.CommandTimeout, &c.ExpiresAt; c.SentAt == nil {
		c.Status = model.CommandExpired
	}
	return true
}
