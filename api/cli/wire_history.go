package cli

import (
	"context"
	"fmt"

	"odograph/service/fleet/history"
)

// openHistory opens the store that the settings choose.
func (n *Node) openHistory(ctx context.Context) (_ history.Source, err error) {
	var clickHouse *history.ClickHouse
	if n.cfg.ClickHouse.URL != "" {
		if clickHouse, err = history.OpenClickHouse(ctx, n.cfg.ClickHouse.URL); err != nil {
			return nil, fmt.Errorf("clickhouse.url: %w", err)
		}
		n.onStop(clickHouse.Close)
		if !clickHouse.Synced() {
			n.log.Warn("this ClickHouse is too old to sync inserts, so a power cut on its host can lose the last half minute of history; use release 21 or later")
		}
		n.check(failsWith(history.ErrClickHouseDown, clickHouse.Failing))
	}
	return history.Open(ctx, n.db, n.cfg.Data.Dir, clickHouse)
}
