package cache_test

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/cache"
	"odograph/model"
)

func open(t *testing.T, addrs ...string) *cache.Client {
	client, err := cache.Open(t.Context(), model.RedisConfig{Addrs: addrs, Mode: "single", Timeout: 10 * time.Second}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func always(value string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return value, nil }
}

func TestReadFromADeadRedisIsAnErrorBeforeTheBreakerOpens(t *testing.T) {
	redis := apitest.StartRedis(t)
	client := open(t, redis.Address)
	redis.Kill()
	for range 5 {
		exists, err := client.CheckIn(cache.LoginKey("none"), time.Minute)
		require.Error(t, err)
		require.False(t, exists)
		_, err = client.Get("anything")
		require.Error(t, err)
	}
	require.False(t, client.Down())
}

func TestLoadThatBeganBeforeAnUpdateServesNoLaterReader(t *testing.T) {
	client := open(t)
	plates := cache.NewThrough(client, cache.Options[string]{Name: "plates", TTL: time.Hour})
	began, finish := make(chan struct{}), make(chan struct{})
	var slow sync.WaitGroup
	slow.Go(func() {
		_, err := plates.Get(t.Context(), "plate", func(context.Context) (string, error) {
			close(began)
			<-finish
			return "old", nil
		})
		assert.NoError(t, err)
	})
	<-began
	require.NoError(t, client.Forget(t.Context(), "plate"))
	readsNew := func() {
		value, err := plates.Get(t.Context(), "plate", always("new"))
		require.NoError(t, err)
		require.Equal(t, "new", value)
	}
	readsNew()
	close(finish)
	slow.Wait()
	readsNew()
}

func TestAbsenceIsRememberedUntilACreationDeletesIt(t *testing.T) {
	client := open(t)
	plates := cache.NewThrough(client, cache.Options[string]{Name: "plates", TTL: time.Hour})
	_, err := plates.Get(t.Context(), "plate", func(context.Context) (string, error) { return "", model.ErrNotFound })
	require.ErrorIs(t, err, model.ErrNotFound)
	_, err = plates.Get(t.Context(), "plate", always("made"))
	require.ErrorIs(t, err, model.ErrNotFound)
	require.LessOrEqual(t, client.Redis.TTL(t.Context(), "plate").Val(), 5*time.Second)

	require.NoError(t, client.Forget(t.Context(), "plate"))
	value, err := plates.Get(t.Context(), "plate", always("made"))
	require.NoError(t, err)
	require.Equal(t, "made", value)
}

func TestLimitsAreTakenTogetherOrNotAtAll(t *testing.T) {
	client := open(t)
	wide := cache.Limit{Key: cache.LimitKey("test", "wide"), Rate: model.Rate{Count: 4, Per: time.Hour}}
	narrow := cache.Limit{Key: cache.LimitKey("test", "narrow"), Rate: model.Rate{Count: 3, Per: time.Minute}}
	passed := func(limits ...cache.Limit) int32 {
		var count atomic.Int32
		var racing sync.WaitGroup
		for range 20 {
			racing.Go(func() {
				if refusal, err := client.Take(t.Context(), limits...); assert.NoError(t, err) && refusal == nil {
					count.Add(1)
				}
			})
		}
		racing.Wait()
		return count.Load()
	}
	require.EqualValues(t, 3, passed(wide, narrow))
	require.EqualValues(t, 1, passed(wide))
}

func TestLockHoldsAcrossNodesUntilTheWorkEnds(t *testing.T) {
	redis := apitest.StartRedis(t)
	one, other := open(t, redis.Address), open(t, redis.Address)
	key, failure := cache.LockKey("task", "test"), errors.New("the work's own")
	work := func(context.Context) error { return failure }
	require.ErrorIs(t, one.WithLock(t.Context(), key, func(ctx context.Context) error { return other.WithLock(ctx, key, work) }), cache.ErrLocked)
	require.ErrorIs(t, other.WithLock(t.Context(), key, work), failure)
}

func TestKeysOfTheInProcessRedisExpire(t *testing.T) {
	client := open(t)
	require.NoError(t, client.Redis.Set(t.Context(), "brief", 1, 100*time.Millisecond).Err())
	apitest.Eventually(t, "the key has expired", func() bool { return client.Redis.Exists(t.Context(), "brief").Val() == 0 })
}

func TestTheInProcessRedisStopsCachingWhenItHoldsManyKeys(t *testing.T) {
	client := open(t)
	writes := client.NewWrites(t.Context())
	for n := range 20_000 {
		writes.Set(cache.OnlineKey(strconv.Itoa(n)), "1", time.Hour)
	}
	writes.Send()
	apitest.Eventually(t, "a write is dropped", func() bool {
		writes.Unlink(cache.LatestKey("LATE"))
		writes.Set(cache.LatestKey("LATE"), "{}", time.Hour)
		writes.Send()
		return client.Redis.Exists(t.Context(), cache.LatestKey("LATE")).Val() == 0
	})
	plates := cache.NewThrough(client, cache.Options[string]{Name: "plates", TTL: time.Hour})
	plate, err := plates.Get(t.Context(), "plate", always("A 1"))
	require.NoError(t, err)
	assert.Equal(t, "A 1", plate)
	assert.EqualValues(t, 20_000, client.Redis.DBSize(t.Context()).Val())
}
