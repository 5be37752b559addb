package state

import (
	"context"
	"maps"
	"time"

	"odograph/service/fleet/journal"
	"odograph/service/store"
)

const orphanPause = time.Second

// endOrphans ends the saved connections of processes that the journal does not know. It announces the
// death of those that it knows, but a journal that was lost and replaced has never heard of them.
// holders gives the node of each process that held a connection when the rows were loaded.
func (t *turn) endOrphans(ctx context.Context, holders map[int32]string) error {
	// The roster comes first: the end of a process that has left it is in the journal by now.
	maps.DeleteFunc(holders, func(run int32, _ string) bool { return t.journal.Knows(run) })
	for end := t.journal.Last(); len(holders) > 0 && store.Pause(ctx, orphanPause); {
		gone, replayed := t.orphans(holders, end)
		if replayed && (len(gone) == 0 || t.journal.Write(ctx, gone) == nil) { // the journal reports its own failures
			break
		}
	}
	return nil
}

// orphans returns an entry for each of the holders that still has a connection, once the fold has come to end.
func (t *turn) orphans(holders map[int32]string, end uint64) (gone journal.Entries, replayed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.folded < end {
		return nil, false
	}
	for run, node := range holders {
		for range t.heldBy(run) {
			gone = gone.Add(journal.KindNodeGone, 0, "", t.now().UnixMilli(), journal.NodeGone{Run: run, Node: node})
			break
		}
	}
	return gone, true
}
