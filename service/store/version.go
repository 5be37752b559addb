package store

import (
	"context"
	"time"
)

const (
	checkEvery   = time.Second
	checkTimeout = 3 * time.Second
	// cutAfter is how many checks fail in a row before statements are given up, which a slow moment must not cause.
	cutAfter = 3
)

const readVersion = "SELECT version FROM versions WHERE name = 'admin'"

// ReadRegistryVersion selects the version of vehicles and fleets.
const ReadRegistryVersion = "SELECT version FROM versions WHERE name = 'registry'"

// raiseVersion locks the version row and moves it on. It is never behind the clock, so that a
// database restored from a backup still overtakes what Redis remembers.
func (tx *Tx) raiseVersion() error {
	now := time.Now().UnixMicro()
	err := tx.Exec("UPDATE versions SET version = CASE WHEN version < ? THEN ? ELSE version + 1 END WHERE name = 'admin'", now, now).Error
	if err != nil {
		return err
	}
	return tx.Raw(readVersion).Scan(&tx.version).Error
}

// SyncVersion reads the version of admin data from the database, for when Redis has lost it.
func (db *DB) SyncVersion(ctx context.Context) error {
	var version int64
	if err := db.Query(ctx).Raw(readVersion).Scan(&version).Error; err != nil {
		return err
	}
	return db.cache.RaiseVersion(ctx, version)
}

// Watch reads the version each second, which is also how the node learns that the database is
// down or back. It keeps a connection of its own, so a busy pool is not taken for an outage.
func (db *DB) Watch(ctx context.Context) error {
	watcher := &watcher{db: db}
	defer watcher.release()
	failures := 0
	Every(ctx, checkEvery, func() {
		version, err := watcher.read(ctx)
		if ctx.Err() != nil {
			return
		}
		if wasDown := db.down.Swap(err != nil && db.MySQL); wasDown != db.Down() {
			db.log.Warn("the database's state changed", "down", db.Down(), "error", err)
		}
		if failures++; err == nil {
			failures = 0
		} else if failures >= cutAfter {
			db.links.cut()
		}
		// This also puts the version back in a Redis that lost it. The breaker reports a failure.
		_ = db.cache.RaiseVersion(ctx, max(version, db.cache.Version()))
	})
	return nil
}
