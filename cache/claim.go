package cache

import (
	"context"
	"errors"
	"time"
)

const (
	claimRenewal = time.Second
	claimHeldFor = 4 * time.Second
)

var errClaimed = errors.New("redis.addrs: an odograph with another database is using this Redis, and their cached values would mix; " +
	"give each its own Redis or redis.db, or both the same mysql.dsn")

// Claim makes sure that no other installation runs on this Redis, and keeps others from starting until Close.
// It waits out the claim of one that has just stopped.
func (c *Client) Claim(ctx context.Context, installation string) error {
	for giveUp := time.Now().Add(claimHeldFor + claimRenewal); ; time.Sleep(claimRenewal / 10) {
		lastTry := time.Now().After(giveUp)
		c.Redis.SetNX(ctx, ClaimKey, installation, claimHeldFor)
		// A Redis that takes no writes has no holder either, and is for the breaker to deal with.
		if holder := c.Redis.Get(ctx, ClaimKey).Val(); holder == "" || holder == installation {
			c.workers.Go(func() { c.renewClaim(installation) })
			return ctx.Err()
		}
		if lastTry {
			return errClaimed
		}
	}
}

func (c *Client) renewClaim(installation string) {
	for ticks := time.Tick(claimRenewal); ; {
		select {
		case <-ticks:
			c.Redis.Set(c.ctx, ClaimKey, installation, claimHeldFor)
		case <-c.ctx.Done():
			return
		}
	}
}
