package journal

import (
	"context"
	"time"

	"odograph/service/store"
)

// streamNote names the last stream that has heard of all processes in the database.
const streamNote = "journal.stream"

// EndPredecessors says, once for each new stream, that the processes of an earlier one are gone. After
// a restore, the database still shows their connections as open, and no roster remembers them.
// connected lists the processes in which the database has open connections.
func (j *Journal) EndPredecessors(ctx context.Context, db *store.DB, connected func(context.Context) ([]NodeGone, error)) error {
	if told, err := db.Note(ctx, streamNote); err != nil || told == j.id {
		return err
	}
	processes, err := connected(ctx)
	if err != nil {
		return err
	}
	if err := j.round(ctx); err != nil {
		return err
	}
	j.turns.mu.Lock()
	listed := j.turns.known.Nodes
	j.turns.mu.Unlock()
	for _, process := range processes {
		if _, ours := listed[process.Run]; !ours {
			if err := j.Write(ctx, Entries(nil).Add(KindNodeGone, 0, "", time.Now().UnixMilli(), process)); err != nil {
				return err
			}
		}
	}
	return db.SetNotes(ctx, map[string]string{streamNote: j.id})
}
