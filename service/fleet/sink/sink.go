// Package sink copies the journal to the outside: reports and alarms to Kafka, and payloads to the raw archive.
//
// It promises delivery at least once and in order, and that a sink which fails never stops the
// fleet: it lags, in sight of every node, and at worst is skipped forward, which leaves a Gap.
package sink

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/errgroup"

	"odograph/model"
	"odograph/service/blob"
	"odograph/service/fleet/alarm"
	"odograph/service/fleet/journal"
	"odograph/service/store"
)

// kafkaAlarms runs in the turn of journal.Kafka, but reads the database.
const kafkaAlarms = "kafka-alarms"

// Parts are what the service is built on.
type Parts struct {
	DB        *store.DB
	Journal   *journal.Journal
	Alarms    *alarm.Service
	Kafka     model.KafkaConfig // off without brokers
	Archive   *blob.Store       // nil is off
	Retention time.Duration     // of the archive; 0 is for ever
	Now       model.Clock
	Log       *slog.Logger
}

// Service is one node's part in the sinks.
type Service struct {
	Parts
	turns   map[string]func(context.Context, *journal.Reader) error // of the consumers that are on
	outlets map[string]*outlet

	looking sync.Mutex
	copied  map[string]journal.Gap // each consumer's last gap that the database is known to hold
	seen    atomic.Pointer[Status]
}

// New checks the settings, and has the journal forget the sinks that are off. It does not wait for a broker.
func New(ctx context.Context, parts Parts) (*Service, error) {
	s := &Service{
		Parts: parts, turns: map[string]func(context.Context, *journal.Reader) error{},
		outlets: map[string]*outlet{}, copied: map[string]journal.Gap{},
	}
	s.seen.Store(&Status{})
	if len(s.Kafka.Brokers) > 0 {
		options, err := kafkaOptions(s.Kafka)
		if err != nil {
			return nil, err
		}
		s.turns[journal.Kafka] = (&kafka{Parts: parts, options: options, reports: s.outlet(journal.Kafka), alarms: s.outlet(kafkaAlarms)}).turn
	} else {
		s.Journal.Retire(ctx, journal.Kafka)
	}
	if s.Archive != nil {
		s.turns[journal.Archive] = (&archive{Parts: parts, outlet: s.outlet(journal.Archive)}).turn
	} else {
		s.Journal.Retire(ctx, journal.Archive)
	}
	return s, nil
}

// Run feeds each sink whenever it is this node's turn, and keeps Status current, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(store.Quietly(ctx))
	for name, turn := range s.turns {
		group.Go(func() error { return s.Journal.ConsumeOptional(ctx, name, turn) })
	}
	store.Every(ctx, time.Second, func() { s.look(ctx) })
	return group.Wait()
}

// outlet is how deliveries to one sink are going on this node.
type outlet struct {
	log     *slog.Logger
	failure atomic.Pointer[string] // nil unless this node has tried in its present turn; "" after a success
}

func (s *Service) outlet(name string) *outlet {
	s.outlets[name] = &outlet{log: s.Log.With("sink", name)}
	return s.outlets[name]
}

func (o *outlet) endTurn() { o.failure.Store(nil) }

// insist repeats a delivery until it succeeds or ctx ends.
func (o *outlet) insist(ctx context.Context, deliver func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 200*time.Millisecond, 3*time.Second
	for {
		err := deliver()
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		if o.note(err); err == nil {
			return nil
		}
		if !store.Pause(ctx, pauses.NextBackOff()) {
			return ctx.Err()
		}
	}
}

func (o *outlet) note(err error) {
	var cause string
	if err != nil {
		cause = model.Clip(err.Error(), 255)
	}
	before := o.failure.Swap(&cause)
	if failed := before != nil && *before != ""; err != nil && !failed {
		o.log.Warn("a sink fails; it lags until it works again", "error", err)
	} else if err == nil && failed {
		o.log.Info("a sink works again and catches up")
	}
}
