package store

import "context"

// Quietly marks background work, whose statements [DB.Statements] does not count.
func Quietly(ctx context.Context) context.Context { return context.WithValue(ctx, quiet{}, true) }

// EpochNow is SQL for the database's time in seconds: the one clock that all nodes share.
func (db *DB) EpochNow() string {
	if db.MySQL {
		return "UNIX_TIMESTAMP()"
	}
	return "unixepoch()"
}
