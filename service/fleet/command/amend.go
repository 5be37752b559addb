package command

import (
	"context"
	"slices"

	"gorm.io/gorm/clause"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

var openStatuses = []model.CommandStatus{model.CommandQueued, model.CommandSent, model.CommandDelivered}

// amend is the one way in which a stored command changes. It shows each to change under the row's
// lock, in the order of their ids, and saves those for which that returns true.
func amend(ctx context.Context, db *store.DB, ids []int64, change func(*model.Command) bool) error {
	for ids := range slices.Chunk(slices.Sorted(slices.Values(ids)), chunk) {
		err := db.Tx(ctx, func(tx *store.Tx) error {
			var all, changed []*model.Command
			if err := tx.Locked().Where("id IN ?", ids).Order("id").Find(&all).Error; err != nil {
				return err
			}
			for _, c := range all {
				if change(c) {
					changed = append(changed, c)
					tx.Forget(cache.CommandKey(c.ID))
				}
			}
			if len(changed) == 0 {
				return nil
			}
			progress := clause.AssignmentColumns([]string{"status", "sent_at", "delivered_at", "ended_at", "result_at", "ok", "message", "late"})
			return tx.Clauses(clause.OnConflict{Columns: []clause.Column{{Name: "id"}}, DoUpdates: progress}).Create(&changed).Error
		})
		if err != nil {
			return err
		}
	}
	return nil
}
