package store

import (
	"gorm.io/gorm"

	"odograph/model"
)

// CreatedIn narrows a query to the rows whose created_at lies in the period.
func CreatedIn(query *gorm.DB, period model.LogPeriod) *gorm.DB {
	return Filter(Filter(query, "created_at >= ?", period.From.UTC()), "created_at < ?", period.To.UTC())
}
