package transfer

import (
	"context"
	"database/sql"
	"time"

	"odograph/service/store"
)

// reservedTable marks a target while it has no table for notes. Without it, the target of a copy that
// was killed in its migration would serve as a new installation, and use up the journal.
const reservedTable = "copy_reserved"

const tablesHere = "FROM information_schema.tables WHERE table_schema = DATABASE()"

// Reserve marks a MySQL database that is empty. Call it before store.Open, which names the cause
// if the database cannot be reached.
func Reserve(ctx context.Context, dsn string) error {
	db, unusable := sql.Open("mysql", dsn)
	if unusable != nil {
		return nil
	}
	defer db.Close()
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var empty bool
	if unusable := db.QueryRowContext(ctx, "SELECT DATABASE() IS NOT NULL AND COUNT(*) = 0 "+tablesHere).Scan(&empty); unusable != nil || !empty {
		return nil
	}
	_, err := db.ExecContext(ctx, "CREATE TABLE "+reservedTable+" (id INT PRIMARY KEY)")
	return err
}

func isReserved(ctx context.Context, db *store.DB) (reserved bool, err error) {
	if db.MySQL {
		err = db.Query(ctx).Raw("SELECT COUNT(*) > 0 "+tablesHere+" AND table_name = ?", reservedTable).Scan(&reserved).Error
	}
	return reserved, err
}

func unreserve(ctx context.Context, db *store.DB) error {
	return db.Query(ctx).Exec("DROP TABLE IF EXISTS " + reservedTable).Error
}
