package auth

import (
	"context"
	"net/mail"
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"

	"odograph/model"
	"odograph/service/audit"
)

var (
	// ErrPhoneTaken refuses a second account for one phone.
	ErrPhoneTaken = model.Conflict("phone_taken", "another user has this phone number", "该手机号已被其他用户使用").At("phone")

	errPhone = model.Invalid("bad_phone", "%q is not a phone number; write a foreign one with + and its country code", "%q 不是有效的手机号；境外号码请加 + 和国家代码").At("phone")
	errEmail = model.Invalid("bad_email", "%q is not a mail address", "%q 不是有效的邮箱地址").At("email")
)

// NormalPhone is the one spelling, E.164, that a phone number is stored, found and limited under.
func NormalPhone(text, region string) (string, error) {
	number, err := phonenumbers.Parse(text, strings.ToUpper(region))
	// The parser would dial letters, and drop an extension.
	if err != nil || strings.ContainsFunc(text, unicode.IsLetter) || number.GetExtension() != "" ||
		phonenumbers.IsPossibleNumberWithReason(number) != phonenumbers.IS_POSSIBLE {
		return "", errPhone.With(model.Clip(text, 32))
	}
	return phonenumbers.Format(number, phonenumbers.E164), nil
}

// NormalEmail is the same for a mail address.
func NormalEmail(text string) (string, error) {
	email := strings.ToLower(strings.TrimSpace(text))
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email || len(email) > 254 {
		return "", errEmail.With(model.Clip(text, 64))
	}
	return email, nil
}

// RecordUser logs a change to a user. A new password shows as a changed field, without its values.
func RecordUser(ctx context.Context, before, after model.User) {
	type withPassword struct {
		model.User
		Password string `json:"password"`
	}
	audit.Record(ctx, "user "+before.Username, withPassword{before, before.PasswordHash}, withPassword{after, after.PasswordHash})
}
