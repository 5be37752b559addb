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
	Status      int    // 0 until it has been answered
	Reply       []byte
	CreatedAt   time.Time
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

// DropAttempt frees the id of a write that changed nothing.
func (db *DB) DropAttempt(ctx context.Context, id string) error {
	return db.Write(ctx, func(query *gorm.DB) error { return query.Delete(&Attempt{ID: id}).Error })
}
