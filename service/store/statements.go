package store

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"odograph/model"
)

const slowStatementsKept = 100

// SlowStatement is a statement that took longer than mysql.slow_statement.
type SlowStatement struct {
	At         time.Time `json:"at"`
	SQL        string    `json:"sql" doc:"Without its values."`
	DurationMs int64     `json:"durationMs"`
	Rows       int64     `json:"rows"`
}

// statementLog is GORM's logger. It prints nothing, and never sees a statement's values.
type statementLog struct {
	slowAfter time.Duration
	count     atomic.Int64
	mu        sync.Mutex
	slow      []SlowStatement
}

// quiet marks the context of the store's own polling, which is not counted.
type quiet struct{}

func (db *DB) quietly(ctx context.Context) *gorm.DB {
	return db.Query(context.WithValue(ctx, quiet{}, true))
}

// Statements is how many statements the node has run through GORM, apart from the store's own polling.
func (db *DB) Statements() int64 { return db.statements.count.Load() }

// SlowStatements returns the node's latest slow statements, newest first.
func (db *DB) SlowStatements() []SlowStatement {
	db.statements.mu.Lock()
	defer db.statements.mu.Unlock()
	return append([]SlowStatement{}, db.statements.slow...)
}

func (l *statementLog) LogMode(logger.LogLevel) logger.Interface { return l }
func (l *statementLog) Info(context.Context, string, ...any)     {}
func (l *statementLog) Warn(context.Context, string, ...any)     {}
func (l *statementLog) Error(context.Context, string, ...any)    {}

func (l *statementLog) ParamsFilter(_ context.Context, sql string, _ ...any) (string, []any) {
	return sql, nil
}

func (l *statementLog) Trace(ctx context.Context, began time.Time, describe func() (string, int64), _ error) {
	if ctx.Value(quiet{}) == nil {
		l.count.Add(1)
	}
	took := time.Since(began)
	if took < l.slowAfter {
		return
	}
	sql, rows := describe()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.slow = slices.Insert(l.slow[:min(len(l.slow), slowStatementsKept-1)], 0,
		SlowStatement{At: began.UTC(), SQL: model.Clip(sql, 1000), DurationMs: took.Milliseconds(), Rows: rows})
}
