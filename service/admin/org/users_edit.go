package org

import (
	"cmp"
	"context"

	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/audit"
	"odograph/service/store"
)

var errSelf = model.Conflict("own_account", "you cannot disable or delete your own account", "不能停用或删除自己的账号")

// UserInput describes a new user.
type UserInput struct {
	Username string  `json:"username" minLength:"1" maxLength:"64" doc:"Letters, digits and . _ @ -; stored in lower case."`
	Password string  `json:"password,omitempty" doc:"8 to 128 characters. Every user but a service user needs one."`
	DeptID   *int64  `json:"deptId,omitempty" doc:"By default, the caller's department."`
	RoleIDs  []int64 `json:"roleIds,omitempty" maxItems:"100"`
	PostIDs  []int64 `json:"postIds,omitempty" maxItems:"100"`
	Nickname string  `json:"nickname,omitempty" maxLength:"64"`
	Phone    *string `json:"phone,omitempty" maxLength:"32" doc:"Stored as +8613800000000."`
	Email    string  `json:"email,omitempty" maxLength:"254"`
	Service  bool    `json:"service,omitempty" doc:"A service user owns API tokens and cannot sign in."`
	Enabled  *bool   `json:"enabled,omitempty"`
}

// UserPatch changes a user.
type UserPatch struct {
	Username *string                `json:"username,omitempty" minLength:"1" maxLength:"64"`
	Password *string                `json:"password,omitempty" doc:"Resets the password, lifts a lock and ends the user's other logins."`
	DeptID   *int64                 `json:"deptId,omitempty"`
	RoleIDs  []int64                `json:"roleIds,omitempty" maxItems:"100"`
	PostIDs  []int64                `json:"postIds,omitempty" maxItems:"100"`
	Nickname *string                `json:"nickname,omitempty" maxLength:"64"`
	Phone    model.Nullable[string] `json:"phone,omitzero" nullable:"true" maxLength:"32"`
	Email    *string                `json:"email,omitempty" maxLength:"254"`
	Enabled  *bool                  `json:"enabled,omitempty"`
}

// CreateUser adds a user with no more rights than the caller has.
func (s *Service) CreateUser(ctx context.Context, in UserInput) (_ User, err error) {
	user := newUser(ctx)
	model.Apply(&user, in)
	if !in.Service || in.Password != "" {
		if user.PasswordHash, err = s.auth.HashPassword(ctx, in.Password); err != nil {
			return User{}, err
		}
	}
	err = s.auth.Change(ctx, func(tx *store.Tx, a *auth.Authority) error { return s.saveUser(ctx, tx, a, model.User{}, &user) })
	if err != nil {
		return User{}, err
	}
	return s.userIn(ctx, user.ID, model.Scope{All: true})
}

func newUser(ctx context.Context) model.User {
	return model.User{DeptID: cmp.Or(model.CallerOf(ctx).DeptID, model.RootDeptID), Enabled: true}
}

// UpdateUser changes a user who is no stronger than the caller.
func (s *Service) UpdateUser(ctx context.Context, id int64, in UserPatch) (_ User, err error) {
	var hash string
	if in.Password != nil {
		if hash, err = s.auth.HashPassword(ctx, *in.Password); err != nil {
			return User{}, err
		}
	}
	err = s.auth.Change(ctx, func(tx *store.Tx, a *auth.Authority) error {
		before, err := a.ManagedUser(tx, "user:edit", id)
		if err != nil {
			return err
		}
		user := before
		model.Apply(&user, in)
		user.PasswordHash = cmp.Or(hash, user.PasswordHash)
		if err := s.saveUser(ctx, tx, a, before, &user); err != nil {
			return err
		}
		return a.KeepAdministrator(tx)
	})
	if err != nil {
		return User{}, err
	}
	return s.userIn(ctx, id, model.Scope{All: true})
}

// UnlockUser lets a user who was locked out by failed sign-ins try again.
func (s *Service) UnlockUser(ctx context.Context, id int64) error {
	return s.auth.Change(ctx, func(tx *store.Tx, a *auth.Authority) error {
		user, err := a.ManagedUser(tx, "user:edit", id)
		if err != nil {
			return err
		}
		audit.Record(ctx, "user "+user.Username, nil, nil)
		return tx.Model(&user).UpdateColumn("unlocked_at", tx.NowFunc()).Error
	})
}

// DeleteUser deletes a user with their API tokens, and ends their logins.
func (s *Service) DeleteUser(ctx context.Context, id int64) error {
	return s.auth.Change(ctx, func(tx *store.Tx, a *auth.Authority) error {
		user, err := a.ManagedUser(tx, "user:del", id)
		if err != nil {
			return err
		}
		if id == model.CallerOf(ctx).UserID {
			return errSelf
		}
		audit.Record(ctx, "user "+user.Username, user, nil)
		if err := tx.Delete(&user).Error; err != nil {
			return err
		}
		if err := auth.EndLogins(tx, auth.Disabled, "user_id = ?", id); err != nil {
			return err
		}
		return a.KeepAdministrator(tx)
	})
}
