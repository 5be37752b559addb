// Package audit owns the operation log and the error log. It promises that neither holds a
// request's body or a secret, and that a row which cannot be stored goes to the process's log.
package audit

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"odograph/model"
	"odograph/service/store"
)

const writeTimeout = time.Minute

// Trail writes the logs.
type Trail struct {
	db       *store.DB
	depts    func(context.Context) (*model.DeptTree, error)
	log      *slog.Logger
	node     string
	failures *rate.Limiter // a fault that fails every request must not also flood the logs
}

// NewTrail makes the trail of one node.
func NewTrail(db *store.DB, depts func(context.Context) (*model.DeptTree, error), log *slog.Logger, node string) *Trail {
	return &Trail{db: db, depts: depts, log: log, node: node, failures: rate.NewLimiter(5, 100)}
}

// Operation stores the row of the context's request, once it has been answered.
func (t *Trail) Operation(ctx context.Context, op *model.Operation, path string, status int, took time.Duration) {
	request := model.RequestOf(ctx)
	caller := request.Caller
	row := model.OperationLog{
		RequestID: request.ID, UserID: caller.UserID, Username: caller.Username, TokenID: caller.TokenID,
		Address: request.Address, Operation: op.ID, Method: op.Method, Path: model.Clip(path, 255), Status: status, DurationMs: took.Milliseconds(),
	}
	row.DeptID, row.WholeBranch = t.file(context.WithoutCancel(ctx), concerned(request, op))
	if request.Failure != nil {
		row.Code = request.Failure.Code
	} else if len(request.Changes) > 0 {
		row.Object, row.Changes = model.Clip(request.Changes[0].Object, 255), request.Changes
	}
	if err := t.store(ctx, &row); err != nil {
		t.log.Warn("an operation could not be logged in the database", "error", err,
			"request", row.RequestID, "user", row.Username, "address", row.Address, "operation", row.Operation, "path", row.Path, "status", status)
	}
}

// Failure logs a request that failed through the server's fault.
func (t *Trail) Failure(ctx context.Context, method, path string) {
	if !t.failures.Allow() {
		return
	}
	request := model.RequestOf(ctx)
	t.log.Error("a request failed", "request", request.ID, "method", method, "path", path, "error", request.Failure)
	_ = t.store(ctx, &model.ErrorLog{ // it is in the process's log either way
		RequestID: request.ID, Node: t.node, Username: request.Caller.Username, DeptID: errorDept(request.Caller), Address: request.Address,
		Method: model.Clip(method, 8), Path: model.Clip(path, 255), Message: model.Clip(request.Failure.Error(), 16_000),
	})
}

func (t *Trail) store(ctx context.Context, row any) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	return t.db.Insert(ctx, row)
}
