package cache

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// MaxValueSize is the most bytes that a key may hold. A larger value stays in local memory only.
	MaxValueSize = 100_000

	loadClaimFor = 2 * time.Second // how long other nodes wait for the node that loads a key
	claimPoll    = 10 * time.Millisecond
)

// fill serves a local miss from Redis or, failing that, from the database.
func (t *Through[T]) fill(key string, want entry[T], load func(context.Context) (T, error)) (*entry[T], error) {
	ctx, cancel := context.WithTimeout(t.client.ctx, loadTimeout)
	defer cancel()
	found, claimed := t.readOrClaim(ctx, key, want.Version)
	if found != nil {
		t.counters.Redis.Add(1)
		found.generation = want.generation
		return t.keep(key, found), nil
	}
	loaded, err := t.load(ctx, want, load)
	t.client.Share(func(b *Batch) {
		if err == nil && !t.client.full() && t.client.generation(key).Load() == want.generation {
			t.write(b, key, loaded)
		}
		if claimed {
			b.Pipe.Unlink(ctx, LockKey("load", key))
		}
	})
	if err != nil {
		return nil, err
	}
	return t.keep(key, loaded), nil
}

// readOrClaim returns the value in Redis. If there is none, it waits until it may load it, or another node has.
func (t *Through[T]) readOrClaim(ctx context.Context, key string, version int64) (found *entry[T], claimed bool) {
	data, err := t.client.Get(key)
	found = t.decode(key, data, version)
	for until := time.Now().Add(loadClaimFor); found == nil && !failed(err) && !t.client.Embedded() && time.Now().Before(until); {
		var claim *redis.BoolCmd
		var value *redis.StringCmd
		t.client.Share(func(b *Batch) {
			claim, value = b.Pipe.SetNX(ctx, LockKey("load", key), 1, loadClaimFor), b.Pipe.Get(ctx, key)
		})
		data, _ = value.Bytes()
		found, err = t.decode(key, data, version), claim.Err()
		switch {
		case claim.Val() && found != nil:
			t.client.Share(func(b *Batch) { b.Pipe.Unlink(ctx, LockKey("load", key)) })
		case claim.Val():
			return nil, true
		case found == nil:
			time.Sleep(claimPoll)
		}
	}
	return found, false
}

func (t *Through[T]) decode(key string, data []byte, version int64) *entry[T] {
	var e entry[T]
	if json.Unmarshal(data, &e) != nil || e.LoadedAt < t.client.trustAfter.Load() || !t.current(key, &e, version) {
		return nil
	}
	return &e
}

func (t *Through[T]) load(ctx context.Context, e entry[T], load func(context.Context) (T, error)) (*entry[T], error) {
	select {
	case t.loads <- struct{}{}:
		defer func() { <-t.loads }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	t.counters.Database.Add(1)
	e.LoadedAt = time.Now().UnixMicro()
	value, err := load(ctx)
	switch {
	case err == nil:
		e.Value = &value
	case !errors.Is(err, t.options.NotFound):
		return nil, err
	}
	return &e, nil
}

func (t *Through[T]) write(b *Batch, key string, e *entry[T]) {
	ttl := t.options.TTL
	if e.Value == nil {
		ttl = absentFor
	}
	if data, err := json.Marshal(e); err == nil && len(data) <= MaxValueSize {
		b.Pipe.Set(b.ctx, key, data, Jitter(ttl))
	}
}
