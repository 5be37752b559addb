package org

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/store"
)

// User is a user with the names of what they belong to.
type User struct {
	model.User
	DeptName string   `json:"dept"`
	Roles    []string `json:"roles"`
	Posts    []string `json:"posts"`
}

// UserQuery filters the list of users.
type UserQuery struct {
	model.ListQuery
	DeptID  int64  `query:"deptId" doc:"This department and those below it."`
	RoleID  int64  `query:"roleId"`
	PostID  int64  `query:"postId"`
	Enabled string `query:"enabled" enum:"true,false"`
	Service string `query:"service" enum:"true,false"`
}

// Choice is a role or post that a form can offer.
type Choice struct {
	ID      int64  `json:"id"`
	Name    string `json:"name"`
	Level   int    `json:"level,omitempty"`
	Enabled bool   `json:"enabled"`
}

// Choices are the roles and posts, by name only, for those who manage users.
type Choices struct {
	Roles []Choice `json:"roles"`
	Posts []Choice `json:"posts"`
}

// Users lists the users in the caller's scope.
func (s *Service) Users(ctx context.Context, q UserQuery) (model.Page[User], error) {
	depts, err := s.auth.Depts(ctx)
	if err != nil {
		return model.Page[User]{}, err
	}
	scope := model.ScopeOf(ctx, "user:list")
	if q.DeptID != 0 {
		scope = scope.Within(depts.Below(q.DeptID))
	}
	query := store.InScope(s.db.Query(ctx), "dept_id", scope)
	query = store.Filter(query, "id IN (SELECT user_id FROM user_roles WHERE role_id = ?)", q.RoleID)
	query = store.Filter(query, "id IN (SELECT user_id FROM user_posts WHERE post_id = ?)", q.PostID)
	query = store.FilterFlag(store.FilterFlag(query, "enabled", q.Enabled), "service", q.Service)
	page, err := store.List[model.User](query, q.ListQuery, store.Listing{
		Search: []string{"username", "nickname", "phone", "email"},
		Sorts:  map[string]string{"username": "username", "nickname": "nickname", "enabled": "enabled", "createdAt": "id"},
	})
	if err != nil {
		return model.Page[User]{}, err
	}
	users, err := named(s.db.Query(ctx), depts, page.Items)
	return model.Page[User]{Items: users, Total: page.Total}, err
}

// User reads one user.
func (s *Service) User(ctx context.Context, id int64) (User, error) {
	return s.userIn(ctx, id, model.ScopeOf(ctx, "user:list"))
}

// Self reads the caller's own user.
func (s *Service) Self(ctx context.Context) (User, error) {
	return s.userIn(ctx, model.CallerOf(ctx).UserID, model.Scope{All: true})
}

func (s *Service) userIn(ctx context.Context, id int64, scope model.Scope) (User, error) {
	var user model.User
	if err := store.InScope(s.db.Query(ctx), "dept_id", scope).Where("id = ?", id).Take(&user).Error; err != nil {
		return User{}, store.Found(err, auth.ErrNoUser)
	}
	depts, err := s.auth.Depts(ctx)
	if err != nil {
		return User{}, err
	}
	users, err := named(s.db.Query(ctx), depts, []model.User{user})
	if err != nil {
		return User{}, err
	}
	return users[0], nil
}

// named adds the department, roles and posts of all the users with two statements.
func named(db *gorm.DB, depts *model.DeptTree, rows []model.User) ([]User, error) {
	users, byID, ids := make([]User, len(rows)), map[int64]*User{}, make([]int64, len(rows))
	for i, row := range rows {
		row.RoleIDs, row.PostIDs = []int64{}, []int64{}
		users[i], byID[row.ID], ids[i] = User{User: row, Roles: []string{}, Posts: []string{}}, &users[i], row.ID
		if dept := depts.Get(row.DeptID); dept != nil {
			users[i].DeptName = dept.Name
		}
	}
	var roles, posts []struct {
		UserID, ID int64
		Name       string
	}
	err := errors.Join(
		db.Raw("SELECT user_id, id, name FROM user_roles JOIN roles ON id = role_id WHERE user_id IN ? ORDER BY id", ids).Scan(&roles).Error,
		db.Raw("SELECT user_id, id, name FROM user_posts JOIN posts ON id = post_id WHERE user_id IN ? ORDER BY id", ids).Scan(&posts).Error)
	for _, role := range roles {
		user := byID[role.UserID]
		user.RoleIDs, user.Roles = append(user.RoleIDs, role.ID), append(user.Roles, role.Name)
	}
	for _, post := range posts {
		user := byID[post.UserID]
		user.PostIDs, user.Posts = append(user.PostIDs, post.ID), append(user.Posts, post.Name)
	}
	return users, err
}

// Choices returns the roles and posts.
func (s *Service) Choices(ctx context.Context) (Choices, error) {
	choices := Choices{Roles: []Choice{}, Posts: []Choice{}}
	err := errors.Join(
		s.db.Query(ctx).Raw("SELECT id, name, level, enabled FROM roles ORDER BY level, id").Scan(&choices.Roles).Error,
		s.db.Query(ctx).Raw("SELECT id, name, enabled FROM posts ORDER BY sort, id").Scan(&choices.Posts).Error)
	return choices, err
}
