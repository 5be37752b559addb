package state

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"odograph/model"
	"odograph/service/fleet/lastknown"
	"odograph/service/store"
)

const (
	// A round of saving is due after this long for each changed vehicle, which holds the database to
	// 1,000 rows a second until maxSaveGap takes over. The gap is also what a restart has to replay.
	saveGapPerVehicle = time.Millisecond
	minSaveGap        = time.Second
	maxSaveGap        = time.Minute

	lastSaveTimeout = 10 * time.Second
	saveRows        = 2000
	saveBytes       = 2 << 20
)

// keepSaving writes changed states to the last known rows, and then moves the cursor.
func (t *turn) keepSaving(ctx context.Context) error {
	for saved := time.Now(); store.Pause(ctx, minSaveGap); {
		t.mu.Lock()
		gap := min(time.Duration(len(t.unsaved))*saveGapPerVehicle, maxSaveGap)
		t.mu.Unlock()
		if time.Since(saved) < gap {
			continue
		}
		if err := t.save(ctx); err == nil {
			saved = time.Now()
		} else if ctx.Err() == nil && !errors.Is(err, model.ErrDatabaseDown) {
			t.log.Warn("the last known rows were not saved; it will be tried again", "error", err)
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastSaveTimeout)
	defer cancel()
	return t.save(ctx) // only to spare the next turn a replay
}

func (t *turn) save(ctx context.Context) error {
	t.mu.Lock()
	due, folded := t.unsaved, t.folded
	t.unsaved = nil
	t.mu.Unlock()
	slices.SortFunc(due, func(a, b *tracked) int { return cmp.Compare(a.id, b.id) })
	for len(due) > 0 {
		rows, taken := t.copyRows(due)
		if err := t.table.Save(ctx, rows); err != nil {
			t.putBack(due[:taken], due[taken:])
			return err
		}
		due = due[taken:]
	}
	t.reader.Commit(folded)
	return nil
}

// copyRows takes as many of the first vehicles as go in one write.
func (t *turn) copyRows(due []*tracked) (rows lastknown.Rows, taken int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for size := 0; taken < min(len(due), saveRows) && size < saveBytes; taken++ {
		v := due[taken]
		v.inUnsaved = false
		rows, size = rows.Add(v.id, &v.Record, t.folded), size+len(v.State)
	}
	return rows, taken
}

func (t *turn) putBack(copied, untouched []*tracked) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unsaved = append(t.unsaved, untouched...)
	for _, v := range copied {
		t.toSave(v)
	}
}
