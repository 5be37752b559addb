package org

import (
	"context"
	"slices"

	"odograph/cache"
	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/audit"
	"odograph/service/store"
)

var (
	errNoRole        = model.NotFound("role_not_found", "there is no such role", "角色不存在")
	errAdminRole     = model.Forbidden("administrator_role", "only the name and description of the administrator's role can be changed", "管理员角色只能修改名称和描述")
	errRoleHeld      = model.Conflict("role_in_use", "users still hold the role %q; take it from them first, or disable it", "仍有用户拥有角色 %q，请先解除或改为停用")
	errHeldElsewhere = model.Forbidden("role_held_elsewhere", "users outside your departments hold the role %q", "您数据范围之外的用户也拥有角色 %q")
)

// RoleInput describes a new role.
type RoleInput struct {
	Name        string   `json:"name" minLength:"1" maxLength:"64"`
	Description string   `json:"description,omitempty" maxLength:"255"`
	Level       int      `json:"level" minimum:"1" maximum:"1000000" doc:"Smaller is stronger; at least the caller's own."`
	Permissions []string `json:"permissions" maxItems:"500"`
	DataScope   string   `json:"dataScope" enum:"all,dept,deptAndBelow,custom"`
	DeptIDs     []int64  `json:"deptIds,omitempty" maxItems:"10000" doc:"Of a custom scope, which includes the departments below them."`
	Enabled     *bool    `json:"enabled,omitempty"`
}

// RolePatch changes a role.
type RolePatch struct {
	Name        *string  `json:"name,omitempty" minLength:"1" maxLength:"64"`
	Description *string  `json:"description,omitempty" maxLength:"255"`
	Level       *int     `json:"level,omitempty" minimum:"1" maximum:"1000000"`
	Permissions []string `json:"permissions,omitempty" maxItems:"500"`
	DataScope   *string  `json:"dataScope,omitempty" enum:"all,dept,deptAndBelow,custom"`
	DeptIDs     []int64  `json:"deptIds,omitempty" maxItems:"10000"`
	Enabled     *bool    `json:"enabled,omitempty"`
}

// Roles lists the roles, which all departments share.
func (s *Service) Roles(ctx context.Context, q model.ListQuery) (model.Page[model.Role], error) {
	page, err := store.List[model.Role](s.db.Query(ctx), q, store.Listing{
		Search: []string{"name", "description"}, Sorts: map[string]string{"name": "name", "level": "level", "createdAt": "id"}, Default: "level",
	})
	return model.MapPage(page, s.auth.Complete), err
}

// Role reads one role.
func (s *Service) Role(ctx context.Context, id int64) (model.Role, error) {
	role, err := s.auth.Role(ctx, id)
	if model.IsNotFound(err) {
		return role, errNoRole
	}
	return role, err
}

// CreateRole adds a role with no more than the caller has.
func (s *Service) CreateRole(ctx context.Context, in RoleInput) (model.Role, error) {
	role := model.Role{Enabled: true}
	model.Apply(&role, in)
	err := s.auth.Change(ctx, func(tx *store.Tx, a *auth.Authority) error {
		if err := s.checkRole(a, "role:add", model.Role{}, &role); err != nil {
			return err
		}
		return store.Unique(tx.Create(&role).Error, errNameTaken.With(role.Name))
	})
	audit.Record(ctx, "role "+role.Name, nil, role)
	return role, err
}

// UpdateRole changes a role. The caller must have whatever it adds, for each user who holds it.
func (s *Service) UpdateRole(ctx context.Context, id int64, in RolePatch) (role model.Role, err error) {
	err = s.auth.Change(ctx, func(tx *store.Tx, a *auth.Authority) error {
		before, held, err := managedRole(tx, a, "role:edit", id)
		if err != nil {
			return err
		}
		role = before
		model.Apply(&role, in)
		granted := before
		if role.Enabled && !before.Enabled {
			granted.Permissions = nil
		}
		if err := s.checkRole(a, "role:edit", granted, &role); err != nil {
			return err
		}
		if id == model.AdminRoleID && (role.Level != before.Level || role.DataScope != before.DataScope || !role.Enabled || !slices.Equal(role.Permissions, before.Permissions)) {
			return errAdminRole
		}
		for _, h := range held {
			if refusal := a.MayGrant(a.GrantOf(granted, h.DeptID), a.GrantOf(role, h.DeptID)); refusal != nil {
				return refusal.At("permissions")
			}
		}
		audit.Record(ctx, "role "+before.Name, before, role)
		tx.Forget(cache.RoleKey(id))
		return store.Unique(tx.Rewrite(&role), errNameTaken.With(role.Name))
	})
	return role, err
}

// managedRole returns a role that is no stronger than the caller and held only within their scope.
func managedRole(tx *store.Tx, a *auth.Authority, permission string, id int64) (model.Role, []holding, error) {
	role, found := a.Roles[id]
	if !found {
		return role, nil, errNoRole
	}
	if refusal := a.MayUseLevel(role.Level); refusal != nil {
		return role, nil, refusal
	}
	held, err := holdings(tx, id)
	if slices.ContainsFunc(held, func(h holding) bool { return !a.Reaches(permission, h.DeptID) }) {
		return role, nil, errHeldElsewhere.With(role.Name)
	}
	return role, held, err
}

// checkRole tidies a role, and refuses what the caller may not put in it.
func (s *Service) checkRole(a *auth.Authority, permission string, before model.Role, role *model.Role) error {
	if role.DataScope != model.DataScopeCustom {
		role.DeptIDs = nil
	}
	role.Permissions, role.DeptIDs = asSet(role.Permissions), asSet(role.DeptIDs)
	if err := trimName(&role.Name, "name"); err != nil {
		return err
	}
	if err := s.permissions.Check(role.Permissions); err != nil {
		return err
	}
	if refusal := a.MayUseLevel(role.Level); refusal != nil {
		return refusal.At("level")
	}
	for _, id := range role.DeptIDs {
		if _, kept := slices.BinarySearch(before.DeptIDs, id); !kept && !a.Reaches(permission, id) {
			return model.ErrNoDept.With(id).At("deptIds")
		}
	}
	if refusal := a.MayDefine(before, *role); refusal != nil {
		return refusal.At("permissions")
	}
	return nil
}

// DeleteRole deletes a role that nobody holds.
func (s *Service) DeleteRole(ctx context.Context, id int64) error {
	return s.auth.Change(ctx, func(tx *store.Tx, a *auth.Authority) error {
		role, held, err := managedRole(tx, a, "role:del", id)
		switch {
		case err != nil:
			return err
		case id == model.AdminRoleID:
			return errAdminRole
		case len(held) > 0:
			return errRoleHeld.With(role.Name)
		}
		audit.Record(ctx, "role "+role.Name, role, nil)
		tx.Forget(cache.RoleKey(id))
		return tx.Delete(&role).Error
	})
}
