package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/mojocn/base64Captcha"
	"github.com/redis/go-redis/v9"

	"odograph/cache"
	"odograph/model"
)

const captchaLifetime = 5 * time.Minute

var errCaptcha = model.Invalid("wrong_captcha",
	"the captcha is missing, wrong, expired or used; fetch a new one and send captchaId and captchaAnswer", "验证码错误或已失效，请重新输入").At("captchaAnswer")

// Captcha is a picture of digits.
type Captcha struct {
	ID    string `json:"id"`
	Image string `json:"image" doc:"A PNG as a data: URL."`
}

// CaptchaAnswer is the part of a request that answers a captcha.
type CaptchaAnswer struct {
	CaptchaID     string `json:"captchaId,omitempty" maxLength:"200"`
	CaptchaAnswer string `json:"captchaAnswer,omitempty" maxLength:"32"`
}

// NewCaptcha draws a captcha and keeps its answer for five minutes.
func (s *Service) NewCaptcha(ctx context.Context) (Captcha, error) {
	driver := base64Captcha.NewDriverDigit(64, 200, 5, 0.6, 50)
	_, question, answer := driver.GenerateIdQuestionAnswer()
	picture, err := driver.DrawCaptcha(question)
	if err != nil {
		return Captcha{}, err
	}
	captcha := Captcha{ID: rand.Text(), Image: picture.EncodeB64string()}
	return captcha, s.cache.Volatile(func(r redis.UniversalClient) error {
		return r.Set(ctx, cache.CaptchaKey(captcha.ID), answer, captchaLifetime).Err()
	})
}

// SpendCaptcha uses a captcha up, whether or not the answer is right. It passes everything when auth.captcha is off.
func (s *Service) SpendCaptcha(ctx context.Context, given CaptchaAnswer) error {
	if !s.cfg.Captcha {
		return nil
	}
	var answer string
	err := s.cache.Volatile(func(r redis.UniversalClient) (err error) {
		answer, err = r.GetDel(ctx, cache.CaptchaKey(given.CaptchaID)).Result()
		return err
	})
	if errors.Is(err, redis.Nil) || err == nil && answer != strings.TrimSpace(given.CaptchaAnswer) {
		return errCaptcha
	}
	if err != nil {
		return err
	}
	// A Redis that comes back from an old dump has the answer again.
	if first, err := s.db.Once(ctx, "captcha "+given.CaptchaID); first || err != nil {
		return err
	}
	return errCaptcha
}
