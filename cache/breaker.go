package cache

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"
)

const (
	failuresToOpen = 100
	hangWindow     = 30 * time.Second // two timeouts within it open the breaker
	probeInterval  = 250 * time.Millisecond
)

// breaker is a go-redis hook that refuses calls at once while Redis is down.
type breaker struct {
	log      *slog.Logger
	took     prometheus.Histogram
	open     atomic.Bool
	failures atomic.Int32 // in a row
	lastHang atomic.Int64
	opened   atomic.Int64
	repair   atomic.Pointer[func(context.Context) error]
}

// probing marks the context of calls that pass an open breaker.
type probing struct{}

// Down tells whether the breaker is open.
func (c *Client) Down() bool { return c.breaker.open.Load() }

// Outages is how often the breaker has opened.
func (c *Client) Outages() int64 { return c.breaker.opened.Load() }

// Calls times the commands and pipelines that are sent to an outside Redis.
func (c *Client) Calls() prometheus.Collector { return c.breaker.took }

func newCallsMetric() prometheus.Histogram {
	return prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "odograph_redis_call_duration_seconds", Help: "Time for a command or a whole pipeline to an outside Redis.",
		Buckets: []float64{0.00025, 0.0005, 0.001, 0.002, 0.003, 0.005, 0.01, 0.025, 0.1, 1},
	})
}

// BeforeClosing names what must succeed, with the context that it is given, before Redis is used again after an outage.
func (c *Client) BeforeClosing(repair func(context.Context) error) { c.breaker.repair.Store(&repair) }

func (b *breaker) DialHook(next redis.DialHook) redis.DialHook { return next }

func (b *breaker) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if b.refuses(ctx) {
			return ErrDown
		}
		began := time.Now()
		return b.count(ctx, began, next(ctx, cmd))
	}
}

func (b *breaker) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		var err error = ErrDown
		if !b.refuses(ctx) {
			began := time.Now()
			err = b.count(ctx, began, next(ctx, cmds))
		}
		// After a failed dial, go-redis leaves the commands looking as if they had succeeded.
		if _, answered := errors.AsType[redis.Error](err); err != nil && !answered {
			for _, cmd := range cmds {
				cmd.SetErr(err)
			}
		}
		return err
	}
}

func (b *breaker) refuses(ctx context.Context) bool {
	return b.open.Load() && ctx.Value(probing{}) == nil
}

func (b *breaker) count(ctx context.Context, began time.Time, err error) error {
	b.took.Observe(time.Since(began).Seconds())
	switch {
	case !failed(err):
		b.failures.Store(0)
	case ctx.Err() != nil: // the caller gave up, which says nothing of Redis
	case b.failures.Add(1) >= failuresToOpen, refusesWrites(err), b.hangsAgain(err):
		b.trip(err)
	}
	return err
}

// refusesWrites is true of a Redis that still answers reads, which would otherwise keep the breaker closed.
func refusesWrites(err error) bool {
	return redis.IsOOMError(err) || redis.IsReadOnlyError(err) || redis.HasErrorPrefix(err, "MISCONF")
}

// hangsAgain does not ask for timeouts in a row, since a cluster's other masters answer in between.
func (b *breaker) hangsAgain(err error) bool {
	if cause, isNet := errors.AsType[net.Error](err); (!isNet || !cause.Timeout()) && !errors.Is(err, redis.ErrPoolTimeout) {
		return false
	}
	now := time.Now().UnixNano()
	return now-b.lastHang.Swap(now) < int64(hangWindow)
}

func (b *breaker) trip(cause error) {
	if b.log != nil && !b.open.Swap(true) {
		b.opened.Add(1)
		b.log.Warn("Redis is down; using local memory and the database", "error", cause)
	}
}

// probe closes the breaker once every master takes a write again and the repair has run.
func (c *Client) probe() {
	ctx := context.WithValue(c.ctx, probing{}, true)
	ticker := time.NewTicker(probeInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if !c.Down() || c.writable(ctx) != nil {
			continue
		}
		if repair := c.breaker.repair.Load(); repair == nil || (*repair)(ctx) == nil {
			c.breaker.failures.Store(0)
			c.breaker.open.Store(false)
			c.log.Info("Redis is back")
		}
	}
}

func (c *Client) writable(ctx context.Context) error {
	if cluster, ok := c.Redis.(*redis.ClusterClient); ok {
		cluster.ReloadState(ctx)
		err := cluster.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error { return master.Ping(ctx).Err() })
		if err != nil {
			return err
		}
	}
	return c.Redis.Set(ctx, LockKey("probe", "redis"), 1, time.Second).Err()
}
