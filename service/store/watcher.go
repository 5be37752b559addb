package store

import (
	"context"
	"database/sql"
)

// watcher is the connection that checks the database.
type watcher struct {
	db   *DB
	conn *sql.Conn
}

// read tries twice, since one connection can be cut while the database is well.
func (w *watcher) read(ctx context.Context) (version int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	for range 2 {
		if w.conn == nil {
			if w.conn, err = w.db.SQL.Conn(ctx); err != nil {
				return 0, err
			}
		}
		if err = w.conn.QueryRowContext(ctx, readVersion).Scan(&version); err == nil {
			break
		}
		w.release()
	}
	return version, err
}

func (w *watcher) release() {
	if w.conn != nil {
		_ = w.conn.Close()
		w.conn = nil
	}
}
