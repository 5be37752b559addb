package auth

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"odograph/model"
	"odograph/service/store"
)

// An API token reads odo_<random>_<signature>. Only its SHA-256 is stored.
const apiTokenPrefix = "odo_"

func (s *Service) signAPIToken(random string) string {
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte(apiTokenPrefix + random))
	return apiTokenPrefix + random + "_" + hex.EncodeToString(mac.Sum(nil)[:8])
}

func (s *Service) newAPIToken() string { return s.signAPIToken(rand.Text()) }

func (s *Service) checkAPIToken(token string) error {
	random, _, _ := strings.Cut(strings.TrimPrefix(token, apiTokenPrefix), "_")
	if !hmac.Equal([]byte(token), []byte(s.signAPIToken(random))) {
		return errBadToken
	}
	return nil
}

func hashAPIToken(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

func (s *Service) readAPIToken(ctx context.Context, text string) (*credential, error) {
	var token model.Token
	if err := s.db.Query(ctx).Where("hash = ?", hashAPIToken(text)).Take(&token).Error; err != nil {
		return nil, store.Found(err, errBadToken)
	}
	issuers, err := issuersOf(s.db.Query(ctx), token)
	for i := 0; i < len(issuers) && err == nil; i++ {
		_, _, err = s.activeUser(ctx, issuers[i].UserID)
	}
	if err != nil {
		return nil, err
	}
	user, caller, err := s.activeUser(ctx, token.UserID)
	if err != nil {
		return nil, err
	}
	depts, err := s.Depts(ctx)
	if err != nil {
		return nil, err
	}
	narrow(caller, token, depts)
	c := &credential{caller: caller}
	if token.ExpiresAt != nil {
		c.expiresAt = *token.ExpiresAt
	}
	if token.LastUsedAt != nil {
		c.written.Store(token.LastUsedAt.UnixMilli())
	}
	return c, s.describe(ctx, user, caller)
}

// narrow turns an owner's rights into those of their token.
func narrow(rights *model.Caller, token model.Token, depts *model.DeptTree) {
	rights.TokenID = token.ID
	maps.DeleteFunc(rights.Grants, func(permission string, _ model.Scope) bool { return !slices.Contains(token.Permissions, permission) })
	if token.DeptID != nil {
		branch := depts.Below(*token.DeptID)
		for permission, scope := range rights.Grants {
			rights.Grants[permission] = scope.Within(branch)
		}
		rights.DeptID = *token.DeptID
	}
}
