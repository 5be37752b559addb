package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"odograph/cache"
	"odograph/model"
)

const (
	deleteTopic = "cache.delete"
	// secondDelete is how long after an update its keys are deleted again, in case a slow reader put the old value back.
	secondDelete = 4500 * time.Millisecond
	// abandonedAfter is how long a message is left to the node that wrote it.
	abandonedAfter = 2 * time.Second
	relayEvery     = 500 * time.Millisecond
	relayTimeout   = 30 * time.Second
	warnEvery      = 10 * time.Second
	relayBatch     = 100
	keysPerRow     = 1000
)

// Message is what a transaction published.
type Message struct {
	ID      int64
	Topic   string
	Payload []byte
	DueAt   time.Time
}

// TableName is the table of messages and pending deletes.
func (Message) TableName() string { return "outbox" }

type relay struct {
	deliver  atomic.Pointer[func(context.Context, []Message) error]
	turn     chan struct{} // one delivery at a time keeps this node's messages in order
	warnings rate.Sometimes
}

// Forget deletes cache keys once the transaction has committed, and again about 5 s later.
func (tx *Tx) Forget(keys ...string) { tx.forgotten = append(tx.forgotten, keys...) }

// Publish sends a message to the journal once the transaction has committed, at least once.
func (tx *Tx) Publish(topic string, payload []byte) error {
	tx.published = true
	return tx.Create(&Message{Topic: topic, Payload: payload, DueAt: time.Now().Add(abandonedAfter)}).Error
}

// DeliverTo names what takes published messages, oldest first. It returns nil once they are durable.
func (db *DB) DeliverTo(deliver func(context.Context, []Message) error) {
	db.relay.deliver.Store(&deliver)
}

func (tx *Tx) queueDeletes() error {
	for keys := range slices.Chunk(tx.forgotten, keysPerRow) {
		pending := Message{Topic: deleteTopic, Payload: []byte(strings.Join(keys, "\n")), DueAt: time.Now().Add(secondDelete)}
		if err := tx.Create(&pending).Error; err != nil {
			return err
		}
	}
	return nil
}

// afterCommit does at once what Watch and Relay would do soon, so its failures are not the caller's.
func (db *DB) afterCommit(ctx context.Context, tx *Tx) {
	if tx.version != 0 {
		db.warn(ctx, "copying the version to Redis", db.cache.RaiseVersion(ctx, tx.version))
	}
	db.warn(ctx, "deleting cache keys", db.cache.Forget(ctx, tx.forgotten...))
	if tx.published {
		db.warn(ctx, "relaying to the journal", db.relayMessages(ctx))
	}
}

// Relay works off the outbox until ctx ends: second deletes, and whatever a crash or an outage left.
func (db *DB) Relay(ctx context.Context) error {
	Every(ctx, relayEvery, func() {
		var due []string
		if err := db.Query(Quietly(ctx)).Model(&Message{}).Where("due_at <= ?", time.Now()).Distinct().Pluck("topic", &due).Error; err != nil {
			return // Watch reports a database that is down
		}
		if slices.Contains(due, deleteTopic) {
			db.warn(ctx, "deleting cache keys again", db.runDeletes(ctx, time.Now()))
		}
		if slices.ContainsFunc(due, func(topic string) bool { return topic != deleteTopic }) {
			db.warn(ctx, "relaying to the journal", db.relayMessages(ctx))
		}
	})
	return nil
}

func (db *DB) relayMessages(ctx context.Context) error {
	deliver := db.relay.deliver.Load()
	if deliver == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, relayTimeout)
	defer cancel()
	select {
	case db.relay.turn <- struct{}{}:
		defer func() { <-db.relay.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for {
		var messages []Message
		if err := db.Query(ctx).Where("topic <> ?", deleteTopic).Order("id").Limit(relayBatch).Find(&messages).Error; err != nil || len(messages) == 0 {
			return err
		}
		if err := (*deliver)(ctx, messages); err != nil {
			return err
		}
		if err := db.remove(ctx, messages); err != nil || len(messages) < relayBatch {
			return err
		}
	}
}

// runDeletes carries out the pending deletes that are due by a time, and removes the rows of those whose time has come.
func (db *DB) runDeletes(ctx context.Context, dueBy time.Time) error {
	for after := int64(0); ; {
		var rows []Message
		err := db.Query(Quietly(ctx)).Where("topic = ? AND due_at <= ? AND id > ?", deleteTopic, dueBy, after).Order("id").Limit(relayBatch).Find(&rows).Error
		if err != nil || len(rows) == 0 {
			return err
		}
		var keys []string
		for _, row := range rows {
			keys, after = append(keys, strings.Split(string(row.Payload), "\n")...), row.ID
		}
		started := time.Now()
		if err := db.cache.Forget(ctx, keys...); err != nil {
			return err
		}
		if err := db.remove(ctx, slices.DeleteFunc(rows, func(row Message) bool { return row.DueAt.After(started) })); err != nil {
			return err
		}
	}
}

func (db *DB) remove(ctx context.Context, rows []Message) error {
	if len(rows) == 0 {
		return nil
	}
	return db.Tx(Quietly(ctx), func(tx *Tx) error { return tx.Delete(&rows).Error })
}

// repairCache brings a Redis that was away up to date before it is read again.
func (db *DB) repairCache(ctx context.Context) error {
	if err := db.SyncVersion(ctx); err != nil {
		return err
	}
	return db.runDeletes(ctx, time.Now().Add(time.Hour))
}

// warn logs a failure, unless it is an outage that has been logged already, or has just logged one.
func (db *DB) warn(ctx context.Context, doing string, err error) {
	if err != nil && ctx.Err() == nil && !errors.Is(err, cache.ErrDown) && !errors.Is(err, model.ErrDatabaseDown) {
		db.relay.warnings.Do(func() { db.log.Warn(doing+" failed; it will be tried again", "error", err) })
	}
}
