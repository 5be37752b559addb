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

// maxIssuers keeps a chain of tokens within the 15 levels that MySQL cascades through.
const maxIssuers = 4

var (
	errNoToken       = model.NotFound("token_not_found", "there is no such API token", "API 令牌不存在")
	errNoServiceUser = model.Invalid("not_a_service_user", "a token belongs to you or to a service user in your scope", "令牌只能属于您本人或您数据范围内的服务用户").At("userId")
	errOwnerLacks    = model.Invalid("owner_lacks_permission", "the token's owner does not have %s", "令牌所有者没有 %s 权限")
	errOutlives      = model.Forbidden("outlives_token", "a token cannot issue one that lasts longer than itself", "令牌不能签发有效期比自身更长的令牌").At("expiresAt")
	errLongChain     = model.Forbidden("token_chain_too_long",
		"this token descends from %d others, and can issue no more; use a login or an earlier token", "该令牌之上已有 %d 级令牌，不能继续签发；请登录后创建").With(maxIssuers)
	errPastExpiry = model.Invalid("expiry_in_past", "expiresAt has already passed", "过期时间不能早于当前时间").At("expiresAt")
	errFarExpiry  = model.Invalid("expiry_too_far", "expiresAt is after the year 9999; leave it out for a token that never expires", "过期时间不能晚于 9999 年；永不过期请留空").At("expiresAt")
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
	if in.ExpiresAt != nil && in.ExpiresAt.UTC().Year() > 9999 {
		return IssuedToken{}, errFarExpiry
	}
	if in.DeptID != nil {
		if err := s.CheckDept(ctx, "token:add", *in.DeptID); err != nil {
			return IssuedToken{}, err
		}
	}
	text := s.newAPIToken()
	token := model.Token{
		UserID: cmp.Or(in.UserID, model.CallerOf(ctx).UserID), Name: in.Name, Hash: hashAPIToken(text),
		Permissions: slices.Compact(slices.Sorted(slices.Values(in.Permissions))), DeptID: in.DeptID, ExpiresAt: in.ExpiresAt,
	}
	err := s.Change(ctx, func(tx *store.Tx, a *Authority) error {
		if err := a.admitToken(tx, &token); err != nil {
			return err
		}
		return tx.Create(&token).Error
	})
	audit.Record(ctx, "token "+token.Name, nil, token)
	return IssuedToken{Token: token, Text: text}, err
}

// inherit ties a new token to the caller's, if they use one: to its life, department and expiry.
func (a *Authority) inherit(tx *store.Tx, token *model.Token) error {
	if a.token.ID == 0 {
		return nil
	}
	token.IssuerID, token.DeptID, token.ExpiresAt = &a.token.ID, cmp.Or(token.DeptID, a.token.DeptID), cmp.Or(token.ExpiresAt, a.token.ExpiresAt)
	if a.token.ExpiresAt != nil && token.ExpiresAt.After(*a.token.ExpiresAt) {
		return errOutlives
	}
	issuers, err := issuersOf(tx.DB, *token)
	if len(issuers) > maxIssuers {
		return errLongChain
	}
	return err
}

// issuersOf returns the token that issued this one, the one that issued that, and so on.
func issuersOf(query *gorm.DB, token model.Token) (issuers []model.Token, err error) {
	for id := token.IssuerID; id != nil; {
		var issuer model.Token
		if err := query.Take(&issuer, *id).Error; err != nil {
			return nil, store.Found(err, errBadToken)
		}
		issuers, id = append(issuers, issuer), issuer.IssuerID
	}
	return issuers, nil
}

// admitToken checks a new token.
func (a *Authority) admitToken(tx *store.Tx, token *model.Token) error {
	if err := a.inherit(tx, token); err != nil {
		return err
	}
	owner, err := ReadUser(tx.DB, token.UserID)
	if err != nil && !model.IsNotFound(err) {
		return err
	}
	if err != nil || owner.ID != a.caller.UserID && (!owner.Service || !a.caller.Scope("token:add").Has(owner.DeptID)) {
		return errNoServiceUser
	}
	if err := a.MayManage(owner); err != nil {
		return err
	}
	token.Username = owner.Username
	rights := rightsOf(owner, a.Roles, a.reach)
	narrow(rights, *token, a.reach)
	for _, permission := range token.Permissions {
		if err := a.MayGrant(Grant{}, Grant{[]string{permission}, rights.Scope(permission)}); err != nil {
			return err.At("permissions")
		}
		if !rights.Can(permission) {
			return errOwnerLacks.With(permission).At("permissions")
		}
	}
	return nil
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
	err = s.tokensFor(ctx, "token:list").Take(&token, id).Error
	return token, store.Found(err, errNoToken)
}

// DeleteToken revokes an API token, and all that descend from it.
func (s *Service) DeleteToken(ctx context.Context, id int64) error {
	var token model.Token
	if err := s.tokensFor(ctx, "token:del").Take(&token, id).Error; err != nil {
		return store.Found(err, errNoToken)
	}
	audit.Record(ctx, "token "+token.Name, token, nil)
	return s.Change(ctx, func(tx *store.Tx, a *Authority) error {
		owner, err := ReadUser(tx.DB, token.UserID)
		if err == nil {
			err = a.MayManage(owner)
		}
		if err != nil {
			return err
		}
		return tx.Delete(&token).Error
	})
}
