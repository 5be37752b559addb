package auth

import (
	"cmp"
	"context"
	"fmt"

	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/store"
)

// FirstUser is the name of the administrator that an installation starts with.
const FirstUser = "admin"

// CreateFirstUser creates the administrator if there is no user yet. It returns the password if it had to generate one.
func (s *Service) CreateFirstUser(ctx context.Context) (generated string, err error) {
	var ids []int64
	if err := s.db.Query(ctx).Model(&model.User{}).Limit(1).Pluck("id", &ids).Error; err != nil || len(ids) > 0 {
		return "", err
	}
	if s.cfg.AdminPassword == "" {
		generated = NewPassword()
	}
	hash, err := s.HashPassword(ctx, cmp.Or(s.cfg.AdminPassword, generated))
	if err != nil {
		return "", fmt.Errorf("auth.admin_password: %w", err)
	}
	err = s.db.Change(ctx, func(tx *store.Tx) error {
		user := model.User{Username: FirstUser, Nickname: "Administrator", PasswordHash: hash, DeptID: model.RootDeptID, Enabled: true}
		if err := tx.Create(&user).Error; err != nil {
			return err
		}
		return tx.Create(&model.UserRole{UserID: user.ID, RoleID: model.AdminRoleID}).Error
	})
	if store.IsDuplicate(err) {
		return "", nil // another node was first
	}
	return generated, err
}

// ResetPassword gives a user a generated password, lifts their lock and ends their logins, for whoever runs the server.
func (s *Service) ResetPassword(ctx context.Context, username string) (string, error) {
	password := NewPassword()
	hash, err := s.HashPassword(ctx, password)
	if err != nil {
		return "", err
	}
	return password, s.db.Change(ctx, func(tx *store.Tx) error {
		user, err := userNamed(tx.DB, username)
		if err != nil {
			return err
		}
		return SetPassword(ctx, tx, user.ID, hash)
	})
}

// SignInAs starts a login without a password, for whoever runs the server.
func (s *Service) SignInAs(ctx context.Context, username string) (Ticket, error) {
	user, err := userNamed(s.db.Query(ctx), username)
	if err != nil {
		return Ticket{}, err
	}
	return s.StartLogin(ctx, user, "shell")
}

func userNamed(query *gorm.DB, username string) (user model.User, err error) {
	err = query.Where("username = ? AND NOT service", model.NormalUsername(username)).Take(&user).Error
	return user, store.Found(err, errNoSuchName.With(username))
}

// SetPassword stores a new hash, lifts the user's lock and ends their logins other than the caller's. The transaction must be a Change.
func SetPassword(ctx context.Context, tx *store.Tx, userID int64, hash string) error {
	if err := tx.Model(&model.User{ID: userID}).Updates(map[string]any{"password_hash": hash, "unlocked_at": tx.NowFunc()}).Error; err != nil {
		return err
	}
	return EndLogins(tx, PasswordChanged, "user_id = ? AND id <> ?", userID, model.CallerOf(ctx).LoginID)
}

var errNoSuchName = model.NotFound("user_not_found", "no user who can sign in is named %q", "不存在名为 %q 的可登录用户")
