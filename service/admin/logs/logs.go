// Package logs reads the logs of operations, sign-ins and errors. It promises that a caller sees only the
// rows of users who were in their scope at the time, and none that tells of a record outside it.
// Nothing here changes a row: only their age removes them.
package logs

import (
	"context"
	"strings"

	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

// Service reads the logs.
type Service struct {
	db     *store.DB
	trail  *audit.Trail
	totals *store.Totals
}

// New makes the service.
func New(db *store.DB, trail *audit.Trail) *Service { return &Service{db, trail, store.NewTotals()} }

// Query holds the filters that all logs have.
type Query struct {
	model.ListQuery
	model.LogPeriod
	Username string `query:"username" maxLength:"64" doc:"The whole name."`
	DeptID   int64  `query:"deptId"`
}

// OperationQuery filters the operation log.
type OperationQuery struct {
	Query
	Operation string `query:"operation" maxLength:"64" doc:"An operation's id, such as updateUser."`
	RequestID string `query:"requestId" maxLength:"32"`
	Succeeded string `query:"succeeded" enum:"true,false"`
}

// LoginQuery filters the sign-in log.
type LoginQuery struct {
	Query
	Succeeded string `query:"succeeded" enum:"true,false"`
}

// ErrorQuery filters the error log.
type ErrorQuery struct {
	Query
	RequestID string `query:"requestId" maxLength:"32"`
}

func (s *Service) narrowed(ctx context.Context, permission string, q Query) *gorm.DB {
	query := store.CreatedIn(store.InScope(s.db.Query(ctx), "dept_id", model.ScopeOf(ctx, permission)), q.LogPeriod)
	return store.Filter(store.Filter(query, "username = ?", model.NormalUsername(q.Username)), "dept_id = ?", q.DeptID)
}

// newestFirst sorts only by time, since any other order would read a whole log.
func (s *Service) newestFirst(search ...string) store.Listing {
	return store.Listing{Search: search, Sorts: map[string]string{"createdAt": "created_at"}, Default: "-createdAt", Totals: s.totals}
}

// Operations lists writes and downloads.
func (s *Service) Operations(ctx context.Context, q OperationQuery) (model.Page[model.OperationLog], error) {
	query, err := s.trail.Readable(ctx, s.narrowed(ctx, "log:list", q.Query), model.ScopeOf(ctx, "log:list"))
	if err != nil {
		return model.Page[model.OperationLog]{}, err
	}
	query = store.Filter(query, "operation = ?", q.Operation)
	query = store.Filter(query, "request_id = ?", strings.TrimSpace(q.RequestID))
	switch q.Succeeded {
	case "true":
		query = query.Where("status < 400")
	case "false":
		query = query.Where("status >= 400")
	}
	return store.List[model.OperationLog](query, q.ListQuery, s.newestFirst("username", "object", "path", "address"))
}

// Logins lists attempts to sign in.
func (s *Service) Logins(ctx context.Context, q LoginQuery) (model.Page[model.LoginLog], error) {
	query := store.FilterFlag(s.narrowed(ctx, "log:list", q.Query), "succeeded", q.Succeeded)
	return store.List[model.LoginLog](query, q.ListQuery, s.newestFirst("username", "address"))
}

// Errors lists the requests that failed through the server's fault.
func (s *Service) Errors(ctx context.Context, q ErrorQuery) (model.Page[model.ErrorLog], error) {
	query := store.Filter(s.narrowed(ctx, "error:list", q.Query), "request_id = ?", strings.TrimSpace(q.RequestID))
	return store.List[model.ErrorLog](query, q.ListQuery, s.newestFirst("request_id", "path", "message"))
}
