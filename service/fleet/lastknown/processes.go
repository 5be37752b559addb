package lastknown

import (
	"context"

	"odograph/service/fleet/journal"
)

// Processes lists those in which the saved rows have open connections.
func (t *Table) Processes(ctx context.Context) (all []journal.NodeGone, err error) {
	var process journal.NodeGone
	err = t.db.EachRow(ctx, "SELECT DISTINCT connection_id >> 32, node FROM last_known WHERE connection_id > 0", nil,
		[]any{&process.Run, &process.Node}, func() error {
			all = append(all, process)
			return nil
		})
	return all, err
}
