package org

import (
	"context"
	"reflect"
	"regexp"
	"slices"
	"unicode/utf8"

	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/audit"
	"odograph/service/store"
)

var (
	usernamePattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._@-]{0,63}$`)

	errUsername      = model.Invalid("bad_username", "a user name has up to 64 letters, digits and . _ @ -, and starts with a letter or digit", "用户名最多 64 个字符，只能包含文字、数字和 . _ @ -，且以文字或数字开头").At("username")
	errUsernameTaken = model.Conflict("username_taken", "the user name %q is taken", "用户名 %q 已存在").At("username")
	errServiceSignIn = model.Invalid("service_user", "a service user cannot sign in, so it has no password or phone", "服务用户不能登录，因此不能设置密码或手机号")
	errKindFixed     = model.Invalid("service_fixed", "a person cannot become a service user, nor the reverse", "普通用户与服务用户不能互相转换").At("service")
	errNickname      = model.Invalid("too_long", "a nickname has at most 64 characters", "昵称最多 64 个字符").At("nickname")
	errUnknownRole   = model.Invalid("role_not_found", "there is no role %v", "角色 %v 不存在").At("roleIds")
	errUnknownPost   = model.Invalid("post_not_found", "there is no enabled post %v", "岗位 %v 不存在或已停用").At("postIds")
)

// saveUser checks and writes a user, whose earlier row is zero if they are new.
func (s *Service) saveUser(ctx context.Context, tx *store.Tx, a *auth.Authority, before model.User, user *model.User) error {
	if err := s.tidyUser(user); err != nil {
		return err
	}
	if before.ID != 0 && before.Service != user.Service {
		return errKindFixed
	}
	if err := checkRights(a, before, *user); err != nil {
		return err
	}
	if user.ID == model.CallerOf(ctx).UserID && user.ID != 0 && (!user.Enabled || !a.Depts.Active(user.DeptID)) {
		return errSelf
	}
	if err := checkPosts(tx, before, *user); err != nil {
		return err
	}
	if err := save(tx, user.ID, user); err != nil {
		return whichTaken(tx, *user, err)
	}
	if err := link(tx, "user_roles", "role_id", user.ID, before.RoleIDs, user.RoleIDs); err != nil {
		return err
	}
	if err := link(tx, "user_posts", "post_id", user.ID, before.PostIDs, user.PostIDs); err != nil {
		return err
	}
	if before.ID == 0 {
		audit.Record(ctx, "user "+user.Username, nil, user)
		return nil
	}
	auth.RecordUser(ctx, before, *user)
	if !user.Enabled || !a.Depts.Active(user.DeptID) {
		if err := auth.EndLogins(tx, auth.Disabled, "user_id = ?", user.ID); err != nil {
			return err
		}
	}
	if user.PasswordHash != before.PasswordHash {
		return auth.SetPassword(ctx, tx, user.ID, user.PasswordHash)
	}
	return nil
}

// tidyUser gives each field its one spelling.
func (s *Service) tidyUser(user *model.User) (err error) {
	user.Username, user.RoleIDs, user.PostIDs = model.NormalUsername(user.Username), asSet(user.RoleIDs), asSet(user.PostIDs)
	if !usernamePattern.MatchString(user.Username) {
		return errUsername
	}
	if utf8.RuneCountInString(user.Nickname) > 64 {
		return errNickname
	}
	if user.Phone != nil && *user.Phone == "" {
		user.Phone = nil
	}
	if user.Phone != nil {
		phone, err := auth.NormalPhone(*user.Phone, s.region)
		if err != nil {
			return err
		}
		user.Phone = &phone
	}
	if user.Service && (user.PasswordHash != "" || user.Phone != nil) {
		return errServiceSignIn
	}
	if user.Email != "" {
		user.Email, err = auth.NormalEmail(user.Email)
	}
	return err
}

// checkRights refuses a change that gives the user, or the caller through the user, anything that the caller lacks.
func checkRights(a *auth.Authority, before, user model.User) error {
	permission := "user:edit"
	if before.ID == 0 {
		permission = "user:add"
	}
	if !a.Reaches(permission, user.DeptID) {
		return model.ErrNoDept.With(user.DeptID).At("deptId")
	}
	active := func(u model.User) bool { return u.Enabled && a.Depts.Active(u.DeptID) }
	revived := active(user) && !active(before)
	for _, id := range user.RoleIDs {
		role, found := a.Roles[id]
		if !found {
			return errUnknownRole.With(id)
		}
		var had auth.Grant
		if slices.Contains(before.RoleIDs, id) && !revived {
			had = a.GrantOf(role, before.DeptID)
		} else if refusal := a.MayUseLevel(role.Level); refusal != nil {
			return refusal.At("roleIds")
		}
		if refusal := a.MayGrant(had, a.GrantOf(role, user.DeptID)); refusal != nil {
			return refusal.At("roleIds")
		}
	}
	if user.PasswordHash != before.PasswordHash || !reflect.DeepEqual(user.Phone, before.Phone) || user.Email != before.Email {
		// The roles that they had count too, since someone may give those back.
		if err := a.MayBecome(before); err != nil {
			return err
		}
	}
	return nil
}

func checkPosts(tx *store.Tx, before, user model.User) error {
	added := slices.DeleteFunc(slices.Clone(user.PostIDs), func(id int64) bool { return slices.Contains(before.PostIDs, id) })
	if len(added) == 0 {
		return nil
	}
	var open []int64
	if err := tx.Model(&model.Post{}).Where("id IN ? AND enabled", added).Pluck("id", &open).Error; err != nil {
		return err
	}
	for _, id := range added {
		if !slices.Contains(open, id) {
			return errUnknownPost.With(id)
		}
	}
	return nil
}

// whichTaken names the unique field that a write clashed on.
func whichTaken(tx *store.Tx, user model.User, err error) error {
	if !store.IsDuplicate(err) {
		return err
	}
	var others int64
	if err := tx.Model(&model.User{}).Where("username = ? AND id <> ?", user.Username, user.ID).Count(&others).Error; err != nil {
		return err
	}
	if others > 0 {
		return errUsernameTaken.With(user.Username)
	}
	return auth.ErrPhoneTaken
}

// link replaces a user's rows in a table of pairs.
func link(tx *store.Tx, table, column string, userID int64, before, after []int64) error {
	if slices.Equal(before, after) {
		return nil
	}
	if err := tx.Exec("DELETE FROM "+table+" WHERE user_id = ?", userID).Error; err != nil || len(after) == 0 {
		return err
	}
	rows := make([]map[string]any, len(after))
	for i, id := range after {
		rows[i] = map[string]any{"user_id": userID, column: id}
	}
	return tx.Table(table).Create(rows).Error
}
