package cache

import (
	"context"
	"math/rand/v2"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// SampleOneIn is the share of commands that Sample shows.
const SampleOneIn = 16

// Sample shows some of the commands that are sent from now on to see, which must be quick.
func (c *Client) Sample(see func(redis.Cmder)) { c.sampler.see.Store(&see) }

// sampler is a go-redis hook. It is there from the start, since none may be added while the client is in use.
type sampler struct {
	see atomic.Pointer[func(redis.Cmder)]
}

func (s *sampler) show(cmds ...redis.Cmder) {
	if see := s.see.Load(); see != nil {
		for i := rand.N(SampleOneIn); i < len(cmds); i += SampleOneIn {
			(*see)(cmds[i])
		}
	}
}

func (s *sampler) DialHook(next redis.DialHook) redis.DialHook { return next }

func (s *sampler) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		s.show(cmd)
		return next(ctx, cmd)
	}
}

func (s *sampler) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		s.show(cmds...)
		return next(ctx, cmds)
	}
}
