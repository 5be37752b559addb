package cache

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

// generation counts the deletes of a key, and of those that share its stripe. What was read
// under an older count is not served from local memory, stored, or shared with a later reader.
func (c *Client) generation(key string) *atomic.Uint32 {
	return &c.forgets[xxhash.Sum64String(key)%uint64(len(c.forgets))]
}

// ForgetLocally drops keys from this node's memory only.
func (c *Client) ForgetLocally(keys ...string) {
	for _, key := range keys {
		c.generation(key).Add(1)
	}
}

// Forget deletes keys from this node's memory and from Redis. After a write to the database,
// use the transaction's Forget, which outlives a crash and deletes twice.
func (c *Client) Forget(ctx context.Context, keys ...string) error {
	c.ForgetLocally(keys...)       // stops loads under way from storing
	defer c.ForgetLocally(keys...) // drops what was read from Redis meanwhile
	for chunk := range slices.Chunk(keys, 1000) {
		pipe := c.Redis.Pipeline()
		for _, key := range chunk {
			pipe.Unlink(ctx, key) // one each, since a cluster spreads them
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return c.mustLand(ctx, err)
		}
	}
	return nil
}
