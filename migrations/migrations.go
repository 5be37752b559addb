// Package migrations holds the numbered history of the schema, one for both MySQL and SQLite.
// A file is a template of statements that each end a line with a semicolon; dialect.go has its words.
// It promises that nodes may start together, and that a migration cut short is finished at the next start.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
)

//go:embed *.sql
var files embed.FS

const versionTable = "schema_versions"

// Apply brings the database to the newest schema, and refuses one that is newer than this binary.
func Apply(ctx context.Context, db *sql.DB, isMySQL bool, log *slog.Logger) error {
	steps, err := load(isMySQL)
	if err != nil {
		return err
	}
	dialect := goose.DialectSQLite3
	if isMySQL {
		dialect = goose.DialectMySQL
		unlock, err := lock(ctx, db)
		if err != nil {
			return err
		}
		defer unlock()
		if err := refuseForeign(ctx, db); err != nil {
			return err
		}
	}
	provider, err := goose.NewProvider(dialect, db, nil,
		goose.WithGoMigrations(steps...), goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, err := provider.GetDBVersion(ctx)
	if err != nil {
		return fmt.Errorf("reading the schema's version: %w", err)
	}
	newest := steps[len(steps)-1].Version
	if stored > newest {
		return fmt.Errorf("the database has schema %d, but this odograph knows only up to %d: run the newer release that wrote it", stored, newest)
	}
	applied, err := provider.Up(ctx)
	if err != nil {
		return fmt.Errorf("migrating the database: %w", err)
	}
	if len(applied) > 0 {
		log.Info("migrated the database", "from", stored, "to", newest)
	}
	return nil
}

func load(isMySQL bool) ([]*goose.Migration, error) {
	names, err := fs.Glob(files, "*.sql")
	if err != nil {
		return nil, err
	}
	var steps []*goose.Migration
	for _, name := range names {
		version, err := goose.NumericComponent(name)
		if err != nil {
			return nil, err
		}
		up := &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error { return run(ctx, tx, name, isMySQL) }}
		steps = append(steps, goose.NewGoMigration(version, up, nil))
	}
	return steps, nil
}

func run(ctx context.Context, tx *sql.Tx, name string, isMySQL bool) error {
	statements, err := render(name, isMySQL)
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if _, err := tx.ExecContext(ctx, statement); err != nil && !alreadyDone(err) {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// alreadyDone tells that an earlier, interrupted run made this table, column, index or row. MySQL commits DDL at once.
func alreadyDone(err error) bool {
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains([]uint16{1050, 1060, 1061, 1062}, refusal.Number)
}

func lock(ctx context.Context, db *sql.DB) (unlock func(), err error) {
	const name = "CONCAT('odograph.', LEFT(DATABASE(), 50))"
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	var granted bool
	if err := conn.QueryRowContext(ctx, "SELECT GET_LOCK("+name+", 3600)").Scan(&granted); err != nil || !granted {
		_ = conn.Close()
		return nil, errors.Join(errors.New("another node did not finish migrating the database"), err)
	}
	return func() {
		_, _ = conn.ExecContext(context.WithoutCancel(ctx), "DO RELEASE_LOCK("+name+")")
		_ = conn.Close()
	}, nil
}

// refuseForeign keeps a first start from adopting another program's table that has the name of one of its own.
func refuseForeign(ctx context.Context, db *sql.DB) error {
	ours, err := Tables()
	if err != nil {
		return err
	}
	var clashes string
	err = db.QueryRowContext(ctx, "SELECT COALESCE(GROUP_CONCAT(table_name ORDER BY table_name <> ?), '') FROM information_schema.tables"+
		" WHERE table_schema = DATABASE() AND FIND_IN_SET(table_name, ?)", versionTable, strings.Join(append(ours, versionTable), ",")).Scan(&clashes)
	if err == nil && clashes != "" && !strings.HasPrefix(clashes, versionTable) {
		return fmt.Errorf("mysql.dsn: the database has another program's tables under names that odograph needs (%s); give it an empty one", clashes)
	}
	return err
}

var createdTable = regexp.MustCompile(`(?m)^CREATE TABLE (\w+)`)

// Tables returns the names of the product's tables, in the order of their creation.
func Tables() (tables []string, err error) {
	names, err := fs.Glob(files, "*.sql")
	for _, name := range names {
		statements, err := render(name, true)
		if err != nil {
			return nil, err
		}
		for _, match := range createdTable.FindAllStringSubmatch(strings.Join(statements, "\n"), -1) {
			tables = append(tables, match[1])
		}
	}
	return tables, err
}
