package account

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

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

// keepScript replaces any earlier code. ARGV: its hash, when it expires, and its lifetime.
var keepScript = redis.NewScript(`
redis.call('HSET', KEYS[1], 'hash', ARGV[1], 'expiresAt', ARGV[2], 'tries', 0)
return redis.call('PEXPIRE', KEYS[1], ARGV[3])`)

// spendScript returns 1 for the right code, once. ARGV: a hash, the time, and the wrong tries that end a code.
var spendScript = redis.NewScript(`
local code = redis.call('HMGET', KEYS[1], 'hash', 'expiresAt')
if not code[1] or tonumber(ARGV[2]) >= tonumber(code[2]) then return 0 end
if code[1] == ARGV[1] then return redis.call('DEL', KEYS[1]) end
if redis.call('HINCRBY', KEYS[1], 'tries', 1) >= tonumber(ARGV[3]) then redis.call('DEL', KEYS[1]) end
return 0`)

// claim is what a code proves: that this user can be reached at this phone or mailbox.
type claim struct {
	channel   string // "sms" or "mail"
	purpose   string
	recipient string
	userID    int64 // 0 if the phone has no account
}

// codeRequest is the log row that limits are rebuilt from.
type codeRequest struct {
	ID                                   int64
	CreatedAt                            time.Time
	Channel, Recipient, Purpose, Network string
}

// CodeSent tells a form how long to wait.
type CodeSent struct {
	ExpiresInSeconds   int `json:"expiresInSeconds"`
	ResendAfterSeconds int `json:"resendAfterSeconds"`
}

func (s *Service) sent() CodeSent {
	return CodeSent{ExpiresInSeconds: int(codeLifetime.Seconds()), ResendAfterSeconds: 60 / s.cfg.PhonePerMinute}
}

// issue counts a request against every limit, and returns a new code.
func (s *Service) issue(ctx context.Context, c claim) (string, error) {
	request := codeRequest{Channel: c.channel, Recipient: c.recipient, Purpose: c.purpose, Network: model.Network(model.RequestOf(ctx).Address)}
	refusal, err := s.cache.Take(ctx, s.limits(request)...)
	if err != nil {
		return "", err
	}
	if refusal != nil {
		return "", errTooManyCodes.With((refusal.Wait + time.Second - 1).Truncate(time.Second)).After(refusal.Wait)
	}
	if err := s.db.Query(ctx).Create(&request).Error; err != nil {
		return "", err
	}
	number, err := rand.Int(rand.Reader, big.NewInt(1_000_000))
	if err != nil {
		return "", err
	}
	code := fmt.Sprintf("%06d", number)
	return code, s.cache.Volatile(func(r redis.UniversalClient) error {
		return keepScript.Run(ctx, r, c.keys(), s.hash(c, code), s.clock().Add(codeLifetime).UnixMilli(), codeLifetime.Milliseconds()).Err()
	})
}

// limits are the same for mail as for SMS, and counted apart.
func (s *Service) limits(request codeRequest) []cache.Limit {
	limit := func(name string, count int, per time.Duration, same codeRequest) cache.Limit {
		same.Channel = request.Channel
		return cache.Limit{
			Key: cache.LimitKey(request.Channel, name), Rate: model.Rate{Count: count, Per: per},
			Logged: func(ctx context.Context) (int, time.Duration, error) {
				return store.Logged(s.db.Query(ctx).Model(&codeRequest{}).Where(&same), s.clock(), per)
			},
		}
	}
	to := codeRequest{Recipient: request.Recipient}
	return []cache.Limit{
		limit("minute:"+to.Recipient, s.cfg.PhonePerMinute, time.Minute, to),
		limit("hour:"+to.Recipient, s.cfg.PhonePerHour, time.Hour, to),
		limit("day:"+to.Recipient, s.cfg.PhonePerDay, day, to),
		limit("address:"+request.Network, s.cfg.AddressPerHour, time.Hour, codeRequest{Network: request.Network}),
		limit("total", s.cfg.TotalPerDay, day, codeRequest{}),
	}
}

// spend uses a code up, or counts a wrong try.
func (s *Service) spend(ctx context.Context, c claim, code string) error {
	var right bool
	err := s.cache.Volatile(func(r redis.UniversalClient) (err error) {
		right, err = spendScript.Run(ctx, r, c.keys(), s.hash(c, strings.TrimSpace(code)), s.clock().UnixMilli(), codeTries).Bool()
		return err
	})
	if err == nil && (!right || c.userID == 0) {
		return errWrongCode
	}
	return err
}

func (c claim) keys() []string { return []string{cache.CodeKey(c.purpose, c.recipient)} }

// hash is keyed, since a million guesses would undo a plain one.
func (s *Service) hash(c claim, code string) string {
	mac := hmac.New(sha256.New, s.key)
	fmt.Fprintln(mac, c.purpose, c.recipient, c.userID, code)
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
	deleted, err := s.db.DeleteInSteps(ctx, "code_requests", "id", "created_at < ?", s.clock().Add(-30*day))
	return fmt.Sprintf("deleted %d rows", deleted), err
}
