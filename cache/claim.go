package cache

import (
	"context"
	"errors"
	"time"
)

const (
	// ClaimRenewal is how often a node must call RenewClaim.
	ClaimRenewal = time.Second
	claimHeldFor = 4 * time.Second
)

var errClaimed = errors.New("redis.addrs: an odograph with another database is using this Redis, and their cached values would mix; " +
	"give each its own Redis or redis.db, or both the same mysql.dsn")

// Claim makes sure that no other installation runs on this Redis. It waits out the claim of one that has just stopped.
func (c *Client) Claim(ctx context.Context, installation string) error {
	for giveUp := time.Now().Add(claimHeldFor + ClaimRenewal); ; time.Sleep(ClaimRenewal / 10) {
		c.Redis.SetNX(ctx, ClaimKey, installation, claimHeldFor)
		// A Redis that takes no writes has no holder either, and is for the breaker to deal with.
		if holder := c.Redis.Get(ctx, ClaimKey).Val(); holder == "" || holder == installation {
			return ctx.Err()
		}
		if time.Now().After(giveUp) {
			return errClaimed
		}
	}
}

// RenewClaim keeps other installations from starting on this Redis.
func (c *Client) RenewClaim(ctx context.Context, installation string) {
	c.Redis.Set(ctx, ClaimKey, installation, claimHeldFor)
}
