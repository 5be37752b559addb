package store

import (
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"odograph/model"
)

// Search narrows a query to rows that have the text, taken literally and in either case, in any of the columns.
func Search(query *gorm.DB, text string, columns ...string) *gorm.DB {
	if text = strings.TrimSpace(text); text == "" || len(columns) == 0 {
		return query
	}
	pattern := "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(text) + "%"
	like := " LIKE ? ESCAPE '!'"
	if query.Name() == "mysql" {
		like = " LIKE ? COLLATE " + collation + " ESCAPE '!'" // else it would follow a column that is compared exactly
	}
	return query.Where("("+strings.Join(columns, like+" OR ")+like+")", slices.Repeat([]any{pattern}, len(columns))...)
}

// InScope narrows a query to rows whose column names a department in the scope.
func InScope(query *gorm.DB, column string, scope model.Scope) *gorm.DB {
	switch {
	case scope.All:
		return query
	case len(scope.Depts) == 0:
		return query.Where("1 = 0")
	}
	return query.Where(column+" IN ?", scope.Depts)
}

// Filter narrows a query by a condition with one ?, unless the value is its type's zero.
func Filter[V comparable](query *gorm.DB, condition string, value V) *gorm.DB {
	var unset V
	if value == unset {
		return query
	}
	if at, isTime := any(value).(time.Time); isTime {
		return query.Where(condition, storable(at))
	}
	return query.Where(condition, value)
}

// storable moves a time into the years that both databases can compare.
func storable(at time.Time) time.Time {
	switch at = at.UTC(); {
	case at.Year() < 1000:
		return time.Date(1000, 1, 1, 0, 0, 0, 0, time.UTC)
	case at.Year() > 9999:
		return time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)
	}
	return at
}

// FilterFlag narrows a query by a column that is "true" or "false", unless the value is empty.
func FilterFlag(query *gorm.DB, column, value string) *gorm.DB {
	if value == "" {
		return query
	}
	return query.Where(column+" = ?", value == "true")
}

// CreatedIn narrows a query to the rows whose created_at lies in the period.
func CreatedIn(query *gorm.DB, period model.LogPeriod) *gorm.DB {
	return Filter(Filter(query, "created_at >= ?", period.From), "created_at < ?", period.To)
}

// Logged returns what a cache.Limit needs to rebuild its count from a query's rows, by their created_at.
func Logged(query *gorm.DB, now time.Time, period time.Duration) (count int, age time.Duration, err error) {
	var rows int64
	query = query.Where("created_at > ?", now.Add(-period)).Session(&gorm.Session{})
	if err := query.Count(&rows).Error; err != nil || rows == 0 {
		return 0, 0, err
	}
	var oldest time.Time
	err = query.Select("created_at").Order("created_at").Limit(1).Scan(&oldest).Error
	return int(rows), now.Sub(oldest), err
}
