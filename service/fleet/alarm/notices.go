package alarm

import (
	"context"
	"time"

	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/store"
)

// The channels of a notice.
const (
	channelWebhook = "webhook"
	channelMail    = "mail"
	channelSMS     = "sms"
)

// The states of a notice.
const (
	stateGathering = "gathering" // a summary that still counts
	statePending   = "pending"
	stateSent      = "sent"
	stateFailed    = "failed"
)

const (
	eventSummary = "summary"
	summaryAfter = 10 * time.Minute
)

// hourlyCap is how many single messages one rule may send to one address. The rest go into summaries.
var hourlyCap = map[string]int64{channelWebhook: 600, channelMail: 20, channelSMS: 5}

// Notice is one message about a rule's alarms, to be sent or done with.
type Notice struct {
	ID        int64     `json:"id"`
	RuleID    int64     `json:"ruleId"`
	Channel   string    `json:"channel" enum:"webhook,mail,sms"`
	Phone     string    `json:"phone,omitempty"`
	Event     string    `json:"event" enum:"raised,cleared,summary"`
	AlarmID   int64     `json:"alarmId,omitempty"`
	Raised    int       `json:"raised,omitempty" doc:"How many alarms a summary stands for."`
	Cleared   int       `json:"cleared,omitempty"`
	State     string    `json:"state" enum:"gathering,pending,sent,failed"`
	Attempts  int       `json:"attempts"`
	Failure   string    `json:"failure" doc:"Of the last attempt."`
	DueAt     time.Time `json:"dueAt" doc:"When it is to be tried next, or was sent."`
	CreatedAt time.Time `json:"createdAt"`
}

// TableName is the table of notices.
func (Notice) TableName() string { return "alarm_notices" }

// lane is one address of one rule.
type lane struct {
	rule           int64
	channel, phone string
}

func (l lane) in(query *gorm.DB) *gorm.DB {
	return query.Model(&Notice{}).Where("rule_id = ? AND channel = ? AND phone = ?", l.rule, l.channel, l.phone)
}

func (r *Rule) lanes() (lanes []lane) {
	if r.WebhookURL != "" {
		lanes = append(lanes, lane{rule: r.ID, channel: channelWebhook})
	}
	if len(r.Emails) > 0 {
		lanes = append(lanes, lane{rule: r.ID, channel: channelMail})
	}
	for _, phone := range r.Phones {
		lanes = append(lanes, lane{r.ID, channelSMS, phone})
	}
	return lanes
}

// queueNotices runs in the transaction that stores the alarms, so each has its notices exactly once.
func (t *turn) queueNotices(tx *store.Tx) error {
	byRule := map[int64][]*Alarm{}
	for _, alarms := range [][]Alarm{t.raised, t.cleared} {
		for i := range alarms {
			if a := &alarms[i]; t.byID[a.RuleID] != nil {
				byRule[a.RuleID] = append(byRule[a.RuleID], a)
			}
		}
	}
	for rule, alarms := range byRule {
		for _, l := range t.byID[rule].lanes() {
			if err := l.queue(tx, alarms, t.Now().UTC().Truncate(time.Millisecond)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l lane) queue(tx *store.Tx, alarms []*Alarm, now time.Time) error {
	var used int64
	if err := l.in(tx.DB).Where("created_at > ? AND alarm_id <> 0", now.Add(-time.Hour)).Count(&used).Error; err != nil {
		return err
	}
	blank := Notice{RuleID: l.rule, Channel: l.channel, Phone: l.phone, State: statePending, DueAt: now, CreatedAt: now}
	var notices []Notice
	summary := blank
	for _, a := range alarms {
		single, counter := blank, &summary.Raised
		if single.AlarmID, single.Event = a.ID, eventRaised; a.ClearedAt != nil {
			single.Event, counter = eventCleared, &summary.Cleared
		}
		switch {
		case a.ClearedAt != nil && l.channel != channelWebhook: // people are not woken for good news
		case used < hourlyCap[l.channel]:
			notices, used = append(notices, single), used+1
		default:
			*counter++
		}
	}
	if summary.Raised+summary.Cleared > 0 {
		added := l.in(tx.DB).Where("state = ?", stateGathering).
			Updates(map[string]any{"raised": gorm.Expr("raised + ?", summary.Raised), "cleared": gorm.Expr("cleared + ?", summary.Cleared)})
		if added.Error != nil {
			return added.Error
		}
		if added.RowsAffected == 0 {
			summary.Event, summary.State, summary.DueAt = eventSummary, stateGathering, now.Add(summaryAfter)
			notices = append(notices, summary)
		}
	}
	if len(notices) == 0 {
		return nil
	}
	return tx.Create(notices).Error
}

// NoticeQuery picks one rule's notices.
type NoticeQuery struct {
	model.ListQuery
	RuleID int64 `path:"id" minimum:"1"`
}

// Notices lists what a rule has sent in the last 30 days, and what it has yet to send.
func (s *Service) Notices(ctx context.Context, q NoticeQuery) (model.Page[Notice], error) {
	if _, err := s.Rule(ctx, q.RuleID); err != nil {
		return model.Page[Notice]{}, err
	}
	return store.List[Notice](s.DB.Query(ctx).Where("rule_id = ?", q.RuleID), q.ListQuery, store.Listing{Search: []string{"phone", "failure"}})
}
