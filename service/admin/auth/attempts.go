package auth

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

// Wrong passwords allowed in failureWindow. The limit of an account does not hold at addresses that
// its user has signed in from before, so a stranger cannot lock anyone out of their usual place.
const (
	failureWindow        = 15 * time.Minute
	failuresFromOnePlace = 8 // for one account from one address
	failuresOfAccount    = 20
	failuresOfAddress    = 50
)

var (
	errWrongPassword = model.Unauthorized("wrong_credentials", "the user name or password is wrong", "用户名或密码错误")
	errTooManyTries  = model.TooMany("too_many_attempts", "too many failed attempts; try again in %d minutes", "失败次数过多，请在 %d 分钟后重试")
)

// CheckPassword returns the user with that name and password. Wrong ones are logged and limited,
// and an unknown name gets the same answer, in the same time, as a wrong password.
func (s *Service) CheckPassword(ctx context.Context, username, password string) (model.User, error) {
	user := model.User{Username: model.NormalUsername(username)}
	if err := s.db.Query(ctx).Where("username = ?", user.Username).Limit(1).Find(&user).Error; err != nil {
		return user, err
	}
	limits, err := s.failureLimits(ctx, user)
	if err == nil {
		err = tooMany(s.cache.Peek(ctx, limits...))
	}
	if err != nil {
		return user, err
	}
	// An attempt counts as a failure until it succeeds, so that guesses sent together gain nothing.
	err = s.whileHashing(ctx, func() error {
		if err := tooMany(s.cache.Take(ctx, limits...)); err != nil {
			return err
		}
		if !passwordMatches(cmp.Or(user.PasswordHash, s.decoy), password) || user.Service {
			s.LogAttempt(ctx, user, "password", errWrongPassword)
			return errWrongPassword
		}
		return s.cache.Refund(context.WithoutCancel(ctx), limits...)
	})
	return user, err
}

// failureLimits returns the limits on an attempt at the account from the request's address. The time
// of the last unlocking is part of their keys, so lifting a lock needs only the database.
func (s *Service) failureLimits(ctx context.Context, user model.User) ([]cache.Limit, error) {
	network, unlocked := model.Network(model.RequestOf(ctx).Address), time.UnixMilli(0)
	if user.UnlockedAt != nil {
		unlocked = *user.UnlockedAt
	}
	limit := func(name string, count int, condition string, args ...any) cache.Limit {
		return cache.Limit{
			Key: cache.LimitKey("login", name), Rate: model.Rate{Count: count, Per: failureWindow},
			Logged: func(ctx context.Context) (int, time.Duration, error) {
				failures := s.db.Query(ctx).Model(&model.LoginLog{}).Where("code = ?", errWrongPassword.Code).Where(condition, args...)
				return store.Logged(failures, s.clock(), failureWindow)
			},
		}
	}
	account := fmt.Sprint(unlocked.UnixMilli(), ":", user.Username)
	limits := []cache.Limit{
		limit("place:"+network+":"+account, failuresFromOnePlace, "username = ? AND network = ? AND created_at > ?", user.Username, network, unlocked),
	}
	if s.clock().Sub(unlocked) > failureWindow { // else a lock on the address would outlast the unlocking
		limits = append(limits, limit("address:"+network, failuresOfAddress, "network = ?", network))
	}
	var earlier []int64
	err := s.db.Query(ctx).Model(&model.LoginLog{}).Where("user_id = ? AND network = ? AND succeeded", user.ID, network).Limit(1).Pluck("id", &earlier).Error
	if len(earlier) == 0 {
		limits = append(limits, limit("account:"+account, failuresOfAccount, "username = ? AND created_at > ?", user.Username, unlocked))
	}
	return limits, err
}

func tooMany(refusal *cache.Refusal, err error) error {
	if refusal != nil {
		return errTooManyTries.With(int(math.Ceil(refusal.Wait.Minutes()))).After(refusal.Wait)
	}
	return err
}

// LogAttempt adds a row to the sign-in log. The user needs only a name if there is no such account.
func (s *Service) LogAttempt(ctx context.Context, user model.User, method string, failure error) {
	request := model.RequestOf(ctx)
	row := model.LoginLog{
		UserID: user.ID, Username: user.Username, DeptID: user.DeptID, Method: method, Succeeded: failure == nil,
		Address: request.Address, Network: model.Network(request.Address), Browser: browserOf(request.UserAgent),
	}
	if failure != nil {
		row.Code = store.Explain(failure).Code
	}
	if err := s.db.Insert(context.WithoutCancel(ctx), &row); err != nil {
		s.log.Warn("a sign-in could not be logged in the database", "error", err, "user", row.Username, "address", row.Address, "succeeded", row.Succeeded)
	}
}
