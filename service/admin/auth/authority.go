package auth

import (
	"context"
	"slices"

	"odograph/model"
	"odograph/service/store"
)

var (
	// ErrStronger refuses a change to a user who outranks the caller.
	ErrStronger = model.Forbidden("stronger_user", "%s has a stronger role than you", "%s 的角色级别高于您")

	errStrongerRole = model.Forbidden("stronger_role", "the level %d is stronger than yours", "级别 %d 高于您的级别")
	errNotYours     = model.Forbidden("not_yours_to_grant", "you cannot grant %s, since you lack it or have it in fewer departments", "您没有 %s 权限或数据范围不足，无法授予")
	errHasMore      = model.Forbidden("user_has_more", "this would let you sign in as %s, who has rights that you lack", "%s 拥有您没有的权限，不能修改其登录凭据")
	errLastAdmin    = model.Conflict("last_administrator", "this would leave no administrator who can sign in", "必须保留至少一名可登录的管理员")
)

// Authority decides what a caller may change and hand out. It reads the rows inside the
// transaction, not the caches, so two changes that race cannot add up to more than either may do.
type Authority struct {
	Depts *model.DeptTree
	Roles map[int64]model.Role

	reach  *model.DeptTree // Depts, with room to grow
	caller *model.Caller   // resolved against reach
	token  model.Token     // the caller's, if they use one
}

// Grant is a set of permissions within one scope.
type Grant struct {
	Permissions []string
	Scope       model.Scope
}

// Change runs work in a transaction on admin data, with the caller's authority.
func (s *Service) Change(ctx context.Context, work func(*store.Tx, *Authority) error) error {
	return s.db.Change(ctx, func(tx *store.Tx) error {
		a, err := s.authority(tx, model.CallerOf(ctx))
		if err != nil {
			return err
		}
		return work(tx, a)
	})
}

func (s *Service) authority(tx *store.Tx, caller *model.Caller) (*Authority, error) {
	var depts []model.Dept
	if err := tx.Find(&depts).Error; err != nil {
		return nil, err
	}
	var roles []model.Role
	if err := tx.Find(&roles).Error; err != nil {
		return nil, err
	}
	a := Authority{Roles: map[int64]model.Role{}, caller: caller}.WithDepts(depts)
	for _, role := range roles {
		a.Roles[role.ID] = s.Complete(role)
	}
	if caller.UserID == 0 {
		return a, nil // the product's own work
	}
	user, err := ReadUser(tx.DB, caller.UserID)
	if err != nil && !model.IsNotFound(err) {
		return nil, err
	}
	if !user.Enabled || !a.Depts.Active(user.DeptID) {
		return nil, Disabled
	}
	a.caller = rightsOf(user, a.Roles, a.reach)
	if caller.TokenID != 0 {
		if err := tx.Take(&a.token, caller.TokenID).Error; err != nil {
			return nil, store.Found(err, errBadToken)
		}
		narrow(a.caller, a.token, a.reach)
	}
	return a, nil
}

// WithDepts returns the same caller's authority over other departments, as they would be after a change.
//
// For comparing scopes, each department gets one more child, with the negative of its id, that stands for all that
// may be put under it later. So "this department" never passes for "this department and below", even at a leaf.
func (a Authority) WithDepts(depts []model.Dept) *Authority {
	grown := slices.Clone(depts)
	for i := range depts {
		grown = append(grown, model.Dept{ID: -depts[i].ID, ParentID: &depts[i].ID})
	}
	a.Depts, a.reach = model.NewDeptTree(depts), model.NewDeptTree(grown)
	return &a
}

// Reaches tells whether the department exists and the caller has the permission in it.
func (a *Authority) Reaches(permission string, dept int64) bool {
	return a.Depts.Get(dept) != nil && a.caller.Scope(permission).Has(dept)
}

// Level is the caller's.
func (a *Authority) Level() int { return a.caller.Level }

// MayUseLevel refuses a role level that is stronger than the caller's.
func (a *Authority) MayUseLevel(level int) *model.Error {
	if level < a.caller.Level {
		return errStrongerRole.With(level)
	}
	return nil
}

// MayManage refuses another user who is stronger than the caller. Disabled roles count, since they may be enabled again.
func (a *Authority) MayManage(user model.User) error {
	if user.ID != a.caller.UserID && slices.ContainsFunc(user.RoleIDs, func(id int64) bool { return a.Roles[id].Level < a.caller.Level }) {
		return ErrStronger.With(user.Username)
	}
	return nil
}

// ManagedUser reads a user who is in the scope of the caller's permission and no stronger than the caller.
func (a *Authority) ManagedUser(tx *store.Tx, permission string, id int64) (model.User, error) {
	user, err := ReadUser(tx.DB, id)
	switch {
	case err != nil:
		return user, err
	case !a.Reaches(permission, user.DeptID):
		return user, ErrNoUser
	}
	return user, a.MayManage(user)
}

// GrantOf returns what the role gives a user of the department, whether or not it is enabled.
func (a *Authority) GrantOf(role model.Role, dept int64) Grant {
	return Grant{role.Permissions, a.reach.RoleScope(role, dept)}
}

// MayGrant refuses a change from one grant to another unless the caller has all that it adds.
func (a *Authority) MayGrant(before, after Grant) *model.Error {
	widens := !before.Scope.Covers(after.Scope)
	for _, permission := range after.Permissions {
		had, allowed := slices.Contains(before.Permissions, permission), a.caller.Scope(permission)
		if had && !widens {
			continue
		}
		if had {
			allowed = allowed.Union(before.Scope)
		}
		if !a.caller.Can(permission) || !allowed.Covers(after.Scope) {
			return errNotYours.With(permission)
		}
	}
	return nil
}

// MayDefine is MayGrant for a role as such, whoever comes to hold it. A scope that follows
// its holder must be one that the caller could give in some department.
func (a *Authority) MayDefine(before, after model.Role) *model.Error {
	if !after.FollowsUser() {
		return a.MayGrant(a.GrantOf(before, 0), a.GrantOf(after, 0))
	}
	for _, permission := range after.Permissions {
		if slices.Contains(before.Permissions, permission) && (before.DataScope == after.DataScope || after.DataScope == model.DataScopeDept) {
			continue
		}
		scope := a.caller.Scope(permission)
		if !scope.All && (len(scope.Depts) == 0 || after.DataScope == model.DataScopeDeptAndBelow && scope.Depts[0] > 0) {
			return errNotYours.With(permission)
		}
	}
	return nil
}

// MayBecome refuses to let the caller set a password, phone or mailbox of a user who has any right that the caller lacks.
func (a *Authority) MayBecome(user model.User) error {
	for _, id := range user.RoleIDs {
		if a.MayGrant(Grant{}, a.GrantOf(a.Roles[id], user.DeptID)) != nil {
			return errHasMore.With(user.Username)
		}
	}
	return nil
}

// KeepAdministrator fails unless someone with the administrator's role can still sign in.
func (a *Authority) KeepAdministrator(tx *store.Tx) error {
	var depts []int64
	err := tx.Model(&model.User{}).Joins("JOIN user_roles ON user_roles.user_id = users.id").
		Where("role_id = ? AND enabled AND password_hash <> ''", model.AdminRoleID).Pluck("dept_id", &depts).Error
	if err == nil && !slices.ContainsFunc(depts, a.Depts.Active) {
		return errLastAdmin
	}
	return err
}
