package auth

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

var (
	errNoToken       = model.NotFound("token_not_found", "there is no such API token", "API 令牌不存在")
	errNoServiceUser = model.Invalid("not_a_service_user", "a token belongs to you or to a service user in your scope", "令牌只能属于您本人或您数据范围内的服务用户").At("userId")
	errStrongerOwner = model.Forbidden("stronger_user", "the token's owner has a stronger role than you", "令牌所有者的角色级别高于您")
	errNotYours      = model.Forbidden("not_yours_to_grant", "you cannot grant %s, since you lack it or have it in fewer departments", "您没有 %s 权限或数据范围不足，无法授予")
	errOwnerLacks    = model.Invalid("owner_lacks_permission", "the token's owner does not have %s", "令牌所有者没有 %s 权限")
	errPastExpiry    = model.Invalid("expiry_in_past", "expiresAt has already passed", "过期时间不能早于当前时间").At("expiresAt")
)

// TokenInput describes a new API token.
type TokenInput struct {
	Name        string     `json:"name" minLength:"1" maxLength:"64"`
	Permissions []string   `json:"permissions" minItems:"1" maxItems:"500"`
	ExpiresAt   *time.Time `json:"expiresAt,omitempty"`
	DeptID      *int64     `json:"deptId,omitempty" doc:"Narrows the token to this department and those below it."`
	UserID      int64      `json:"userId,omitempty" doc:"A service user who is to own it; by default, the caller."`
}

// IssuedToken is a new API token with its text, which is never shown again.
type IssuedToken struct {
	model.Token
	Text string `json:"token"`
}

// TokenQuery filters the list of API tokens.
type TokenQuery struct {
	model.ListQuery
	UserID     int64  `query:"userId"`
	Permission string `query:"permission" maxLength:"64" doc:"Only tokens that name this permission."`
}

// CreateToken issues an API token with no more than both its owner and the caller have.
func (s *Service) CreateToken(ctx context.Context, in TokenInput) (IssuedToken, error) {
	if err := s.permissions.Check(in.Permissions); err != nil {
		return IssuedToken{}, err
	}
	if in.ExpiresAt != nil && !in.ExpiresAt.After(s.clock()) {
		return IssuedToken{}, errPastExpiry
	}
	caller := model.CallerOf(ctx)
	owner, err := s.tokenOwner(ctx, in.UserID)
	if err != nil {
		return IssuedToken{}, err
	}
	if in.DeptID != nil {
		if err := s.CheckDept(ctx, "token:add", *in.DeptID); err != nil {
			return IssuedToken{}, err
		}
	}
	for _, permission := range in.Permissions {
		if !caller.Can(permission) || !caller.Scope(permission).Covers(owner.Scope(permission)) {
			return IssuedToken{}, errNotYours.With(permission).At("permissions")
		}
		if !owner.Can(permission) {
			return IssuedToken{}, errOwnerLacks.With(permission).At("permissions")
		}
	}
	text := s.newAPIToken()
	token := model.Token{
		UserID: owner.UserID, Username: owner.Username, Name: in.Name, Hash: hashAPIToken(text),
		Permissions: slices.Compact(slices.Sorted(slices.Values(in.Permissions))), DeptID: in.DeptID, ExpiresAt: in.ExpiresAt,
	}
	err = s.db.Tx(ctx, func(tx *store.Tx) error { return tx.Create(&token).Error })
	audit.Record(ctx, "token "+token.Name, nil, token)
	return IssuedToken{Token: token, Text: text}, err
}

func (s *Service) tokenOwner(ctx context.Context, id int64) (*model.Caller, error) {
	caller := model.CallerOf(ctx)
	id = cmp.Or(id, caller.UserID)
	user, err := s.User(ctx, id)
	if err != nil && !model.IsNotFound(err) {
		return nil, err
	}
	if id != caller.UserID && (!user.Service || !caller.Scope("token:add").Has(user.DeptID)) {
		return nil, errNoServiceUser
	}
	return s.noStronger(ctx, user)
}

func (s *Service) noStronger(ctx context.Context, user model.User) (*model.Caller, error) {
	owner, err := s.Rights(ctx, user)
	if err == nil && owner.Level < model.CallerOf(ctx).Level {
		return nil, errStrongerOwner
	}
	return owner, err
}

// tokensFor selects the caller's own tokens and those of users in the permission's scope.
func (s *Service) tokensFor(ctx context.Context, permission string) *gorm.DB {
	caller := model.CallerOf(ctx)
	query := s.db.Query(ctx).Select("tokens.*, users.username").Joins("JOIN users ON users.id = tokens.user_id")
	switch scope := caller.Scope(permission); {
	case caller.TokenID != 0: // it may be narrower than its owner
		query = store.InScope(query, "users.dept_id", scope)
	case !scope.All:
		query = query.Where("(users.id = ? OR users.dept_id IN ?)", caller.UserID, scope.Depts)
	}
	return query
}

// Tokens lists API tokens.
func (s *Service) Tokens(ctx context.Context, q TokenQuery) (model.Page[model.Token], error) {
	query := store.Filter(s.tokensFor(ctx, "token:list"), "tokens.user_id = ?", q.UserID)
	if q.Permission != "" {
		query = store.Search(query, `"`+q.Permission+`"`, "tokens.permissions")
	}
	return store.List[model.Token](query, q.ListQuery, store.Listing{
		ID: "tokens.id", Search: []string{"tokens.name", "users.username"},
		Sorts: map[string]string{
			"name": "tokens.name", "username": "users.username", "createdAt": "tokens.id", "expiresAt": "tokens.expires_at", "lastUsedAt": "tokens.last_used_at",
		},
	})
}

// Token reads one API token.
func (s *Service) Token(ctx context.Context, id int64) (token model.Token, err error) {
	return token, store.Found(s.tokensFor(ctx, "token:list").Take(&token, id).Error, errNoToken)
}

// DeleteToken revokes an API token.
func (s *Service) DeleteToken(ctx context.Context, id int64) error {
	var token model.Token
	if err := s.tokensFor(ctx, "token:del").Take(&token, id).Error; err != nil {
		return store.Found(err, errNoToken)
	}
	owner, err := s.User(ctx, token.UserID)
	if err != nil {
		return err
	}
	if _, err := s.noStronger(ctx, owner); err != nil {
		return err
	}
	audit.Record(ctx, "token "+token.Name, token, nil)
	return s.db.Change(ctx, func(tx *store.Tx) error { return tx.Delete(&token).Error })
}
