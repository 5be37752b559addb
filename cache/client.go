// Package cache owns Redis: the client, the key names, the read-through cache, limits and locks.
// It promises that no caller waits long on a failed Redis, and that nothing which matters is kept only there.
package cache

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"odograph/model"
)

// ErrDown is what every call returns at once while the breaker is open.
var ErrDown = model.Unavailable("redis_down",
	"Redis is down; reads come from local memory and the database", "Redis 不可用，当前从本地内存和数据库读取")

// Client is the node's Redis.
type Client struct {
	// Redis passes through the breaker. It never retries a command, since a timed-out one may have run.
	Redis redis.UniversalClient

	log      *slog.Logger
	embedded *embeddedServer // nil for an outside Redis
	breaker  breaker
	sampler  sampler
	shared   sharedPipeline
	standby  func() (*embeddedServer, error) // the node's own memory, started when first needed

	version    atomic.Int64
	trustAfter atomic.Int64 // values loaded before this, in epoch microseconds, are misses
	servers    sync.Map     // run ids of the servers seen so far
	forgets    [4096]atomic.Uint32
	counters   sync.Map // cache name → *Counters

	ctx     context.Context // ends on Close
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Open connects to the Redis that cfg names, or starts one in this process if it names none.
func Open(ctx context.Context, cfg model.RedisConfig, log *slog.Logger) (*Client, error) {
	c := &Client{log: log}
	c.breaker.log, c.breaker.took = log, newCallsMetric()
	c.ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	c.standby = sync.OnceValues(func() (*embeddedServer, error) { return startEmbedded(c.ctx, &c.workers, &c.sampler) })
	if err := c.connect(ctx, cfg); err != nil {
		c.Close()
		return nil, err
	}
	c.shared.wake = make(chan struct{}, 1)
	c.workers.Go(c.flushShared)
	return c, nil
}

func (c *Client) connect(ctx context.Context, cfg model.RedisConfig) error {
	if len(cfg.Addrs) == 0 {
		server, err := c.standby()
		if err == nil {
			c.embedded, c.Redis = server, server.client
		}
		return err
	}
	options, err := clientOptions(cfg)
	if err != nil {
		return err
	}
	options.OnConnect = c.noteServer
	c.Redis = redis.NewUniversalClient(options)
	// GETEX needs Redis 6.2, and a cluster node refuses it to a client in the wrong mode.
	if err := c.Redis.GetEx(ctx, LoginKey("none"), time.Second).Err(); failed(err) {
		return fmt.Errorf("redis.addrs: cannot use Redis at %s in %s mode: %w", strings.Join(cfg.Addrs, ","), cfg.Mode, err)
	}
	if info, _ := c.Redis.Info(ctx, "cluster").Result(); cfg.Mode != "cluster" && strings.Contains(info, "cluster_enabled:1") {
		return errors.New("redis.mode: the server is part of a cluster, so the mode must be cluster")
	}
	c.Redis.AddHook(&c.breaker)
	c.Redis.AddHook(&c.sampler)
	c.workers.Go(c.probe)
	return nil
}

// noteServer runs before a connection's first use. A server process that this node has not seen
// may have come back from an old dump or be a replica that lagged, so it may hold values that
// were deleted since: all that was cached until now stops counting.
func (c *Client) noteServer(ctx context.Context, conn *redis.Conn) error {
	id := conn.InfoMap(ctx, "server").Item("Server", "run_id")
	if _, known := c.servers.Load(id); !known || id == "" {
		c.trustAfter.Store(time.Now().UnixMicro())
		c.servers.Store(id, struct{}{})
	}
	return nil
}

// Close stops the client, and the in-process server if there is one.
func (c *Client) Close() {
	c.stop()
	c.workers.Wait()
	if c.Redis != nil && !c.Embedded() {
		_ = c.Redis.Close()
	}
}

// Embedded tells whether Redis is the in-process one.
func (c *Client) Embedded() bool { return c.embedded != nil }

// Volatile runs call on Redis or, if that fails, on a store in this node's memory that takes
// the same commands. It serves captchas, codes and limits, which must outlive Redis.
func (c *Client) Volatile(call func(redis.UniversalClient) error) error {
	err := call(c.Redis)
	if !failed(err) || c.Embedded() || errors.Is(err, context.Canceled) {
		return err
	}
	server, err := c.standby()
	if err != nil {
		return err
	}
	return call(server.client)
}

// failed tells a failure from a success or a missing key.
func failed(err error) bool { return err != nil && !errors.Is(err, redis.Nil) }
