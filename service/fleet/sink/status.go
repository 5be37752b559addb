package sink

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/store"
)

const (
	lookTimeout = 5 * time.Second
	// lagLimit is how far a sink that works may be behind before /health says so.
	lagLimit = time.Minute
)

var (
	problemLagging = model.Unavailable("sink_lagging",
		"a sink cannot deliver or is far behind (%s); Monitor > Servers has the cause",
		"%s 无法投递或严重滞后，恢复后将自动补齐；原因见“系统监控 > 服务监控”")
	problemSkipped = model.Unavailable("sink_skipped",
		"a sink was about to fill the journal and was skipped forward, so it lacks data (%s); acknowledge the gap under Monitor > Servers",
		"%s 即将占满上报日志，已被向前跳过，因此缺少部分数据；请在“系统监控 > 服务监控”中确认该缺口")
)

// state is what the node that runs a sink tells the others.
type state struct {
	Name      string `gorm:"primaryKey"`
	Failure   string
	Forwarded int64
}

func (state) TableName() string { return "sink_states" }

// Status is how the sinks stood a second ago.
type Status struct {
	Sinks    []Consumer     // those that are on
	OpenGaps map[string]int // not acknowledged, by sink
}

// Consumer is how far one reader of the journal is behind.
type Consumer struct {
	Name       string  `json:"name"`
	Batches    uint64  `json:"batches" doc:"How many it has yet to reach."`
	LagSeconds float64 `json:"lagSeconds" doc:"How long the first of them has waited."`
	Sink       bool    `json:"sink" doc:"It delivers to the outside, and never stops the fleet."`
	Failure    string  `json:"failure" doc:"Why a sink cannot deliver."`
}

// Backlog is the journal's size, and all that read it.
type Backlog struct {
	Bytes     int64      `json:"bytes"`
	Limit     int64      `json:"limit"`
	Consumers []Consumer `json:"consumers"`
}

// Status does no I/O.
func (s *Service) Status() Status { return *s.seen.Load() }

// Backlog measures every consumer, on whichever node it runs.
func (s *Service) Backlog(ctx context.Context) Backlog {
	stats := s.Journal.Stats()
	backlog := Backlog{Bytes: stats.Bytes, Limit: stats.Limit, Consumers: []Consumer{}}
	for _, name := range slices.Sorted(maps.Keys(stats.Behind)) {
		if s.outlets[name] == nil {
			backlog.Consumers = append(backlog.Consumers, s.measure(ctx, name, stats))
		}
	}
	backlog.Consumers = append(backlog.Consumers, s.Status().Sinks...)
	return backlog
}

func (s *Service) measure(ctx context.Context, name string, stats journal.Stats) Consumer {
	c := Consumer{Name: name, Batches: stats.Behind[name], Sink: s.outlets[name] != nil}
	if c.Batches > 0 {
		if since := s.Journal.WaitingSince(ctx, name); !since.IsZero() {
			c.LagSeconds = max(0, s.Now().Sub(since).Seconds())
		}
	}
	return c
}

// CheckLag is the model.HealthCheck for sinks that are behind.
func (s *Service) CheckLag(context.Context, *model.Health) *model.Error {
	var names []string
	for _, c := range s.Status().Sinks {
		if c.Failure != "" || c.LagSeconds > lagLimit.Seconds() {
			names = append(names, c.Name)
		}
	}
	return naming(problemLagging, names)
}

// CheckGaps is the model.HealthCheck for gaps that nobody has acknowledged.
func (s *Service) CheckGaps(context.Context, *model.Health) *model.Error {
	return naming(problemSkipped, slices.Sorted(maps.Keys(s.Status().OpenGaps)))
}

func naming(problem *model.Error, sinks []string) *model.Error {
	if len(sinks) == 0 {
		return nil
	}
	return problem.With(strings.Join(sinks, ", "))
}

// look renews Status. While the database is down, it keeps the gaps that it knew and shows this node's failures.
func (s *Service) look(ctx context.Context) {
	s.looking.Lock()
	defer s.looking.Unlock()
	next, stats := Status{OpenGaps: s.Status().OpenGaps}, s.Journal.Stats()
	limited, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(s.outlets)) {
		c := s.measure(limited, name, stats)
		errs = append(errs, s.shareFailure(limited, &c))
		next.Sinks = append(next.Sinks, c)
	}
	for name := range s.turns {
		errs = append(errs, s.copyGaps(limited, name))
	}
	open, err := s.openGaps(limited)
	if err == nil {
		next.OpenGaps = open
	}
	s.seen.Store(&next)
	if err = errors.Join(append(errs, err)...); err != nil && ctx.Err() == nil && !errors.Is(store.Explain(err), model.ErrDatabaseDown) {
		s.Log.Debug("the state of the sinks was not renewed", "error", err)
	}
}

// shareFailure stores what this node knows of a sink that it runs, and else reads what another has stored.
func (s *Service) shareFailure(ctx context.Context, c *Consumer) error {
	stored := state{Name: c.Name}
	err := s.DB.Query(ctx).Take(&stored).Error
	own := s.outlets[c.Name].failure.Load()
	if c.Failure = stored.Failure; own != nil {
		c.Failure = *own
	}
	if err != nil || c.Failure == stored.Failure {
		return err
	}
	return s.DB.Write(ctx, func(query *gorm.DB) error { return query.Model(&stored).Update("failure", c.Failure).Error })
}
