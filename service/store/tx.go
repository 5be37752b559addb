package store

import (
	"context"
	"database/sql"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Tx is a transaction. On MySQL it reads committed data, so lock a row that you read in order to change it.
type Tx struct {
	*gorm.DB
	forgotten []string
	published bool
	version   int64
}

// Tx runs work in a transaction, and commits unless it fails. Inside, use only tx: SQLite has one writer.
// When it returns, the keys that work forgot are deleted and its messages are in the journal, unless
// those stores are down; the outbox then catches up.
func (db *DB) Tx(ctx context.Context, work func(tx *Tx) error) error {
	tx := &Tx{}
	if err := db.commit(ctx, tx, work); err != nil {
		return err
	}
	db.afterCommit(context.WithoutCancel(ctx), tx)
	return nil
}

// Change is Tx for admin data: rights, logins, menus, departments, dictionaries, settings. It raises
// their version, so the change holds on the next request on every node. Such transactions run one
// at a time across all nodes, so what work reads of admin data stays true until it commits.
func (db *DB) Change(ctx context.Context, work func(tx *Tx) error) error {
	return db.Tx(ctx, func(tx *Tx) error {
		if err := tx.raiseVersion(); err != nil {
			return err
		}
		return work(tx)
	})
}

func (db *DB) commit(ctx context.Context, tx *Tx, work func(tx *Tx) error) error {
	options := &sql.TxOptions{Isolation: sql.LevelReadCommitted}
	if !db.MySQL {
		options = nil
	}
	return db.inTurn(ctx, func(query *gorm.DB) error {
		return query.Transaction(func(orm *gorm.DB) error {
			tx.DB = orm
			if err := work(tx); err != nil {
				return err
			}
			if err := noteWrite(ctx, orm); err != nil {
				return err
			}
			return tx.queueDeletes()
		}, options)
	})
}

// Write runs a statement that needs no transaction.
func (db *DB) Write(ctx context.Context, statement func(*gorm.DB) error) error {
	return db.inTurn(ctx, func(query *gorm.DB) error {
		if err := noteWrite(ctx, query); err != nil {
			return err
		}
		return statement(query)
	})
}

// inTurn queues SQLite's writers: one that only polled for the lock would starve while a backlog is written.
func (db *DB) inTurn(ctx context.Context, statement func(*gorm.DB) error) error {
	if !db.MySQL {
		select {
		case db.writer <- struct{}{}:
			defer func() { <-db.writer }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	query := db.Query(ctx)
	if query.Error != nil {
		return query.Error
	}
	return statement(query)
}

// Insert is Write for one new row.
func (db *DB) Insert(ctx context.Context, row any) error {
	return db.Write(ctx, func(query *gorm.DB) error { return query.Create(row).Error })
}

// Locked starts a read that holds its rows until the transaction ends.
func (tx *Tx) Locked() *gorm.DB {
	return tx.Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate})
}

// Rewrite writes every column of an existing row, false and zero too.
func (tx *Tx) Rewrite(row any) error { return tx.Model(row).Select("*").Updates(row).Error }
