package auth

import (
	"cmp"
	"context"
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
	user := model.User{Username: model.Clip(model.NormalUsername(username), 64)}
	limits := s.failureLimits(user.Username, model.Network(model.RequestOf(ctx).Address))
	if err := tooMany(s.cache.Peek(ctx, limits[:2]...)); err != nil {
		return user, err
	}
	if err := s.db.Query(ctx).Where("username = ?", user.Username).Limit(1).Find(&user).Error; err != nil {
		return user, err
	}
	usual, err := s.signedInFromHere(ctx, user.Username)
	if err != nil {
		return user, err
	}
	if usual {
		limits = limits[:2]
	}
	// An attempt counts as a failure until it succeeds, so that guesses sent together gain nothing.
	return user, s.whileHashing(ctx, func() error {
		if err := tooMany(s.cache.Take(ctx, limits...)); err != nil {
			return err
		}
		if !passwordMatches(cmp.Or(user.PasswordHash, s.decoy), password) || user.Service {
			s.LogAttempt(ctx, user, "password", errWrongPassword)
			return errWrongPassword
		}
		return s.cache.Refund(ctx, limits...)
	})
}

func (s *Service) failureLimits(username, network string) []cache.Limit {
	limit := func(name string, count int, condition string, args ...any) cache.Limit {
		return cache.Limit{
			Key: cache.LimitKey("login", name), Rate: model.Rate{Count: count, Per: failureWindow},
			Logged: func(ctx context.Context) (int, time.Duration, error) {
				failures := s.db.Query(ctx).Model(&model.LoginLog{}).Where("code = ?", errWrongPassword.Code).Where(condition, args...)
				return store.Logged(failures, s.clock(), failureWindow)
			},
		}
	}
	return []cache.Limit{
		limit("place:"+network+":"+username, failuresFromOnePlace, "username = ? AND network = ?", username, network),
		limit("address:"+network, failuresOfAddress, "network = ?", network),
		limit("account:"+username, failuresOfAccount, "username = ?", username),
	}
}

func (s *Service) signedInFromHere(ctx context.Context, username string) (bool, error) {
	var ids []int64
	err := s.db.Query(ctx).Model(&model.LoginLog{}).Limit(1).
		Where("username = ? AND network = ? AND succeeded", username, model.Network(model.RequestOf(ctx).Address)).Pluck("id", &ids).Error
	return len(ids) > 0, err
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
	if err := s.db.Query(context.WithoutCancel(ctx)).Create(&row).Error; err != nil {
		s.log.Warn("a sign-in could not be logged in the database", "error", err, "user", row.Username, "address", row.Address, "succeeded", row.Succeeded)
	}
}
