package account

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/notify"
)

const (
	maxWaitingSMS = 256
	smsSenders    = 4
)

// SMSCodeRequest asks for a code, without a login.
type SMSCodeRequest struct {
	Phone   string `json:"phone" maxLength:"32"`
	Purpose string `json:"purpose" enum:"login,reset"`
	auth.CaptchaAnswer
}

// PhoneCode is a phone with the code that it was sent.
type PhoneCode struct {
	Phone string `json:"phone" maxLength:"32"`
	Code  string `json:"code" maxLength:"16"`
}

// PasswordReset sets a forgotten password.
type PasswordReset struct {
	PhoneCode
	Password string `json:"password" doc:"The new one: 8 to 128 characters."`
}

// waitingCode is a code that Deliver has yet to send.
type waitingCode struct {
	request codeRequest
	message notify.SMS
}

// SendSMSCode does the same work for every phone, and leaves the sending to Deliver, so that
// neither the gateway's delay, nor its failure, nor the daily total tells which phones have an account.
func (s *Service) SendSMSCode(ctx context.Context, in SMSCodeRequest) (CodeSent, error) {
	if !s.notify.SMSEnabled() {
		return CodeSent{}, notify.ErrSMSOff
	}
	if err := s.auth.SpendCaptcha(ctx, in.CaptchaAnswer); err != nil {
		return CodeSent{}, err
	}
	_, c, err := s.claimOf(ctx, in.Phone, in.Purpose)
	if err != nil {
		return CodeSent{}, err
	}
	request, code, err := s.issue(ctx, c)
	if err == nil && c.userID != 0 {
		select {
		case s.outgoing <- waitingCode{request, notify.SMS{Phone: c.recipient, Purpose: c.purpose, Code: code, Text: codeText(ctx, code)}}:
		default:
			s.log.Error("a code was not sent: the SMS gateway is too slow", "waiting", maxWaitingSMS)
		}
	}
	return s.sent(), err
}

// claimOf finds a phone's user. The claim names them only if they can sign in.
func (s *Service) claimOf(ctx context.Context, phone, purpose string) (user model.User, c claim, err error) {
	c = claim{channel: "sms", purpose: purpose}
	if c.recipient, err = auth.NormalPhone(phone, s.cfg.Region); err != nil {
		return user, c, err
	}
	depts, err := s.auth.Depts(ctx)
	if err != nil {
		return user, c, err
	}
	user.Username = c.recipient // for the sign-in log, if there is no such user
	if err = s.db.Query(ctx).Where("phone = ?", c.recipient).Limit(1).Find(&user).Error; user.Enabled && depts.Active(user.DeptID) {
		c.userID = user.ID
	}
	return user, c, err
}

// Deliver sends the codes that wait, until ctx ends.
func (s *Service) Deliver(ctx context.Context) error {
	var senders sync.WaitGroup
	for range smsSenders {
		senders.Go(func() {
			for {
				select {
				case <-ctx.Done():
					return
				case code := <-s.outgoing:
					if err := s.send(ctx, code); err != nil {
						s.log.Error("a code was not sent", "purpose", code.message.Purpose, "error", err)
					}
				}
			}
		})
	}
	senders.Wait()
	return nil
}

func (s *Service) send(ctx context.Context, code waitingCode) error {
	if err := s.charge(ctx, code.request); err != nil {
		return fmt.Errorf("sms.total_per_day: %w", err)
	}
	return s.notify.SendSMS(ctx, code.message)
}

// WaitingSMS is how many codes Deliver has yet to send.
func (s *Service) WaitingSMS() int { return len(s.outgoing) }

// SignInByCode starts a login for the phone's user.
func (s *Service) SignInByCode(ctx context.Context, in PhoneCode) (auth.Ticket, error) {
	user, err := s.proveByCode(ctx, in, "login")
	if err != nil {
		return auth.Ticket{}, err
	}
	return s.auth.StartLogin(ctx, user, "sms")
}

// ResetPassword sets the password of the phone's user and ends their logins. The request is then theirs, for the operation log.
func (s *Service) ResetPassword(ctx context.Context, in PasswordReset) error {
	if err := auth.CheckNewPassword(in.Password); err != nil {
		return err // with the code unspent
	}
	user, err := s.proveByCode(ctx, in.PhoneCode, "reset")
	if err != nil {
		return err
	}
	model.RequestOf(ctx).Caller = &model.Caller{UserID: user.ID, Username: user.Username, DeptID: user.DeptID}
	return s.setPassword(ctx, user, in.Password)
}

func (s *Service) proveByCode(ctx context.Context, in PhoneCode, purpose string) (model.User, error) {
	user, c, err := s.claimOf(ctx, in.Phone, purpose)
	if err == nil {
		err = s.spend(ctx, c, in.Code)
	}
	if errors.Is(err, errWrongCode) {
		s.auth.LogAttempt(ctx, user, "sms", err)
	}
	return user, err
}
