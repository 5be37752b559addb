package alarm

import (
	"context"

	"odograph/model"
	"odograph/service/fleet/vehicle"
)

// confine makes the caller a rule's author, and narrows it to what they can see. placed says that
// its department was just chosen.
func (s *Service) confine(ctx context.Context, permission string, r *Rule, placed bool) error {
	caller := model.CallerOf(ctx)
	if !caller.Can(vehicle.PermList) {
		return model.ErrForbidden.With(vehicle.PermList)
	}
	if err := s.Organisation.CheckDept(ctx, permission, r.DeptID); err != nil {
		return err
	}
	depts, err := s.Organisation.Depts(ctx)
	if err != nil {
		return err
	}
	if placed {
		r.Scope = model.ScopeOfDepts(r.DeptID)
		if r.DeptID == model.RootDeptID {
			r.Scope = model.Scope{All: true}
		}
	}
	r.AuthorID, r.Scope = caller.UserID, below(depts, r.Scope).Within(caller.Scope(permission)).Within(caller.Scope(vehicle.PermList))
	return nil
}

// reachOf returns the departments that a rule covers now. It follows its author's rights down, and into
// new departments below its own. When the author is deleted, it goes on with what they could see.
// authors remembers the rights that were looked up.
func (s *Service) reachOf(ctx context.Context, r *Rule, authors map[int64]*model.Caller) (model.Scope, error) {
	author, known := authors[r.AuthorID]
	if !known {
		user, err := s.Organisation.User(ctx, r.AuthorID)
		if err == nil {
			author, err = s.Organisation.Rights(ctx, user)
		}
		if err != nil && !model.IsNotFound(err) {
			return model.Scope{}, err
		}
		authors[r.AuthorID] = author
	}
	depts, err := s.Organisation.Depts(ctx)
	if err != nil || author == nil {
		return r.Scope, err
	}
	return below(depts, r.Scope).Within(author.Scope(vehicle.PermList)), nil
}

func below(depts *model.DeptTree, scope model.Scope) model.Scope {
	if scope.All {
		return scope
	}
	return depts.Below(scope.Depts...)
}
