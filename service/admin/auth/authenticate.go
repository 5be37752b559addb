package auth

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/redis/go-redis/v9"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

const (
	resolveTimeout = 10 * time.Second
	touchTimeout   = time.Second
	tokenUseEvery  = time.Minute // how often an API token's last use is written
)

var errBadToken = model.Unauthorized("invalid_token", "the token is not valid, has expired or was revoked", "令牌无效、已过期或已被撤销")

// credential is a login or API token that this node has resolved. It counts while the version of admin data stands.
type credential struct {
	caller    *model.Caller
	version   int64
	loginKey  string    // empty for an API token
	expiresAt time.Time // zero for never
	// In epoch milliseconds: its last use that this node knows of, and the last one in its row.
	seen, written atomic.Int64
}

// Authenticate returns who holds a login's or API token's text, with their rights as of now.
// Active says that a person caused the request, which renews a login.
func (s *Service) Authenticate(ctx context.Context, token string, active bool) (*model.Caller, error) {
	known, _ := s.credentials.Get(token)
	loginKey, err := s.loginKeyOf(token, known)
	if err != nil {
		return nil, err
	}
	var renewal time.Duration
	if active {
		renewal = s.cfg.IdleTimeout
	}
	timerRuns, err := s.cache.CheckIn(loginKey, renewal)
	if errors.Is(err, redis.Nil) {
		_ = s.db.SyncVersion(ctx) // failing that, the store's check follows within a second
	}
	now := s.clock()
	if known == nil || known.version < s.cache.Version() || s.idle(known, now, timerRuns) {
		if known, err = s.resolve(ctx, token, known); err != nil {
			return nil, err
		}
	}
	switch expired := !known.expiresAt.IsZero() && !now.Before(known.expiresAt); {
	case expired && loginKey == "":
		return nil, errBadToken
	case expired || s.idle(known, now, timerRuns):
		return nil, errExpired
	case active || loginKey == "":
		s.touch(ctx, known, now, timerRuns)
	}
	return known.caller, nil
}

// loginKeyOf checks a token's signature unless it is known, so that a made-up one costs no store a call.
func (s *Service) loginKeyOf(token string, known *credential) (string, error) {
	switch {
	case known != nil:
		return known.loginKey, nil
	case strings.HasPrefix(token, apiTokenPrefix):
		return "", s.checkAPIToken(token)
	}
	id, err := s.loginID(token)
	return cache.LoginKey(id), err
}

func (s *Service) loginID(token string) (string, error) {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return s.key, nil },
		jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired(), jwt.WithStrictDecoding(), jwt.WithTimeFunc(s.clock))
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return "", errExpired
	case err != nil:
		return "", errBadToken
	}
	return claims.ID, nil
}

// longestIdle is how old a live login's row can be, since it is written only every tenth of the idle timeout.
func (s *Service) longestIdle() time.Duration { return s.cfg.IdleTimeout + s.cfg.IdleTimeout/10 }

// idle goes by the timer in Redis, or by the last known use when Redis is down or lacks the key.
func (s *Service) idle(c *credential, now time.Time, timerRuns bool) bool {
	limit := s.cfg.IdleTimeout
	if timerRuns {
		limit = s.longestIdle()
	}
	return c.loginKey != "" && now.UnixMilli()-c.seen.Load() > limit.Milliseconds()
}

func (s *Service) touch(ctx context.Context, c *credential, now time.Time, timerRuns bool) {
	c.seen.Store(now.UnixMilli())
	every := tokenUseEvery
	if c.loginKey != "" {
		if every = s.cfg.IdleTimeout / 10; !timerRuns {
			s.startIdleTimer(ctx, c.caller.LoginID, c.caller.Username)
		}
	}
	written := c.written.Load()
	if now.UnixMilli()-written < every.Milliseconds() || !c.written.CompareAndSwap(written, now.UnixMilli()) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), touchTimeout)
	defer cancel()
	// A failure is not the request's: reads go on while the database is down.
	_ = s.db.Tx(ctx, func(tx *store.Tx) error {
		if c.loginKey == "" {
			return tx.Model(&model.Token{ID: c.caller.TokenID}).Update("last_used_at", now).Error
		}
		return tx.Model(&model.Login{ID: c.caller.LoginID}).Update("last_seen_at", now).Error
	})
}

// resolve reads a credential's rows, once for all requests that miss together.
func (s *Service) resolve(ctx context.Context, token string, earlier *credential) (*credential, error) {
	version := s.cache.Version()
	resolved, err, _ := s.resolving.Do(token+strconv.FormatInt(version, 10), func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), resolveTimeout)
		defer cancel()
		read := s.readLogin
		if strings.HasPrefix(token, apiTokenPrefix) {
			read = s.readAPIToken
		}
		c, err := read(ctx, token)
		if err != nil {
			return nil, err
		}
		c.version = version
		c.seen.Store(c.written.Load())
		if earlier != nil {
			c.seen.Store(max(c.seen.Load(), earlier.seen.Load()))
		}
		s.credentials.Set(token, c)
		return c, nil
	})
	if err != nil {
		return nil, err
	}
	return resolved.(*credential), nil
}

func (s *Service) readLogin(ctx context.Context, token string) (*credential, error) {
	id, err := s.loginID(token)
	if err != nil {
		return nil, err
	}
	var login model.Login
	if err := s.db.Query(ctx).Where("id = ?", id).Take(&login).Error; err != nil {
		return nil, store.Found(err, errExpired)
	}
	if login.Ended != "" {
		return nil, reasonOf(login.Ended)
	}
	user, caller, err := s.activeUser(ctx, login.UserID)
	if err != nil {
		return nil, err
	}
	caller.LoginID = id
	c := &credential{caller: caller, loginKey: cache.LoginKey(id), expiresAt: login.ExpiresAt}
	c.written.Store(login.LastSeenAt.UnixMilli())
	return c, s.describe(ctx, user, caller)
}
