package cache

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// sharedPipeline lets concurrent requests share a round trip. A command joins the batch that is
// still filling, never one already sent, so a read sees every write that finished before it was asked.
type sharedPipeline struct {
	mu      sync.Mutex
	filling *Batch
	closed  bool
	wake    chan struct{}
}

// Batch is a round trip that is being put together.
type Batch struct {
	Pipe  redis.Pipeliner
	ctx   context.Context
	reads map[read]*redis.StringCmd
	done  chan struct{}
}

type read struct {
	key string
	ttl time.Duration
}

// Get reads a key; equal reads in one batch share a command, so its bytes must not be changed.
func (b *Batch) Get(key string) *redis.StringCmd { return b.GetEx(key, 0) }

// GetEx is Get that also starts the key's lifetime again, unless ttl is zero.
func (b *Batch) GetEx(key string, ttl time.Duration) *redis.StringCmd {
	cmd := b.reads[read{key, ttl}]
	if cmd == nil {
		if ttl == 0 {
			cmd = b.Pipe.Get(b.ctx, key)
		} else {
			cmd = b.Pipe.GetEx(b.ctx, key, ttl)
		}
		b.reads[read{key, ttl}] = cmd
	}
	return cmd
}

// Share runs the few commands that fill adds in a round trip shared with other requests, and
// returns when each holds its result or its error. Bulk work takes a pipeline of its own.
func (c *Client) Share(fill func(*Batch)) {
	s := &c.shared
	s.mu.Lock()
	batch := s.filling
	if batch == nil {
		batch = &Batch{Pipe: c.Redis.Pipeline(), ctx: c.ctx, reads: map[read]*redis.StringCmd{}, done: make(chan struct{})}
	}
	fill(batch)
	if s.closed {
		s.mu.Unlock()
		batch.send()
		return
	}
	if s.filling == nil {
		s.filling = batch
		s.wake <- struct{}{}
	}
	s.mu.Unlock()
	<-batch.done
}

// Get reads one key through the shared round trip. A missing key is redis.Nil.
func (c *Client) Get(key string) ([]byte, error) {
	var cmd *redis.StringCmd
	c.Share(func(b *Batch) { cmd = b.Get(key) })
	return cmd.Bytes()
}

func (b *Batch) send() {
	_, _ = b.Pipe.Exec(b.ctx) // each command holds its own error
	close(b.done)
}

func (c *Client) flushShared() {
	s := &c.shared
	for closed := false; !closed; {
		select {
		case <-s.wake:
			runtime.Gosched() // let requests that are ready to run join
		case <-c.ctx.Done():
			closed = true
		}
		s.mu.Lock()
		batch := s.filling
		s.filling, s.closed = nil, closed
		s.mu.Unlock()
		if batch != nil {
			batch.send()
		}
	}
}
