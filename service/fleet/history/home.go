package history

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"odograph/service/fleet/journal"
	"odograph/service/store"
)

// The database notes where history stands, so that a changed setting cannot hide it. A ClickHouse
// database bears the token of the installation whose vehicle ids it holds.
const (
	homeNote  = "history.home"
	tokenNote = "history.token"

	inDatabase   = "database"
	inClickHouse = "clickhouse"
)

// HomeNotes returns the notes which say that history stands in the ClickHouse that bears a token,
// or with no token in the database.
func HomeNotes(token string) map[string]string {
	if token == "" {
		return map[string]string{homeNote: inDatabase, tokenNote: ""}
	}
	return map[string]string{homeNote: inClickHouse, tokenNote: token}
}

// Open returns the store that the settings choose, and refuses if history stands in another.
// c is nil if clickhouse.url is empty.
func Open(ctx context.Context, db *store.DB, dataDir string, c *ClickHouse) (Source, error) {
	chosen := inDatabase
	if c != nil {
		chosen = inClickHouse
	}
	home, err := db.Note(ctx, homeNote)
	if err == nil && home == "" && c == nil {
		home, err = db.Constant(ctx, homeNote, chosen)
	}
	switch {
	case err != nil:
		return nil, err
	case c == nil && home == inDatabase:
		return NewSQL(db, dataDir), nil
	case c == nil:
		return nil, errors.New("clickhouse.url is empty, but history stands in ClickHouse: set it again; `odograph copy --history-to-database` then moves history back")
	case home == inClickHouse:
		err = c.recognise(ctx, db)
	default:
		err = c.moveIn(ctx, db, home)
	}
	if err == nil {
		err = c.reserveVehicleIDs(ctx, db)
	}
	if err != nil {
		return nil, fmt.Errorf("clickhouse.url: %w", err)
	}
	return c, nil
}

func (c *ClickHouse) recognise(ctx context.Context, db *store.DB) error {
	token, err := db.Note(ctx, tokenNote)
	if err != nil {
		return err
	}
	ours, err := c.Bears(ctx, token)
	if err == nil && !ours {
		return fmt.Errorf("%s is empty, and history stands in another ClickHouse database: name that one, and move it with `odograph copy --to-clickhouse`; if it is lost, see docs/backup.md", c)
	}
	return err
}

// moveIn makes ClickHouse the home of an installation that has no history yet.
func (c *ClickHouse) moveIn(ctx context.Context, db *store.DB, home string) error {
	var buckets []int64
	if err := db.Query(ctx).Table("reports").Limit(1).Pluck("bucket", &buckets).Error; err != nil {
		return err
	}
	if len(buckets) > 0 {
		return errors.New("history stands in the database, and would be hidden: empty this setting, run `odograph copy --to-clickhouse URL`, and then set it again")
	}
	if home == inDatabase {
		if node, err := journal.RunningNode(ctx, db); err != nil {
			return err
		} else if node != "" {
			return fmt.Errorf("the node %q keeps history in the database: stop all nodes, and give them the same setting", node)
		}
	}
	token, err := db.Constant(ctx, tokenNote, rand.Text())
	if err != nil {
		return err
	}
	ours, err := c.Bears(ctx, token)
	if err == nil && !ours {
		err = c.Mark(ctx, token)
	}
	if err != nil {
		return err
	}
	return db.SetNotes(ctx, HomeNotes(token))
}

// Bears tells whether the database bears the token, or is still unused. Any other is an error.
func (c *ClickHouse) Bears(ctx context.Context, token string) (bool, error) {
	rows, err := c.Count(ctx)
	if err != nil {
		return false, err
	}
	owner, err := c.text(ctx, "SELECT token FROM {db}.reports_owner ORDER BY at, token LIMIT 1")
	if err != nil || owner == "" && rows == 0 {
		return false, err
	}
	if owner != token {
		return false, fmt.Errorf("%s holds the history of another installation, or one that `odograph copy` has not finished or has replaced: name this installation's own, or an empty database", c)
	}
	return true, nil
}

// Mark puts a token of letters and digits on an unused database.
func (c *ClickHouse) Mark(ctx context.Context, token string) error {
	if _, err := c.send(ctx, "INSERT INTO {db}.reports_owner (token) FORMAT TabSeparated", []byte(token+"\n")); err != nil {
		return err
	}
	_, err := c.Bears(ctx, token) // another installation may have come at the same moment
	return err
}

// reserveVehicleIDs retires the ids that only ClickHouse knows, as after the database was restored
// from a backup. A new vehicle would otherwise get one of them, and another's history with it.
func (c *ClickHouse) reserveVehicleIDs(ctx context.Context, db *store.DB) error {
	const known = "(SELECT COALESCE(MAX(id), 0) AS id FROM (SELECT MAX(id) AS id FROM vehicles UNION ALL SELECT MAX(id) FROM deleted_vehicles) ids) known"
	var highest int64
	if err := db.Query(ctx).Raw("SELECT id FROM " + known).Scan(&highest).Error; err != nil {
		return err
	}
	unknown, err := c.integer(ctx, "SELECT max(vehicle_id) FROM {db}.reports WHERE vehicle_id > %d", highest)
	if err != nil || unknown <= highest {
		return err
	}
	err = db.Query(ctx).Exec("INSERT INTO deleted_vehicles (id, version) SELECT ?, 0 FROM "+known+" WHERE known.id < ?", unknown, unknown).Error
	if store.IsDuplicate(err) {
		return nil // another node was first
	}
	return err
}
