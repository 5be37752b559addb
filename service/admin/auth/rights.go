package auth

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"

	"gorm.io/gorm"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

// ErrNoUser is the answer for a user who is missing or outside the caller's scope.
var ErrNoUser = model.NotFound("user_not_found", "there is no such user", "用户不存在")

// deptTree is cached as the list of departments, and indexed once when it is read.
type deptTree struct{ *model.DeptTree }

func (t deptTree) MarshalJSON() ([]byte, error) { return json.Marshal(t.All) }

func (t *deptTree) UnmarshalJSON(data []byte) error {
	var all []model.Dept
	err := json.Unmarshal(data, &all)
	t.DeptTree = model.NewDeptTree(all)
	return err
}

// Depts returns every department, from the cache.
func (s *Service) Depts(ctx context.Context) (*model.DeptTree, error) {
	tree, err := s.depts.Get(ctx, cache.DeptTreeKey, func(ctx context.Context) (deptTree, error) {
		var all []model.Dept
		err := s.db.Query(ctx).Order("sort, id").Find(&all).Error
		return deptTree{model.NewDeptTree(all)}, err
	})
	return tree.DeptTree, err
}

// CheckDept refuses a deptId that does not exist or is outside the scope of the caller's permission.
func (s *Service) CheckDept(ctx context.Context, permission string, id int64) error {
	depts, err := s.Depts(ctx)
	if err == nil && (depts.Get(id) == nil || !model.ScopeOf(ctx, permission).Has(id)) {
		return model.ErrNoDept.With(id).At("deptId")
	}
	return err
}

// Role returns a role, from the cache.
func (s *Service) Role(ctx context.Context, id int64) (model.Role, error) {
	role, err := s.roles.Get(ctx, cache.RoleKey(id), func(ctx context.Context) (role model.Role, err error) {
		err = s.db.Query(ctx).Take(&role, id).Error
		return role, store.Found(err, model.ErrNotFound)
	})
	return s.Complete(role), err
}

// Complete gives the administrator's role every permission, and returns any other as it is.
func (s *Service) Complete(role model.Role) model.Role {
	if role.ID == model.AdminRoleID {
		role.Permissions = s.permissions.All()
	}
	return role
}

// Rights returns what a user with the given department and roles may do, enabled or not.
func (s *Service) Rights(ctx context.Context, user model.User) (*model.Caller, error) {
	depts, err := s.Depts(ctx)
	if err != nil {
		return nil, err
	}
	roles := map[int64]model.Role{}
	for _, id := range user.RoleIDs {
		if roles[id], err = s.Role(ctx, id); err != nil && !errors.Is(err, model.ErrNotFound) {
			return nil, err
		}
	}
	return rightsOf(user, roles, depts), nil
}

func rightsOf(user model.User, roles map[int64]model.Role, depts *model.DeptTree) *model.Caller {
	caller := &model.Caller{UserID: user.ID, Username: user.Username, DeptID: user.DeptID, Level: math.MaxInt32, Grants: map[string]model.Scope{}}
	for _, id := range user.RoleIDs {
		role := roles[id]
		if !role.Enabled {
			continue
		}
		caller.Level = min(caller.Level, role.Level)
		scope := depts.RoleScope(role, user.DeptID)
		for _, permission := range role.Permissions {
			caller.Grants[permission] = scope.Union(caller.Grants[permission])
		}
	}
	return caller
}

// ReadUser reads a user with their role and post ids, whatever the caller's scope. A missing one is [ErrNoUser].
func ReadUser(db *gorm.DB, id int64) (model.User, error) {
	db, user := db.Session(&gorm.Session{}), model.User{RoleIDs: []int64{}, PostIDs: []int64{}}
	if err := db.Where("id = ?", id).Take(&user).Error; err != nil {
		return user, store.Found(err, ErrNoUser)
	}
	err := errors.Join(
		db.Model(&model.UserRole{}).Where("user_id = ?", id).Order("role_id").Pluck("role_id", &user.RoleIDs).Error,
		db.Model(&model.UserPost{}).Where("user_id = ?", id).Order("post_id").Pluck("post_id", &user.PostIDs).Error)
	return user, err
}

// User is ReadUser outside a transaction.
func (s *Service) User(ctx context.Context, id int64) (model.User, error) {
	return ReadUser(s.db.Query(ctx), id)
}

func (s *Service) activeUser(ctx context.Context, id int64) (model.User, *model.Caller, error) {
	user, err := s.User(ctx, id)
	if err != nil && !errors.Is(err, ErrNoUser) {
		return user, nil, err
	}
	depts, err := s.Depts(ctx)
	if err != nil {
		return user, nil, err
	}
	if !user.Enabled || !depts.Active(user.DeptID) {
		return user, nil, Disabled
	}
	caller, err := s.Rights(ctx, user)
	return user, caller, err
}

// Me is the reply of /auth/me.
type Me struct {
	User        model.User   `json:"user"`
	Level       int          `json:"level" doc:"Of the strongest role; smaller is stronger."`
	Permissions []string     `json:"permissions"`
	Menus       []model.Menu `json:"menus"`
}

// describe encodes the caller's Me. An API token gets no menus, and not its owner's contacts.
func (s *Service) describe(ctx context.Context, user model.User, caller *model.Caller) error {
	me := Me{User: user, Level: caller.Level, Permissions: slices.AppendSeq([]string{}, maps.Keys(caller.Grants)), Menus: []model.Menu{}}
	slices.Sort(me.Permissions)
	if caller.TokenID != 0 {
		me.User.Phone, me.User.Email = nil, ""
	} else {
		all, err := s.Menus(ctx)
		if err != nil {
			return err
		}
		me.Menus = model.MenuTree(all, 0, func(menu model.Menu) bool {
			return menu.Enabled && (menu.Permission == "" || caller.Can(menu.Permission)) && (menu.Path != "" || len(menu.Children) > 0)
		})
	}
	var err error
	caller.Me, err = json.Marshal(me)
	return err
}

// Menus returns every menu entry in display order, from the cache.
func (s *Service) Menus(ctx context.Context) ([]model.Menu, error) {
	return s.menus.Get(ctx, cache.MenusKey, func(ctx context.Context) (all []model.Menu, err error) {
		err = s.db.Query(ctx).Order("sort, id").Find(&all).Error
		return all, err
	})
}
