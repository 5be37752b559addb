package store

import (
	"context"
	"crypto/rand"

	"gorm.io/gorm/clause"
)

type constant struct {
	Name  string `gorm:"primaryKey"`
	Value string
}

// Constant returns the value that the installation keeps under a name, storing the proposed one if there is none yet.
func (db *DB) Constant(ctx context.Context, name, proposed string) (string, error) {
	row := constant{Name: name, Value: proposed}
	if err := db.Query(ctx).Clauses(clause.OnConflict{DoNothing: true}).Create(&row).Error; err != nil {
		return "", err
	}
	err := db.Query(ctx).Take(&row).Error
	return row.Value, err
}

// Key returns the installation's random key for a purpose. All nodes get the same.
func (db *DB) Key(ctx context.Context, purpose string) ([]byte, error) {
	key, err := db.Constant(ctx, "key."+purpose, rand.Text()+rand.Text())
	return []byte(key), err
}
