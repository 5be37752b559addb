package org

import (
	"cmp"
	"context"
	"slices"

	"odograph/cache"
	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/audit"
	"odograph/service/store"
)

const maxDeptDepth = 32

var (
	errRootStays = model.Conflict("root_dept", "the top department cannot be deleted", "不能删除顶级部门")
	errDeptInUse = model.Conflict("dept_in_use", "%q still has %s; move or delete them first", "部门 %q 下仍有%s，请先移走或删除")
	errOwnDept   = model.Conflict("own_dept", "this would disable your own department", "不能停用您自己所在的部门")
	errMoveGives = model.Forbidden("not_yours_to_grant", "the move would open the department to the role %q: %s", "移动后角色 %q 将可访问该部门：%s").At("parentId")
	wordsAnd     = phrase("%s, %s", "%s、%s")
)

// dependents are the records that keep a department from being deleted.
var dependents = []struct {
	table, column string
	counted       *model.Error
}{
	{"depts", "parent_id", phrase("departments (%d)", "下级部门（%d）")},
	{"users", "dept_id", phrase("users (%d)", "用户（%d）")},
	{"fleets", "dept_id", phrase("fleets (%d)", "车队（%d）")},
	{"vehicles", "dept_id", phrase("vehicles (%d)", "车辆（%d）")},
	{"alarm_rules", "dept_id", phrase("alarm rules (%d)", "告警规则（%d）")},
	{"fences", "dept_id", phrase("fences (%d)", "电子围栏（%d）")},
	{"files", "dept_id", phrase("files (%d)", "文件（%d）")},
}

// phrase is a part of a message, in both languages.
func phrase(en, zh string) *model.Error { return model.Conflict("", en, zh) }

// DeptInput describes a new department.
type DeptInput struct {
	Name     string `json:"name" minLength:"1" maxLength:"64"`
	ParentID *int64 `json:"parentId,omitempty" doc:"By default, the caller's department."`
	Sort     int    `json:"sort,omitempty" minimum:"-1000000" maximum:"1000000"`
	Enabled  *bool  `json:"enabled,omitempty"`
}

// DeptPatch changes a department.
type DeptPatch struct {
	Name     *string `json:"name,omitempty" minLength:"1" maxLength:"64"`
	ParentID *int64  `json:"parentId,omitempty" doc:"Moves the department, with all below it."`
	Sort     *int    `json:"sort,omitempty" minimum:"-1000000" maximum:"1000000"`
	Enabled  *bool   `json:"enabled,omitempty"`
}

// CreateDept adds a department.
func (s *Service) CreateDept(ctx context.Context, in DeptInput) (model.Dept, error) {
	dept := model.Dept{ParentID: new(cmp.Or(model.CallerOf(ctx).DeptID, model.RootDeptID)), Enabled: true}
	model.Apply(&dept, in)
	err := s.auth.Change(ctx, func(tx *store.Tx, a *auth.Authority) error {
		switch parent := *dept.ParentID; {
		case !a.Reaches("dept:add", parent):
			return model.ErrNoDept.With(parent).At("parentId")
		case a.Depts.Depth(parent) >= maxDeptDepth:
			return errTooDeep.With(maxDeptDepth)
		}
		return saveDept(tx, &dept)
	})
	audit.Record(ctx, "department "+dept.Name, nil, dept)
	return dept, err
}

func saveDept(tx *store.Tx, dept *model.Dept) error {
	if err := trimName(&dept.Name, "name"); err != nil {
		return err
	}
	tx.Forget(cache.DeptTreeKey)
	return store.Unique(save(tx, dept.ID, dept), errNameTaken.With(dept.Name))
}

// UpdateDept renames, moves, enables or disables a department.
func (s *Service) UpdateDept(ctx context.Context, id int64, in DeptPatch) (dept model.Dept, err error) {
	err = s.auth.Change(ctx, func(tx *store.Tx, a *auth.Authority) error {
		if !a.Reaches("dept:edit", id) {
			return errNoDept
		}
		before := *a.Depts.Get(id)
		dept = before
		model.Apply(&dept, in)
		all := slices.Clone(a.Depts.All)
		all[slices.IndexFunc(all, func(d model.Dept) bool { return d.ID == id })] = dept
		after := a.WithDepts(all)
		if in.ParentID != nil && (before.ParentID == nil || *before.ParentID != *in.ParentID) {
			if err := checkMove(tx, a, after, dept); err != nil {
				return err
			}
		}
		if a.Depts.Active(id) != after.Depts.Active(id) {
			if err := switchBranch(ctx, tx, after, id); err != nil {
				return err
			}
		}
		audit.Record(ctx, "department "+before.Name, before, dept)
		return saveDept(tx, &dept)
	})
	return dept, err
}

// checkMove treats a move as a grant: every role that reaches the new parent comes to reach the branch.
func checkMove(tx *store.Tx, a, after *auth.Authority, dept model.Dept) error {
	branch := a.Depts.Below(dept.ID)
	switch {
	case !a.Reaches("dept:edit", *dept.ParentID):
		return model.ErrNoDept.With(*dept.ParentID).At("parentId")
	case branch.Has(*dept.ParentID):
		return errCycle.With(dept.Name)
	case slices.ContainsFunc(branch.Depts, func(id int64) bool { return after.Depts.Depth(id) > maxDeptDepth }):
		return errTooDeep.With(maxDeptDepth)
	}
	held, err := holdings(tx, 0)
	checked := map[int64]bool{}
	for _, h := range held {
		role := a.Roles[h.RoleID]
		if checked[role.ID] {
			continue
		}
		checked[role.ID] = !role.FollowsUser()
		if refusal := a.MayGrant(a.GrantOf(role, h.DeptID), after.GrantOf(role, h.DeptID)); refusal != nil {
			return errMoveGives.With(role.Name, refusal)
		}
	}
	return err
}

// switchBranch follows a branch being enabled or disabled, which does the same to all its users.
func switchBranch(ctx context.Context, tx *store.Tx, after *auth.Authority, id int64) error {
	branch := after.Depts.Below(id)
	var stronger []string
	err := tx.Table("users").Joins("JOIN user_roles ON user_roles.user_id = users.id JOIN roles ON roles.id = user_roles.role_id").
		Where("users.dept_id IN ? AND roles.level < ?", branch.Depts, after.Level()).Limit(1).Pluck("users.id", &stronger).Error
	switch {
	case err != nil:
		return err
	case len(stronger) > 0:
		return auth.ErrStronger.With(phrase("a user of the department", "该部门的用户"))
	case after.Depts.Active(id):
		return nil
	case branch.Has(model.CallerOf(ctx).DeptID):
		return errOwnDept
	}
	if err := after.KeepAdministrator(tx); err != nil {
		return err
	}
	return auth.EndLogins(tx, auth.Disabled, "user_id IN (SELECT id FROM users WHERE dept_id IN ?)", branch.Depts)
}

// DeleteDept deletes an empty department, and takes it out of custom scopes.
func (s *Service) DeleteDept(ctx context.Context, id int64) error {
	return s.auth.Change(ctx, func(tx *store.Tx, a *auth.Authority) error {
		if !a.Reaches("dept:del", id) {
			return errNoDept
		}
		dept := *a.Depts.Get(id)
		if err := checkEmpty(tx, dept); err != nil {
			return err
		}
		for _, role := range a.Roles {
			if at := slices.Index(role.DeptIDs, id); at >= 0 {
				role.DeptIDs = slices.Delete(role.DeptIDs, at, at+1)
				tx.Forget(cache.RoleKey(role.ID))
				if err := tx.Rewrite(&role); err != nil {
					return err
				}
			}
		}
		audit.Record(ctx, "department "+dept.Name, dept, nil)
		tx.Forget(cache.DeptTreeKey)
		return tx.Delete(&dept).Error
	})
}

func checkEmpty(tx *store.Tx, dept model.Dept) error {
	if dept.ID == model.RootDeptID {
		return errRootStays
	}
	var found *model.Error
	for _, dependent := range dependents {
		var count int64
		if err := tx.Table(dependent.table).Where(dependent.column+" = ?", dept.ID).Count(&count).Error; err != nil {
			return err
		}
		switch {
		case count > 0 && found == nil:
			found = dependent.counted.With(count)
		case count > 0:
			found = wordsAnd.With(found, dependent.counted.With(count))
		}
	}
	if found != nil {
		return errDeptInUse.With(dept.Name, found)
	}
	return nil
}
