package auth

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/mileusna/useragent"
	"gorm.io/gorm"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

// Why a login ended. Its browser is told the reason.
var (
	SignedOut       = model.Unauthorized("signed_out", "you have signed out", "您已退出登录")
	Kicked          = model.Unauthorized("kicked", "an administrator ended your login", "您已被管理员强制下线")
	Replaced        = model.Unauthorized("signed_in_elsewhere", "your account signed in somewhere else", "您的账号已在其他地方登录")
	PasswordChanged = model.Unauthorized("password_changed", "your password was changed; sign in again", "密码已修改，请重新登录")
	Disabled        = model.Unauthorized("account_disabled", "your account or its department is disabled or deleted", "您的账号或所属部门已被停用或删除")
	errExpired      = model.Unauthorized("login_expired", "your login has expired; sign in again", "登录已过期，请重新登录")
)

func reasonOf(code string) *model.Error {
	for _, reason := range []*model.Error{SignedOut, Kicked, Replaced, PasswordChanged, Disabled} {
		if reason.Code == code {
			return reason
		}
	}
	return errExpired
}

// Credentials is a sign-in by password.
type Credentials struct {
	Username string `json:"username" minLength:"1" maxLength:"64"`
	Password string `json:"password" minLength:"1" maxLength:"128"`
	CaptchaAnswer
}

// Ticket is a new login.
type Ticket struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// SignIn checks a captcha and a password, and starts a login.
func (s *Service) SignIn(ctx context.Context, given Credentials) (Ticket, error) {
	if err := s.SpendCaptcha(ctx, given.CaptchaAnswer); err != nil {
		return Ticket{}, err
	}
	user, err := s.CheckPassword(ctx, given.Username, given.Password)
	if err != nil {
		return Ticket{}, err
	}
	return s.StartLogin(ctx, user, "password")
}

// StartLogin signs in a user who has proved who they are, and logs it.
func (s *Service) StartLogin(ctx context.Context, user model.User, method string) (Ticket, error) {
	request, now := model.RequestOf(ctx), s.clock().UTC().Truncate(time.Millisecond)
	login := model.Login{
		ID: rand.Text(), UserID: user.ID, Address: request.Address, Browser: browserOf(request.UserAgent),
		LastSeenAt: now, ExpiresAt: now.Add(s.cfg.MaxLifetime),
	}
	err := s.storeLogin(ctx, user, &login)
	s.LogAttempt(ctx, user, method, err)
	if err != nil {
		return Ticket{}, err
	}
	s.startIdleTimer(ctx, login.ID, user.Username)
	claims := jwt.RegisteredClaims{ID: login.ID, ExpiresAt: jwt.NewNumericDate(login.ExpiresAt.Add(time.Second))} // exp is in whole seconds
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(s.key)
	return Ticket{Token: token, ExpiresAt: login.ExpiresAt}, err
}

func (s *Service) storeLogin(ctx context.Context, user model.User, login *model.Login) error {
	depts, err := s.Depts(ctx)
	if err != nil {
		return err
	}
	transact := s.db.Tx
	if s.cfg.SingleLogin {
		transact = s.db.Change
	}
	return transact(ctx, func(tx *store.Tx) error {
		var current model.User // locked, so that a reset that races this sign-in either refuses it or ends it
		if err := tx.Locked().Take(&current, user.ID).Error; err != nil {
			return store.Found(err, Disabled)
		}
		switch {
		case current.PasswordHash != user.PasswordHash:
			return PasswordChanged
		case !current.Enabled || current.Service || !depts.Active(current.DeptID):
			return Disabled
		case s.cfg.SingleLogin:
			if err := EndLogins(tx, Replaced, "user_id = ?", user.ID); err != nil {
				return err
			}
		}
		return tx.Create(login).Error
	})
}

// startIdleTimer may fail: the row then serves as the check.
func (s *Service) startIdleTimer(ctx context.Context, loginID, username string) {
	s.cache.Redis.Set(ctx, cache.LoginKey(loginID), username, s.cfg.IdleTimeout)
}

// SignOut ends the caller's login.
func (s *Service) SignOut(ctx context.Context) error {
	return s.db.Change(ctx, func(tx *store.Tx) error { return EndLogins(tx, SignedOut, "id = ?", model.CallerOf(ctx).LoginID) })
}

// EndLogins revokes the logins that match a condition. The transaction must be a Change.
func EndLogins(tx *store.Tx, reason *model.Error, condition string, args ...any) error {
	logins := tx.Model(&model.Login{}).Where("ended = ''").Where(condition, args...).Session(&gorm.Session{})
	var ids []string
	if err := logins.Pluck("id", &ids).Error; err != nil {
		return err
	}
	for _, id := range ids {
		tx.Forget(cache.LoginKey(id))
	}
	return logins.Update("ended", reason.Code).Error
}

// Online narrows a query of logins to those that have neither ended nor expired.
func (s *Service) Online(logins *gorm.DB) *gorm.DB {
	now := s.clock()
	return logins.Where("logins.ended = '' AND logins.expires_at > ? AND logins.last_seen_at > ?", now, now.Add(-s.longestIdle()))
}

func browserOf(userAgent string) string {
	agent := useragent.Parse(model.Clip(userAgent, 500))
	major, _, _ := strings.Cut(agent.Version, ".")
	return model.Clip(strings.Join(strings.Fields(agent.Name+" "+major+" "+agent.OS), " "), 100)
}
