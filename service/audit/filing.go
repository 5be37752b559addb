package audit

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"odograph/model"
)

// concerned returns the departments that a request's row may tell of: the caller's, and those of the records
// that it changed. Where those are not known, as for an import or a refusal, it is all that the caller could reach.
func concerned(request *model.Request, op *model.Operation) model.Scope {
	depts, known := []int64{request.Caller.DeptID}, request.Failure == nil && len(request.Changes) > 0
	for _, change := range request.Changes {
		depts, known = append(depts, change.Depts...), known && len(change.Depts) > 0
	}
	scope := model.ScopeOfDepts(depts...)
	if !known {
		for _, permission := range op.Permissions() {
			scope = scope.Union(request.Caller.Scope(permission))
		}
	}
	return scope
}

// file returns the department that a row about the scope is kept under, and whether it takes all below it too.
func (t *Trail) file(ctx context.Context, scope model.Scope) (dept int64, wholeBranch bool) {
	if len(scope.Depts) == 1 {
		return scope.Depts[0], false
	}
	if !scope.All {
		if tree, err := t.depts(ctx); err == nil {
			return tree.Common(scope.Depts), true
		}
	}
	return model.RootDeptID, true
}

// Readable narrows a query of the operation log's rows in a scope to those that tell of nothing outside it.
func (t *Trail) Readable(ctx context.Context, query *gorm.DB, scope model.Scope) (*gorm.DB, error) {
	if scope.All {
		return query, nil
	}
	tree, err := t.depts(ctx)
	if err != nil {
		return nil, err
	}
	if partial := tree.Partial(scope); len(partial) > 0 {
		query = query.Where("NOT (whole_branch AND dept_id IN ?)", partial)
	}
	return query, nil
}

// errorDept is the caller's department if their rights end there. Any other error may quote records of any department, and is filed under none.
func errorDept(caller *model.Caller) int64 {
	for _, scope := range caller.Grants {
		if !slices.Equal(scope.Depts, []int64{caller.DeptID}) {
			return 0
		}
	}
	return caller.DeptID
}
