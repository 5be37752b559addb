package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net"

	"github.com/go-sql-driver/mysql"
	"gorm.io/gorm"

	"odograph/model"
)

// MySQL's error numbers.
const (
	diskFull         = 1021
	tableFull        = 1114
	serverShutdown   = 1053
	lockWaitTimeout  = 1205
	deadlock         = 1213
	connectionKilled = 1927
)

var errBusy = model.Unavailable("busy", "the database is too busy to finish this; try again", "数据库繁忙，请重试")

var errDiskFull = model.Unavailable("database_full", "the database's disk is full; free some space", "数据库所在磁盘已满，请清理空间")

// IsDuplicate tells whether a write broke a unique key.
func IsDuplicate(err error) bool { return errors.Is(err, gorm.ErrDuplicatedKey) }

// IsInUse tells whether a write broke a foreign key.
func IsInUse(err error) bool { return errors.Is(err, gorm.ErrForeignKeyViolated) }

// Found replaces the error of a read that found no row.
func Found(err error, missing *model.Error) error {
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return missing
	}
	return err
}

// Unique replaces the error of a write that broke a unique key.
func Unique(err error, taken *model.Error) error {
	if IsDuplicate(err) {
		return taken
	}
	return err
}

// Explain returns what a caller may be told of any error, the database's too.
func Explain(err error) *model.Error {
	if known, ok := errors.AsType[*model.Error](err); ok {
		return known
	}
	var number uint16
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
		number = refusal.Number
	}
	_, unreachable := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, gorm.ErrRecordNotFound):
		return model.ErrNotFound
	case IsDuplicate(err):
		return model.ErrDuplicate
	case IsInUse(err):
		return model.ErrInUse
	case number == deadlock, number == lockWaitTimeout, errors.Is(err, context.DeadlineExceeded):
		return errBusy.Because(err)
	case number == diskFull, number == tableFull, sqliteFull(err):
		return errDiskFull.Because(err)
	case unreachable, number == serverShutdown, number == connectionKilled,
		errors.Is(err, mysql.ErrInvalidConn), errors.Is(err, driver.ErrBadConn), errors.Is(err, sql.ErrConnDone):
		return model.ErrDatabaseDown.Because(err)
	}
	return model.ErrInternal.Because(err)
}

func sqliteFull(err error) bool {
	const code = 13 // SQLITE_FULL
	var refusal interface{ Code() int }
	return errors.As(err, &refusal) && refusal.Code() == code
}
