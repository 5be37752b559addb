// Package transfer moves a stopped installation between stores: its tables to MySQL, its history to
// or from ClickHouse, or both.
//
// It promises that a copy which was cut short at any point goes on when it is run again, that no data
// of the source is changed, and that at most one of source and target will serve. The journal stays
// where it is: the target reads on from the same cursors.
package transfer

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"

	"odograph/service/fleet/history"
	"odograph/service/fleet/journal"
	"odograph/service/store"
)

// The copy's own notes, which are never copied.
const (
	notePrefix = "copy."
	// In the source, from the start of a copy until it is abandoned or the source serves again.
	outNote, planNote, placeNote = "copy.out", "copy.plan", "copy.place"
	// In the target: the copy that filled it, and whether that is still at it.
	inNote, unfinishedNote = "copy.in", "copy.unfinished"
)

// Copy is one move. To is From if only history moves, and ToHistory is nil if history moves with the tables or stays.
type Copy struct {
	From, To               *store.DB
	FromHistory, ToHistory history.Source
	// Plan names the targets for people, without passwords. A copy goes on only under the same plan.
	Plan string
	// Progress hears how many rows of a table have arrived.
	Progress func(table string, done, total int64)

	id string
}

// Settled refuses a database that a copy is filling, is reading or has replaced.
func Settled(ctx context.Context, db *store.DB) error {
	unfinished, err := db.Note(ctx, unfinishedNote)
	if err != nil {
		return err
	}
	reserved, err := isReserved(ctx, db)
	if err != nil {
		return err
	}
	if unfinished != "" || reserved {
		return errors.New("this database is half copied: run the same `odograph copy` again, with the old settings, to finish it")
	}
	plan, err := db.Note(ctx, planNote)
	if err == nil && plan != "" {
		return fmt.Errorf("`odograph copy` is moving or has moved this installation (%s): run it again to finish and see the new settings, or `odograph copy --abandon` to stay here", plan)
	}
	return err
}

// Abandon lets the source of a copy serve again. What was copied is of no further use.
func Abandon(ctx context.Context, db *store.DB) error {
	if plan, err := db.Note(ctx, planNote); err != nil || plan == "" {
		return cmp.Or(err, errors.New("no copy was started from this installation"))
	}
	return db.SetNotes(ctx, sourceNotes("", ""))
}

func sourceNotes(id, plan string) map[string]string {
	return map[string]string{outNote: id, planNote: plan, placeNote: ""}
}

// CheckSource refuses a database that is in use, or holds no whole installation.
func CheckSource(ctx context.Context, db *store.DB) error {
	if node, err := journal.RunningNode(ctx, db); err != nil || node != "" {
		return cmp.Or(err, fmt.Errorf("the node %q is using this installation: stop all nodes first", node))
	}
	unfinished, err := db.Note(ctx, unfinishedNote)
	if err != nil {
		return err
	}
	served, err := hasServed(ctx, db)
	if err == nil && (!served || unfinished != "") {
		return errors.New("the settings name no whole installation: copy takes the old settings, and the new stores as flags")
	}
	return err
}

// hasServed tells an installation from a schema that was only migrated: the last administrator cannot be deleted.
func hasServed(ctx context.Context, db *store.DB) (bool, error) {
	var users int64
	err := db.Query(ctx).Table("users").Count(&users).Error
	return users > 0, err
}

// Run starts the copy or goes on with it, and returns when the target can serve.
func (c *Copy) Run(ctx context.Context) error {
	finished, err := c.begin(ctx)
	if err != nil || finished {
		return err
	}
	if c.To != c.From {
		if err := unreserve(ctx, c.To); err != nil {
			return err
		}
		if err := c.copyTables(ctx); err != nil {
			return err
		}
	}
	notes := map[string]string{unfinishedNote: ""}
	if c.To == c.From {
		notes = sourceNotes("", "")
	}
	if c.ToHistory != nil {
		if err := c.copyHistory(ctx); err != nil {
			return fmt.Errorf("copying history: %w", err)
		}
		token := ""
		if c.toClickHouse() != nil {
			token = c.id
		}
		maps.Copy(notes, history.HomeNotes(token))
	}
	return c.To.SetNotes(ctx, notes)
}

func (c *Copy) toClickHouse() *history.ClickHouse {
	target, _ := c.ToHistory.(*history.ClickHouse)
	return target
}

// begin looks at every target before it marks anything, so that a wrong address closes no store.
func (c *Copy) begin(ctx context.Context) (finished bool, err error) {
	plan, err := c.From.Note(ctx, planNote)
	if err != nil || plan != "" && plan != c.Plan {
		return false, cmp.Or(err, fmt.Errorf("another copy was started (%s): run that one again, or `odograph copy --abandon` first", plan))
	}
	if c.id, err = c.From.Note(ctx, outNote); err != nil {
		return false, err
	}
	c.id = cmp.Or(c.id, rand.Text())
	tablesBegun, historyBegun := true, true
	if c.To != c.From {
		if tablesBegun, finished, err = c.inspectTarget(ctx); err != nil || finished {
			return finished, err
		}
	}
	if target := c.toClickHouse(); target != nil {
		if historyBegun, err = target.Bears(ctx, c.id); err != nil {
			return false, err
		}
	}
	notes := sourceNotes(c.id, c.Plan)
	if historyBegun && (tablesBegun || c.toClickHouse() != nil) {
		delete(notes, placeNote) // history's target still has all up to there
	}
	err = c.From.SetNotes(ctx, notes)
	if err == nil && !tablesBegun {
		err = c.emptyTarget(ctx)
	}
	if err == nil && !historyBegun {
		err = c.toClickHouse().Mark(ctx, c.id)
	}
	return false, err
}

func (c *Copy) inspectTarget(ctx context.Context) (begun, finished bool, err error) {
	filler, err := c.To.Note(ctx, inNote)
	if err != nil {
		return false, false, err
	}
	if filler == c.id {
		unfinished, err := c.To.Note(ctx, unfinishedNote)
		return true, unfinished == "", err
	}
	served, err := hasServed(ctx, c.To)
	if err == nil && (served || filler != "") {
		err = errors.New("the MySQL database holds an installation, or part of another copy: name an empty database")
	}
	return false, false, err
}
