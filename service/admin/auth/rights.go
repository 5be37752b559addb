package auth

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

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

// Role returns a role, from the cache. The administrator's comes with every permission.
func (s *Service) Role(ctx context.Context, id int64) (model.Role, error) {
	role, err := s.roles.Get(ctx, cache.RoleKey(id), func(ctx context.Context) (role model.Role, err error) {
		return role, store.Found(s.db.Query(ctx).Take(&role, id).Error, model.ErrNotFound)
	})
	if id == model.AdminRoleID {
		role.Permissions = s.permissions.All()
	}
	return role, err
}

// Rights returns what a user with the given department and roles may do, enabled or not.
func (s *Service) Rights(ctx context.Context, user model.User) (*model.Caller, error) {
	depts, err := s.Depts(ctx)
	if err != nil {
		return nil, err
	}
	caller := &model.Caller{UserID: user.ID, Username: user.Username, DeptID: user.DeptID, Level: math.MaxInt32, Grants: map[string]model.Scope{}}
	for _, id := range user.RoleIDs {
		role, err := s.Role(ctx, id)
		if err != nil && !errors.Is(err, model.ErrNotFound) {
			return nil, err
		}
		if !role.Enabled {
			continue
		}
		caller.Level = min(caller.Level, role.Level)
		scope := depts.RoleScope(role, user.DeptID)
		for _, permission := range role.Permissions {
			caller.Grants[permission] = scope.Union(caller.Grants[permission])
		}
	}
	return caller, nil
}

// User reads a user with their role ids, whatever the caller's scope.
func (s *Service) User(ctx context.Context, id int64) (model.User, error) {
	user := model.User{RoleIDs: []int64{}}
	if err := s.db.Query(ctx).Take(&user, id).Error; err != nil {
		return user, store.Found(err, model.ErrNotFound)
	}
	return user, s.db.Query(ctx).Model(&model.UserRole{}).Where("user_id = ?", id).Order("role_id").Pluck("role_id", &user.RoleIDs).Error
}

func (s *Service) activeUser(ctx context.Context, id int64) (model.User, *model.Caller, error) {
	user, err := s.User(ctx, id)
	if err != nil && !errors.Is(err, model.ErrNotFound) {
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
		me.Menus = visibleMenus(all, 0, caller)
	}
	var err error
	caller.Me, err = json.Marshal(me)
	return err
}

// Menus returns every menu entry in display order, from the cache.
func (s *Service) Menus(ctx context.Context) ([]model.Menu, error) {
	return s.menus.Get(ctx, cache.MenusKey, func(ctx context.Context) (all []model.Menu, err error) {
		return all, s.db.Query(ctx).Order("sort, id").Find(&all).Error
	})
}

// visibleMenus returns the tree under a parent (0 for the top), without groups that would be empty.
func visibleMenus(all []model.Menu, parent int64, caller *model.Caller) []model.Menu {
	visible := []model.Menu{}
	for _, menu := range all {
		under := menu.ParentID == nil && parent == 0 || menu.ParentID != nil && *menu.ParentID == parent
		if !under || !menu.Enabled || menu.Permission != "" && !caller.Can(menu.Permission) {
			continue
		}
		if menu.Children = visibleMenus(all, menu.ID, caller); menu.Path != "" || len(menu.Children) > 0 {
			visible = append(visible, menu)
		}
	}
	return visible
}
