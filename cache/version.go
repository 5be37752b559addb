package cache

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"odograph/model"
)

const raiseScript = `
if tonumber(ARGV[1]) > tonumber(redis.call('GET', KEYS[1]) or '0') then redis.call('SET', KEYS[1], ARGV[1]) end
return 1`

// Version is the highest version of admin data that this node has seen, in the database or in Redis.
func (c *Client) Version() int64 { return c.version.Load() }

// RaiseVersion takes a version that the database has committed, and copies it to Redis.
func (c *Client) RaiseVersion(ctx context.Context, version int64) error {
	model.Raise(&c.version, version)
	if copied, err := c.Redis.Get(ctx, VersionKey).Int64(); failed(err) || copied >= version {
		return c.mustLand(ctx, err)
	}
	return c.mustLand(ctx, c.Redis.Eval(ctx, raiseScript, []string{VersionKey}, version).Err())
}

// CheckIn is a request's one round trip: it brings Version up to date and tells whether the
// login's key exists, renewing it unless ttl is zero. Without a key it reads only the version.
// The version is known to be current only if the error is nil.
func (c *Client) CheckIn(loginKey string, ttl time.Duration) (exists bool, err error) {
	var login, version *redis.StringCmd
	c.Share(func(b *Batch) {
		if version = b.Get(VersionKey); loginKey != "" {
			login = b.GetEx(loginKey, ttl)
		}
	})
	number, err := version.Int64()
	model.Raise(&c.version, number)
	return login != nil && login.Err() == nil, err
}

// mustLand opens the breaker when an invalidation fails, since Redis may now hold what is no longer true.
func (c *Client) mustLand(ctx context.Context, err error) error {
	if failed(err) && !errors.Is(err, ErrDown) && ctx.Err() == nil {
		c.breaker.trip(err)
	}
	return err
}
