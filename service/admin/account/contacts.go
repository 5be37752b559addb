package account

import (
	"context"

	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/notify"
	"odograph/service/store"
)

// NewPhone asks for a code that confirms a phone.
type NewPhone struct {
	Phone           string `json:"phone" maxLength:"32"`
	CurrentPassword string `json:"currentPassword" maxLength:"128"`
}

// NewEmail asks for a code that confirms a mailbox.
type NewEmail struct {
	Email           string `json:"email" maxLength:"254"`
	CurrentPassword string `json:"currentPassword" maxLength:"128"`
}

// EmailCode is a mailbox with the code that it was sent.
type EmailCode struct {
	Email string `json:"email" maxLength:"254"`
	Code  string `json:"code" maxLength:"16"`
}

func (s *Service) phoneClaim(ctx context.Context, text string) (claim, error) {
	phone, err := auth.NormalPhone(text, s.cfg.Region)
	return claim{channel: "sms", purpose: "phone", recipient: phone, userID: model.CallerOf(ctx).UserID}, err
}

func emailClaim(ctx context.Context, text string) (claim, error) {
	email, err := auth.NormalEmail(text)
	return claim{channel: "mail", purpose: "email", recipient: email, userID: model.CallerOf(ctx).UserID}, err
}

// SendPhoneCode sends a code to what is to become the caller's phone.
func (s *Service) SendPhoneCode(ctx context.Context, in NewPhone) (CodeSent, error) {
	if !s.notify.SMSEnabled() {
		return CodeSent{}, notify.ErrSMSOff
	}
	c, err := s.phoneClaim(ctx, in.Phone)
	if err != nil {
		return CodeSent{}, err
	}
	code, err := s.issueWithPassword(ctx, c, in.CurrentPassword)
	if err != nil {
		return CodeSent{}, err
	}
	return s.sent(), s.notify.SendSMS(ctx, notify.SMS{Phone: c.recipient, Purpose: c.purpose, Code: code, Text: codeText(ctx, code)})
}

// SendEmailCode sends a code to what is to become the caller's mailbox.
func (s *Service) SendEmailCode(ctx context.Context, in NewEmail) (CodeSent, error) {
	if !s.notify.MailEnabled() {
		return CodeSent{}, notify.ErrMailOff
	}
	c, err := emailClaim(ctx, in.Email)
	if err != nil {
		return CodeSent{}, err
	}
	code, err := s.issueWithPassword(ctx, c, in.CurrentPassword)
	if err != nil {
		return CodeSent{}, err
	}
	return s.sent(), s.notify.SendMail(ctx, notify.Mail{To: []string{c.recipient}, Subject: "odograph", Text: codeText(ctx, code)})
}

// issueWithPassword keeps whoever finds a browser signed in from attaching their own phone, and so taking the account.
func (s *Service) issueWithPassword(ctx context.Context, c claim, password string) (string, error) {
	if _, err := s.checkPassword(ctx, password); err != nil {
		return "", err
	}
	request, code, err := s.issue(ctx, c)
	if err != nil {
		return "", err
	}
	return code, s.charge(ctx, request)
}

// ConfirmPhone makes a phone the caller's. Only someone who holds it learns that another user has it.
func (s *Service) ConfirmPhone(ctx context.Context, in PhoneCode) error {
	c, err := s.phoneClaim(ctx, in.Phone)
	if err != nil {
		return err
	}
	return s.confirm(ctx, c, in.Code, func(user *model.User) { user.Phone = &c.recipient })
}

// ConfirmEmail makes a mailbox the caller's.
func (s *Service) ConfirmEmail(ctx context.Context, in EmailCode) error {
	c, err := emailClaim(ctx, in.Email)
	if err != nil {
		return err
	}
	return s.confirm(ctx, c, in.Code, func(user *model.User) { user.Email = c.recipient })
}

func (s *Service) confirm(ctx context.Context, c claim, code string, set func(*model.User)) error {
	if err := s.spend(ctx, c, code); err != nil {
		return err
	}
	return s.change(ctx, c.userID, func(_ *store.Tx, user *model.User) error {
		set(user)
		return nil
	})
}
