package store

import (
	"context"
	"time"
)

// Pause waits for d, and tells whether it passed before ctx ended.
func Pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Every calls work now and then at each interval, until ctx ends.
func Every(ctx context.Context, interval time.Duration, work func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		work()
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}

// EpochNow is SQL for the database's time in seconds: the one clock that all nodes share.
func (db *DB) EpochNow() string {
	if db.MySQL {
		return "UNIX_TIMESTAMP()"
	}
	return "unixepoch()"
}
