package vehicle

import (
	"context"

	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/store"
)

// narrowShare: a scope with less than one vehicle in so many finds its rows sooner by its vehicles than by the table's order.
const narrowShare = 20

// RowsInScope narrows a query of a table with a column vehicle_id to the rows whose vehicle is now in the
// scope. formerDept is SQL for the department of a row whose vehicle has been deleted.
func (s *Service) RowsInScope(ctx context.Context, query *gorm.DB, scope model.Scope, formerDept string) *gorm.DB {
	if scope.All {
		return query
	}
	listed, _ := s.directory.current(ctx) // it only chooses the way
	if listed.size(func(g group) bool { return scope.Has(g.dept) })*narrowShare < listed.count {
		query = query.Where("vehicle_id IN (SELECT id FROM (SELECT id FROM vehicles WHERE dept_id IN ? UNION SELECT id FROM deleted_vehicles) ids)", scope.Depts)
	}
	return store.InScope(query, "COALESCE((SELECT v.dept_id FROM vehicles v WHERE v.id = vehicle_id), "+formerDept+")", scope)
}
