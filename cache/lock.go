package cache

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"

	"odograph/model"
)

const (
	lockHeldFor = 30 * time.Second
	lockRenewal = 10 * time.Second
)

// Errors of WithLock.
var (
	ErrLocked   = model.Conflict("locked", "the same work is already under way; try again when it is done", "相同的操作正在进行，请稍后重试")
	ErrLockLost = model.Unavailable("lock_lost", "the work was stopped because its lock in Redis was lost", "Redis 中的锁已丢失，操作已停止")
)

// WithLock runs work while it holds the lock, or returns ErrLocked at once. A watchdog renews the
// lock, and cancels the work with ErrLockLost when it cannot. While Redis is down the lock holds on
// this node only, so work that must never overlap also needs a claim in the database.
func (c *Client) WithLock(ctx context.Context, key string, work func(context.Context) error) error {
	var mutex *redsync.Mutex
	var taken bool
	err := c.Volatile(func(r redis.UniversalClient) error {
		mutex = redsync.New(goredis.NewPool(r)).NewMutex(key, redsync.WithExpiry(lockHeldFor), redsync.WithSetNXOnExtend())
		err := mutex.TryLockContext(ctx)
		if _, taken = errors.AsType[*redsync.ErrTaken](err); taken {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	if taken {
		return ErrLocked
	}
	held, cancel := context.WithCancelCause(ctx)
	var watchdog sync.WaitGroup
	watchdog.Go(func() { renew(held, mutex, cancel) })
	defer func() {
		cancel(nil)
		watchdog.Wait()
		_, _ = mutex.UnlockContext(context.WithoutCancel(ctx)) // a lock that stays expires by itself
	}()
	if err = work(held); err != nil && errors.Is(context.Cause(held), ErrLockLost) {
		return ErrLockLost
	}
	return err
}

// renew gives up after two failures in a row, which is still before the lock expires.
func renew(ctx context.Context, mutex *redsync.Mutex, cancel context.CancelCauseFunc) {
	ticker := time.NewTicker(lockRenewal)
	defer ticker.Stop()
	for failures := 0; failures < 2; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		failures++
		if extended, _ := mutex.ExtendContext(ctx); extended {
			failures = 0
		}
	}
	cancel(ErrLockLost)
}
