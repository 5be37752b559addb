package alarm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"odograph/model"
	"odograph/service/notify"
)

var (
	errOff       = model.Invalid("channel_off", "%s", "%s")
	errWithdrawn = model.Conflict("withdrawn", "the rule is off, or no longer has this address", "规则已停用，或已不再包含此地址")
	errSMSCap    = model.TooMany("sms_cap", "alarms have sent as many SMS in a day as sms.total_per_day allows", "告警短信已达到 sms.total_per_day 规定的每日上限")
)

// wordings are in English and Chinese. Their arguments are an alarm's subject and value, or a summary's counts.
var wordings = map[string][2]string{
	kindThreshold: {"%[1]s is %[2]s", "%[1]s 为 %[2]s"},
	kindOffline:   {"no report since %[2]s", "自 %[2]s 起没有上报"},
	kindEnter:     {"entered %[1]s", "进入 %[1]s"},
	kindLeave:     {"left %[1]s", "离开 %[1]s"},
	kindPlan:      {"the plan ends at %[2]s", "套餐于 %[2]s 到期"},
	kindInsurance: {"the insurance ends at %[2]s", "保险于 %[2]s 到期"},
	eventCleared:  {"cleared", "已恢复"},
	eventSummary:  {"%d more alarms were raised, too many to send one by one; the console lists them", "另有 %d 条告警因数量过多未逐条发送，请在控制台查看"},
}

// checkTargets checks the addresses that were sent, and gives each its one spelling.
func (s *Service) checkTargets(r *Rule, was Rule, in RuleFields) *model.Error {
	if r.WebhookURL = r.WebhookURL.Replacing(was.WebhookURL); r.WebhookURL != was.WebhookURL && r.WebhookURL != "" {
		if fault := s.Sender.CheckWebhookURL(r.WebhookURL); fault != nil {
			return fault.At("webhookUrl")
		}
	}
	if err := normalise(&r.Emails, s.NormalEmail); err != nil {
		return model.ErrorOf(err).At("emails")
	}
	if err := normalise(&r.Phones, func(text string) (string, error) { return s.NormalPhone(text, s.Config.SMS.Region) }); err != nil {
		return model.ErrorOf(err).At("phones")
	}
	switch {
	case len(in.Emails) > 0 && !s.Sender.MailEnabled():
		return errOff.With(notify.ErrMailOff).At("emails")
	case len(in.Phones) > 0 && !s.Sender.SMSEnabled():
		return errOff.With(notify.ErrSMSOff).At("phones")
	}
	return nil
}

func normalise(addresses *[]string, normal func(string) (string, error)) (err error) {
	all := make([]string, len(*addresses))
	for i, text := range *addresses {
		if all[i], err = normal(text); err != nil {
			return err
		}
	}
	slices.Sort(all)
	*addresses = slices.Compact(all)
	return nil
}

// message is the body of a webhook. Mail and SMS have its text.
type message struct {
	ID       int64  `json:"id"` // the same in a retry
	Event    string `json:"event"`
	RuleID   int64  `json:"ruleId"`
	RuleName string `json:"ruleName"`
	Text     string `json:"text"`
	Alarm    *Alarm `json:"alarm,omitempty"`
	Raised   int    `json:"raised,omitempty"`
	Cleared  int    `json:"cleared,omitempty"`
}

func (s *Service) messageOf(ctx context.Context, r *Rule, n Notice) (message, error) {
	m := message{ID: n.ID, Event: n.Event, RuleID: n.RuleID, RuleName: r.Name, Raised: n.Raised, Cleared: n.Cleared}
	if n.Event == eventSummary {
		m.Text = r.Name + ": " + fmt.Sprintf(wordings[eventSummary][r.Language], n.Raised)
		return m, nil
	}
	a, err := s.Alarm(model.AsSystem(ctx), n.AlarmID)
	if err != nil {
		return m, err
	}
	what, at := fmt.Sprintf(wordings[a.Kind][r.Language], a.Subject, a.Value), a.RaisedAt
	if n.Event == eventCleared {
		what, at = wordings[eventCleared][r.Language], *a.ClearedAt
	}
	m.Alarm, m.Text = &a, fmt.Sprintf("%s: %s, %s (%s)", a.RuleName, cmp.Or(a.Plate, a.VIN), what, timeText(at))
	return m, nil
}

func (s *Service) send(ctx context.Context, r *Rule, l lane, m message) error {
	switch {
	case !slices.Contains(r.lanes(), l):
		return errWithdrawn
	case l.channel == channelWebhook:
		return s.Sender.SendWebhook(ctx, r.WebhookURL, r.WebhookSecret, m)
	case l.channel == channelMail:
		return s.Sender.SendMail(ctx, notify.Mail{To: r.Emails, Subject: m.Text, Text: m.letter()})
	}
	var sent int64
	err := s.DB.Query(ctx).Model(&Notice{}).Where("state = ? AND due_at > ? AND channel = ?", stateSent, s.Now().UTC().Add(-24*time.Hour), channelSMS).Count(&sent).Error
	if err != nil {
		return err
	}
	if sent >= int64(s.Config.SMS.TotalPerDay) {
		return errSMSCap
	}
	return s.Sender.SendSMS(ctx, notify.SMS{Phone: l.phone, Purpose: "alarm", Text: m.Text})
}

func (m message) letter() string {
	if m.Alarm == nil {
		return m.Text
	}
	text := m.Text + "\n\nVIN: " + m.Alarm.VIN
	if m.Alarm.Lat != nil {
		text += fmt.Sprintf("\nWGS-84: %.6f, %.6f", *m.Alarm.Lat, *m.Alarm.Lon)
	}
	return text
}
