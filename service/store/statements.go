package store

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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

// Scan logs through a recorder of GORM's own, which would otherwise write the values into the statement.
func init() { logger.RecorderParamsFilter = new(statementLog).ParamsFilter }

type quiet struct{}

// Quietly marks background work, whose statements [DB.Statements] does not count.
func Quietly(ctx context.Context) context.Context { return context.WithValue(ctx, quiet{}, true) }

// Statements is how many statements the node has run through GORM, apart from background work.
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
