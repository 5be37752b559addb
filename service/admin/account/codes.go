package account

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"gorm.io/gorm"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

const (
	codeLifetime = 5 * time.Minute
	codeTries    = 5
	day          = 24 * time.Hour
)

var (
	errWrongCode    = model.Invalid("wrong_code", "the code is wrong, expired or used", "验证码错误或已失效").At("code")
	errTooManyCodes = model.TooMany("too_many_codes", "too many codes were asked for; try again in %s", "验证码请求过于频繁，请在 %s 后重试")
)

// claim is what a code proves: that this user can be reached at this phone or mailbox.
type claim struct {
	channel   string // "sms" or "mail"
	purpose   string
	recipient string
	userID    int64 // 0 if the phone has no account
}

// codeRequest is the record of a code, which limits are rebuilt from too. Redis holds only the code's
// hash, so nothing that it forgets or brings back revives a code that was used, replaced or guessed at.
type codeRequest struct {
	ID                                   int64
	CreatedAt                            time.Time
	Channel, Recipient, Purpose, Network string
	Sent                                 bool // false for a phone without an account, and past the daily total
	Tries                                int
	Used                                 bool
}

// CodeSent tells a form how long to wait.
type CodeSent struct {
	ExpiresInSeconds   int `json:"expiresInSeconds"`
	ResendAfterSeconds int `json:"resendAfterSeconds"`
}

func (s *Service) sent() CodeSent {
	return CodeSent{ExpiresInSeconds: int(codeLifetime.Seconds()), ResendAfterSeconds: 60 / s.cfg.PhonePerMinute}
}

// issue counts a request against the limits of its recipient and its address, and returns it with a new code.
func (s *Service) issue(ctx context.Context, c claim) (request codeRequest, code string, err error) {
	request = codeRequest{Channel: c.channel, Recipient: c.recipient, Purpose: c.purpose, Network: model.Network(model.RequestOf(ctx).Address)}
	to, from := codeRequest{Channel: c.channel, Recipient: c.recipient}, codeRequest{Channel: c.channel, Network: request.Network}
	if err := s.take(ctx,
		s.limit("minute:"+to.Recipient, s.cfg.PhonePerMinute, time.Minute, to),
		s.limit("hour:"+to.Recipient, s.cfg.PhonePerHour, time.Hour, to),
		s.limit("day:"+to.Recipient, s.cfg.PhonePerDay, day, to),
		s.limit("address:"+from.Network, s.cfg.AddressPerHour, time.Hour, from),
	); err != nil {
		return request, "", err
	}
	if err := s.db.Insert(ctx, &request); err != nil {
		return request, "", err
	}
	number, err := rand.Int(rand.Reader, big.NewInt(1_000_000))
	if err != nil {
		return request, "", err
	}
	code = fmt.Sprintf("%06d", number)
	return request, code, s.cache.Volatile(func(r redis.UniversalClient) error {
		return r.Set(ctx, c.key(request.ID), s.hash(c, request.ID, code), codeLifetime).Err()
	})
}

// charge counts a code that is about to be sent against the daily total.
func (s *Service) charge(ctx context.Context, request codeRequest) error {
	if err := s.take(ctx, s.limit("total", s.cfg.TotalPerDay, day, codeRequest{Channel: request.Channel, Sent: true})); err != nil {
		return err
	}
	return s.db.Write(ctx, func(query *gorm.DB) error { return query.Model(&request).Update("sent", true).Error })
}

func (s *Service) take(ctx context.Context, limits ...cache.Limit) error {
	refusal, err := s.cache.Take(ctx, limits...)
	if refusal != nil {
		return errTooManyCodes.With((refusal.Wait + time.Second - 1).Truncate(time.Second)).After(refusal.Wait)
	}
	return err
}

// limit counts the requests that have the fields set in same. Mail has the limits of SMS, counted apart.
func (s *Service) limit(name string, count int, per time.Duration, same codeRequest) cache.Limit {
	return cache.Limit{
		Key: cache.LimitKey(same.Channel, name), Rate: model.Rate{Count: count, Per: per},
		Logged: func(ctx context.Context) (int, time.Duration, error) {
			return store.Logged(s.db.Query(ctx).Model(&codeRequest{}).Where(&same), s.clock(), per)
		},
	}
}

// spend uses the recipient's latest code up, or counts a wrong try. A code that was never sent replaces none that was.
func (s *Service) spend(ctx context.Context, c claim, code string) error {
	var request codeRequest
	latest := s.db.Query(ctx).Where("recipient = ? AND purpose = ? AND created_at > ?", c.recipient, c.purpose, s.clock().Add(-codeLifetime))
	if err := latest.Order("sent DESC, id DESC").Take(&request).Error; err != nil {
		return store.Found(err, errWrongCode)
	}
	var kept string
	err := s.cache.Volatile(func(r redis.UniversalClient) (err error) {
		kept, err = r.Get(ctx, c.key(request.ID)).Result()
		return err
	})
	if err != nil && !errors.Is(err, redis.Nil) {
		return err
	}
	right := hmac.Equal([]byte(kept), []byte(s.hash(c, request.ID, strings.TrimSpace(code)))) && c.userID != 0
	// A client that leaves must not escape the count.
	return s.db.Write(context.WithoutCancel(ctx), func(query *gorm.DB) error {
		tried := query.Exec("UPDATE code_requests SET tries = tries + 1, used = ? WHERE id = ? AND tries < ? AND NOT used", right, request.ID, codeTries)
		if tried.Error == nil && (tried.RowsAffected == 0 || !right) {
			return errWrongCode
		}
		return tried.Error
	})
}

func (c claim) key(requestID int64) string {
	return cache.CodeKey(c.purpose, fmt.Sprint(c.recipient, ":", requestID))
}

// hash is keyed, since a million guesses would undo a plain one.
func (s *Service) hash(c claim, requestID int64, code string) string {
	mac := hmac.New(sha256.New, s.key)
	fmt.Fprintln(mac, requestID, c.userID, code)
	return hex.EncodeToString(mac.Sum(nil))
}

func codeText(ctx context.Context, code string) string {
	if model.RequestOf(ctx).Language == model.Chinese {
		return "您的 odograph 验证码是 " + code + "，5 分钟内有效，请勿告诉他人。"
	}
	return "Your odograph code is " + code + ". It lasts 5 minutes. Tell it to nobody."
}

// PruneCodeRequests deletes the log rows that are older than 30 days.
func (s *Service) PruneCodeRequests(ctx context.Context) (string, error) {
	deleted, err := s.db.Prune(ctx, "code_requests", "created_at", s.clock().Add(-30*day))
	return fmt.Sprintf("deleted %d rows", deleted), err
}
