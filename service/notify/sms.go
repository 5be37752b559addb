package notify

import (
	"context"

	"odograph/model"
)

// Why an SMS was not sent. Anonymous callers see these, so the cause is only for the log.
var (
	ErrSMSOff    = model.Unavailable("sms_off", "SMS is off; set sms.webhook_url to use it", "短信功能未开启，请设置 sms.webhook_url")
	ErrSMSFailed = model.Unavailable("sms_failed", "the SMS could not be sent; try again shortly", "短信发送失败，请稍后重试")
)

// SMS is the body that sms.webhook_url receives.
type SMS struct {
	Phone   string `json:"phone"`
	Purpose string `json:"purpose"`
	Code    string `json:"code"` // empty in a message that is not a code
	Text    string `json:"text"`
}

// SMSEnabled tells whether sms.webhook_url is set.
func (s *Sender) SMSEnabled() bool { return s.sms.WebhookURL != "" }

// SendSMS hands a message to the installation's SMS gateway.
func (s *Sender) SendSMS(ctx context.Context, message SMS) error {
	if !s.SMSEnabled() {
		return ErrSMSOff
	}
	if err := s.post(ctx, s.trusted, s.sms.WebhookURL, s.sms.WebhookSecret, message); err != nil {
		return ErrSMSFailed.Because(err)
	}
	return nil
}
