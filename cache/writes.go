package cache

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// Writes is a pipeline for one goroutine's bulk work. It reuses its commands, which at two for each
// report would otherwise be a quarter of a busy node's garbage.
type Writes struct {
	client *Client
	ctx    context.Context
	pipe   redis.Pipeliner
	sets   []*redis.StatusCmd
	used   int
}

// NewWrites returns an empty pipeline.
func (c *Client) NewWrites(ctx context.Context) *Writes {
	return &Writes{client: c, ctx: ctx, pipe: c.Redis.Pipeline()}
}

// Set queues the write of a value that can be read elsewhere too. Its bytes must stay as they are until Send.
func (w *Writes) Set(key string, value any, ttl time.Duration) {
	if w.client.full() {
		return
	}
	if w.used == len(w.sets) {
		w.sets = append(w.sets, redis.NewStatusCmd(w.ctx, "set", nil, nil, "px", nil))
	}
	cmd := w.sets[w.used]
	w.used++
	args := cmd.Args()
	args[1], args[2], args[4] = key, value, max(1, ttl.Milliseconds())
	cmd.SetErr(nil)
	_ = w.pipe.Process(w.ctx, cmd) // it only queues
}

// Unlink queues the removal of keys that share a cluster slot.
func (w *Writes) Unlink(keys ...string) { w.pipe.Unlink(w.ctx, keys...) }

// Send runs what is queued. The breaker reports failures.
func (w *Writes) Send() {
	_, _ = w.pipe.Exec(w.ctx)
	w.used = 0
}
