package alarm

import (
	"context"

	"odograph/service/store"
)

// dismissed stands in a mark for an alarm that was cleared by hand while its condition held, so that no other is raised until that ends.
const dismissed = -1

// Clear acknowledges alarms, and has the consumer clear the open ones, since it alone numbers changes.
func (s *Service) Clear(ctx context.Context, in Acknowledgement) error {
	if err := s.Acknowledge(ctx, in); err != nil {
		return err
	}
	return s.changeRules(ctx, func(tx *store.Tx) error {
		return inScope(ctx, tx.Model(&Alarm{}), PermAcknowledge).Where("id IN ? AND cleared_change = 0", in.IDs).Update("cleared_by", byUser).Error
	})
}

// dismiss clears what Clear has asked for. No replay can tell of that, so the memory is saved with it.
func (t *turn) dismiss(ctx context.Context) error {
	if !t.rulesChanged {
		return nil
	}
	var a Alarm
	return t.DB.EachRow(ctx, "SELECT id, vehicle_id, rule_id FROM alarms WHERE cleared_change = 0 AND cleared_by = ?", []any{byUser},
		[]any{&a.ID, &a.VehicleID, &a.RuleID}, func() error {
			if m := t.watch(a.VehicleID).find(a.RuleID); m != nil && m.Alarm == a.ID {
				t.clear(new(*m), t.Now().UnixMilli(), byUser)
				m.Alarm, t.checkpointDue = dismissed, true
			}
			return nil
		})
}
