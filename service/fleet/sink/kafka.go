package sink

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/fleet/alarm"
	"odograph/service/fleet/journal"
	"odograph/service/store"
)

const (
	alarmsEvery = 500 * time.Millisecond
	alarmsRead  = 1000
	timeLayout  = "2006-01-02T15:04:05.000Z"
)

type kafka struct {
	Parts
	options         []kgo.Opt
	reports, alarms *outlet
}

// turn gives each topic a client of its own, so that one which is refused does not hold up the other.
func (k *kafka) turn(ctx context.Context, r *journal.Reader) error {
	group, ctx := errgroup.WithContext(ctx)
	start := func(topic string, o *outlet, forward func(*producer) error) {
		group.Go(func() error {
			p := &producer{options: k.options, topic: topic, outlet: o}
			defer o.endTurn()
			defer p.close()
			return forward(p)
		})
	}
	start(k.Kafka.ReportsTopic, k.reports, func(p *producer) error { return k.forwardReports(ctx, r, p) })
	start(k.Kafka.AlarmsTopic, k.alarms, func(p *producer) error { return k.forwardAlarms(ctx, p) })
	return group.Wait()
}

func (k *kafka) forwardReports(ctx context.Context, r *journal.Reader, p *producer) error {
	return journal.NewPace(k.Journal).Run(ctx, r, func(ctx context.Context, batches []*journal.Batch, _ bool) error {
		err := p.send(ctx, reportMessages(batches))
		if err == nil {
			r.Commit(r.Position())
		}
		return err
	})
}

func reportMessages(batches []*journal.Batch) (messages []message) {
	const chunk, usual = 64 << 10, 1 << 10
	var text []byte
	for _, batch := range batches {
		for i := range batch.Entries {
			if e := &batch.Entries[i]; e.Kind == journal.KindReport {
				if cap(text) < usual {
					text = make([]byte, 0, chunk)
				}
				text = appendReport(text, e)
				messages, text = append(messages, message{e.VIN, text}), text[len(text):]
			}
		}
	}
	return messages
}

// appendReport nests the fields, since a device may send one called vin. A VIN needs no escaping.
func appendReport(text []byte, e *journal.Entry) []byte {
	report := e.Report()
	text = append(append(text, `{"vin":"`...), e.VIN...)
	text = time.UnixMilli(e.At).UTC().AppendFormat(append(text, `","receivedAt":"`...), timeLayout)
	text = strconv.AppendInt(append(text, `","ts":`...), report.TS, 10)
	return append(report.Fields.AppendJSON(append(text, `,"telemetry":{`...)), "}}"...)
}

func (k *kafka) forwardAlarms(ctx context.Context, p *producer) error {
	for ctx.Err() == nil {
		sent, err := k.forwardNextAlarms(ctx, p)
		if err != nil && ctx.Err() == nil && !errors.Is(store.Explain(err), model.ErrDatabaseDown) {
			k.Log.Warn("alarms were not forwarded to Kafka; it will be tried again", "error", err)
		}
		if sent < alarmsRead {
			store.Pause(ctx, alarmsEvery)
		}
	}
	return ctx.Err()
}

func (k *kafka) forwardNextAlarms(ctx context.Context, p *producer) (sent int, err error) {
	at := state{Name: kafkaAlarms}
	if err := k.DB.Query(ctx).Take(&at).Error; err != nil {
		return 0, err
	}
	changes, err := k.Alarms.Changes(ctx, at.Forwarded, alarmsRead)
	if err != nil {
		return 0, err
	}
	messages := make([]message, len(changes))
	for i, change := range changes {
		messages[i].vin = []byte(change.Alarm.VIN)
		if messages[i].value, err = json.Marshal(alarmMessage{change.Alarm.VIN, change}); err != nil {
			return 0, err
		}
	}
	if err := p.send(ctx, messages); err != nil || len(changes) == 0 {
		return 0, err
	}
	last := changes[len(changes)-1].Number
	err = k.DB.Write(ctx, func(query *gorm.DB) error {
		return query.Model(&at).Where("forwarded < ?", last).Update("forwarded", last).Error
	})
	if err != nil {
		return 0, err
	}
	return len(changes), nil
}

type alarmMessage struct {
	VIN string `json:"vin"`
	alarm.AlarmChange
}
