// Package store owns the database: connections, transactions, paging and the outbox. The same
// calls work on MySQL and SQLite. It promises that what a transaction asks of the caches and the
// journal happens if and only if it commits, even after a crash.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	mysqldriver "github.com/go-sql-driver/mysql"
	"github.com/libtnb/sqlite"
	"golang.org/x/time/rate"
	"gorm.io/driver/mysql"
	"gorm.io/gorm"

	"odograph/cache"
	"odograph/migrations"
	"odograph/model"
)

// collation is how MySQL compares text: without case.
const collation = "utf8mb4_unicode_520_ci"

// DB is the node's database.
type DB struct {
	SQL   *sql.DB // for bulk work that GORM would slow down
	MySQL bool    // else SQLite

	orm        *gorm.DB
	cache      *cache.Client
	log        *slog.Logger
	statements *statementLog
	writer     chan struct{} // SQLite's one writer, handed out in order of asking
	down       atomic.Bool
	relay      relay
	links      links
}

// Open connects to the MySQL that cfg names, or else to SQLite in the data folder, and migrates it.
func Open(ctx context.Context, cfg model.Config, caches *cache.Client, clock model.Clock, log *slog.Logger) (*DB, error) {
	db := &DB{
		MySQL: cfg.MySQL.DSN != "", cache: caches, log: log, writer: make(chan struct{}, 1),
		statements: &statementLog{slowAfter: cfg.MySQL.SlowStatement}, relay: relay{turn: make(chan struct{}, 1), warnings: rate.Sometimes{Interval: warnEvery}},
	}
	dialector, err := db.connect(ctx, cfg)
	if err != nil {
		return nil, err
	}
	db.SQL.SetMaxOpenConns(cfg.MySQL.MaxConnections)
	db.SQL.SetMaxIdleConns(cfg.MySQL.MaxConnections)
	db.SQL.SetConnMaxIdleTime(5 * time.Minute)
	if !db.MySQL {
		db.SQL.SetConnMaxLifetime(time.Hour) // a connection reads what Analyze found only when it opens
	}
	db.orm, err = gorm.Open(dialector, &gorm.Config{
		Logger: db.statements, SkipDefaultTransaction: true, TranslateError: true,
		NowFunc: func() time.Time { return clock().UTC().Truncate(time.Millisecond) },
	})
	if err == nil {
		err = migrations.Apply(ctx, db.SQL, db.MySQL, log)
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	caches.BeforeClosing(db.repairCache)
	return db, nil
}

func (db *DB) connect(ctx context.Context, cfg model.Config) (dialector gorm.Dialector, err error) {
	if !db.MySQL {
		file := url.URL{Path: filepath.ToSlash(filepath.Join(cfg.Data.Dir, "odograph.db"))}
		db.SQL, err = sql.Open(sqlite.DriverName, "file:"+file.EscapedPath()+"?_txlock=immediate&_time_format=sqlite&_timezone=UTC&_texttotime=1"+
			"&_pragma=busy_timeout(60000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_pragma=cache_size(-16000)&_pragma=analysis_limit(1000)")
		return sqlite.New(sqlite.Config{Conn: db.SQL}), err
	}
	dsn, err := mysqlDSN(cfg.MySQL.DSN)
	if err != nil {
		return nil, fmt.Errorf("mysql.dsn: %w", err)
	}
	dsn.DialFunc = db.links.dial
	connector, err := mysqldriver.NewConnector(dsn)
	if err != nil {
		return nil, fmt.Errorf("mysql.dsn: %w", err)
	}
	db.SQL = sql.OpenDB(connector)
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if err := db.SQL.PingContext(ctx); err != nil {
		db.Close()
		return nil, fmt.Errorf("mysql.dsn: cannot use the database %s at %s: %w", dsn.DBName, dsn.Addr, err)
	}
	return mysql.New(mysql.Config{Conn: db.SQL, DSNConfig: dsn}), nil
}

// session is what the statements assume, whatever the server's own defaults are.
var session = map[string]string{
	"time_zone": "'+00:00'", "sql_mode": "'STRICT_ALL_TABLES,ONLY_FULL_GROUP_BY,NO_ENGINE_SUBSTITUTION'",
	"autocommit": "1", "sql_safe_updates": "0", "sql_select_limit": "18446744073709551615",
}

// mysqlDSN adds what the product needs to a user's DSN: UTC, utf8mb4, and one round trip a statement.
func mysqlDSN(text string) (*mysqldriver.Config, error) {
	dsn, err := mysqldriver.ParseDSN(text)
	if err != nil || dsn.DBName == "" {
		return nil, errors.New("it must look like user:password@tcp(host:3306)/database") // the driver's error may quote the password
	}
	dsn.ParseTime, dsn.Loc, dsn.InterpolateParams, dsn.ClientFoundRows, dsn.MultiStatements = true, time.UTC, true, true, false
	dsn.Timeout, dsn.Logger = cmp.Or(dsn.Timeout, 3*time.Second), &mysqldriver.NopLogger{}
	dsn.RejectReadOnly = true // after a failover, the pool's connections lead to what is now a replica
	if dsn.Params == nil {
		dsn.Params = map[string]string{}
	}
	maps.Copy(dsn.Params, session)
	return dsn, dsn.Apply(mysqldriver.Charset("utf8mb4", collation), mysqldriver.TimeTruncate(time.Millisecond))
}

// Close ends all connections.
func (db *DB) Close() { _ = db.SQL.Close() }

// Query starts a read outside any transaction. While the database is known to be down, it fails at once.
func (db *DB) Query(ctx context.Context) *gorm.DB {
	query := db.orm.WithContext(ctx)
	if db.Down() {
		_ = query.AddError(model.ErrDatabaseDown)
	}
	return query
}

// Down tells whether the database failed its last check, which runs each second.
func (db *DB) Down() bool { return db.down.Load() }
