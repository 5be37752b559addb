package store

import (
	"context"
	"time"

	"gorm.io/gorm"
)

// IdempotencyKeptFor is how long a write can be repeated under its key.
const IdempotencyKeptFor = 24 * time.Hour

// Attempt is a write that was sent with an Idempotency-Key. It is a row, not a Redis key, because
// a retry must not run twice after Redis has failed or evicted it.
type Attempt struct {
	ID          string // a hash of the caller and the key
	Fingerprint string // of the request
	Status      int    // of its reply, or one of the states below
	Reply       []byte
	CreatedAt   time.Time
}

// The states of an attempt that has no reply.
const (
	attemptBegun   = 0
	attemptWritten = 1 // it has committed something
	attemptFailed  = 2 // and then ended in a failure
)

// Pending tells whether the attempt is under way, or its node has died.
func (a Attempt) Pending() bool { return a.Status == attemptBegun || a.Status == attemptWritten }

// ReplyLost tells whether the attempt changed something and then failed.
func (a Attempt) ReplyLost() bool { return a.Status == attemptFailed }

type attemptKey struct{}

// WithAttempt returns a context whose writes are noted in the attempt's row. A transaction notes it before it
// commits, so the row tells whether it did even if the connection is lost at that moment.
func WithAttempt(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, attemptKey{}, id)
}

func noteWrite(ctx context.Context, query *gorm.DB) error {
	id, found := ctx.Value(attemptKey{}).(string)
	if !found {
		return nil
	}
	return advanceAttempt(query, id, attemptBegun, attemptWritten)
}

func advanceAttempt(query *gorm.DB, id string, from, to int) error {
	return query.Exec("UPDATE idempotency SET status = ? WHERE id = ? AND status = ?", to, id, from).Error
}

// TableName is the table of attempts.
func (Attempt) TableName() string { return "idempotency" }

// BeginAttempt claims the id, or returns the earlier attempt that holds it.
func (db *DB) BeginAttempt(ctx context.Context, id string) (earlier *Attempt, err error) {
	if err = db.Insert(ctx, &Attempt{ID: id}); !IsDuplicate(err) {
		return nil, err
	}
	earlier = &Attempt{ID: id}
	err = db.Query(ctx).Where("id = ?", id).Find(earlier).Error
	return earlier, err
}

// Once tells whether this is the first use of the id within IdempotencyKeptFor, on any node.
func (db *DB) Once(ctx context.Context, id string) (first bool, err error) {
	earlier, err := db.BeginAttempt(ctx, id)
	return earlier == nil && err == nil, err
}

// FinishAttempt stores the answer.
func (db *DB) FinishAttempt(ctx context.Context, attempt Attempt) error {
	return db.Write(ctx, func(query *gorm.DB) error {
		return query.Select("Fingerprint", "Status", "Reply").Updates(&attempt).Error
	})
}

// DropAttempt frees the id of a write that was refused.
func (db *DB) DropAttempt(ctx context.Context, id string) error {
	return db.Write(ctx, func(query *gorm.DB) error { return query.Delete(&Attempt{ID: id}).Error })
}

// FailAttempt frees the id of a write that failed, unless it has changed something.
func (db *DB) FailAttempt(ctx context.Context, id string) error {
	return db.Write(ctx, func(query *gorm.DB) error {
		// This waits for a commit that is still under way, which holds the row.
		if err := query.Delete(&Attempt{}, "id = ? AND status = ?", id, attemptBegun).Error; err != nil {
			return err
		}
		return advanceAttempt(query, id, attemptWritten, attemptFailed)
	})
}
