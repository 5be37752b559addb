package journal

import (
	"context"
	"time"

	"odograph/service/store"
)

// RunningNode names a node that is using a MySQL database, or returns "". After a crash it takes a
// few seconds to tell. Call it before KeepClaim. An SQLite file is guarded by its folder's lock instead.
func RunningNode(ctx context.Context, db *store.DB) (string, error) {
	var first, now claim
	if err := db.Query(ctx).Take(&first).Error; err != nil || !db.MySQL || first.Beat == 0 {
		return "", err
	}
	for end := time.Now().Add(claimLife); time.Now().Before(end) && store.Pause(ctx, claimGap/4); {
		if err := db.Query(ctx).Take(&now).Error; err != nil {
			return "", err
		}
		if now.Beat != first.Beat {
			return now.Node, nil
		}
	}
	return "", ctx.Err()
}
