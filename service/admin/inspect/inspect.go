// Package inspect owns the view into Redis: its servers, its keys, and what is wrong with either.
// It promises to show no value and no secret, and to touch only keys that are read again when they are missing.
package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

const (
	watchEvery = 5 * time.Second
	freshFor   = 2 * time.Second // also the shortest span that CPU use is measured over
)

// Service looks into the node's Redis.
type Service struct {
	db      *store.DB
	cache   *cache.Client
	servers *cache.Servers
	heat    *heat

	surveying sync.Mutex
	latest    atomic.Pointer[survey]
}

// New makes the service, and starts to count which keys this node uses most.
func New(db *store.DB, caches *cache.Client, servers *cache.Servers) *Service {
	s := &Service{db: db, cache: caches, servers: servers, heat: newHeat()}
	s.latest.Store(&survey{})
	caches.Sample(s.heat.count)
	return s
}

// Overview is the state of Redis, and of this node's use of it.
type Overview struct {
	Mode        string        `json:"mode" enum:"embedded,single,sentinel,cluster" doc:"An embedded Redis has no figures but its keys, and no slow log."`
	BreakerOpen bool          `json:"breakerOpen"`
	Outages     int64         `json:"outages" doc:"How often this node's breaker has opened."`
	Servers     []Server      `json:"servers"`
	SlowLog     []SlowCommand `json:"slowLog"`
	Caches      []Reads       `json:"caches"`
	HotKeys     []HotKey      `json:"hotKeys"`
	Findings    []Finding     `json:"findings"`
}

// Reads tell which tier has answered one cache's reads since this node started.
type Reads struct {
	Name     string `json:"name"`
	Local    int64  `json:"local"`
	Redis    int64  `json:"redis"`
	Database int64  `json:"database"`
}

// Overview returns figures that are at most two seconds old.
func (s *Service) Overview(ctx context.Context) Overview {
	seen := s.survey(ctx)
	overview := Overview{
		Mode: s.servers.Mode(), BreakerOpen: s.cache.Down(), Outages: s.cache.Outages(), Servers: seen.servers, SlowLog: seen.slowLog,
		Caches: []Reads{}, HotKeys: s.heat.hottest(showsVINs(ctx)), Findings: inLanguageOf(ctx, seen.findings()),
	}
	for name, counters := range s.cache.AllCounters() {
		overview.Caches = append(overview.Caches, Reads{name, counters.Local.Load(), counters.Redis.Load(), counters.Database.Load()})
	}
	slices.SortFunc(overview.Caches, func(a, b Reads) int { return strings.Compare(a.Name, b.Name) })
	return overview
}

// Watch looks at the servers until ctx ends, so that a busy one is noticed when it happens.
func (s *Service) Watch(ctx context.Context) error {
	if !s.cache.Embedded() {
		store.Every(ctx, watchEvery, func() { s.survey(ctx) })
	}
	return nil
}

// Servers returns the servers as they were last seen.
func (s *Service) Servers() []Server { return s.latest.Load().servers }

var errBusyShard = model.Unavailable("redis_busy",
	"a Redis shard uses over %d%% of a CPU core; the cache page names it", "有 Redis 分片的 CPU 占用超过 %d%%，详见缓存监控页").With(busyPercent)

// Check is the model.HealthCheck for a busy shard.
func (s *Service) Check(context.Context, *model.Health) *model.Error {
	if slices.ContainsFunc(s.Servers(), Server.busy) {
		return errBusyShard
	}
	return nil
}

// Report is the task cache.inspect. It looks at every server and every key, and fails only if it cannot.
func (s *Service) Report(ctx context.Context) (string, error) {
	scanned, err := s.scan(ctx, wholeKeyspace, false)
	problems := append(s.survey(ctx).findings(), scanned.findings()...)
	lines := []string{fmt.Sprintf("checked %d keys; findings: %d", scanned.Sampled, len(problems))}
	for _, problem := range problems {
		lines = append(lines, problem.Message(model.English))
	}
	return strings.Join(lines, "\n"), err
}
