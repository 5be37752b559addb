package store

import "context"

// Note returns what the installation keeps under a name, or "". A note is a constant that upkeep may change.
func (db *DB) Note(ctx context.Context, name string) (value string, err error) {
	err = db.Query(ctx).Raw("SELECT value FROM constants WHERE name = ?", name).Scan(&value).Error
	return value, err
}

// SetNotes writes notes in one transaction. An empty value removes one.
func (db *DB) SetNotes(ctx context.Context, notes map[string]string) error {
	return db.Tx(ctx, func(tx *Tx) (err error) {
		for name, value := range notes {
			if value == "" {
				err = tx.Delete(&constant{Name: name}).Error
			} else {
				err = tx.Exec("REPLACE INTO constants (name, value) VALUES (?, ?)", name, value).Error
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
