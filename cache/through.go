package cache

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/singleflight"

	"odograph/model"
)

const (
	localFreshFor = 3 * time.Second
	localKeptFor  = 30 * time.Minute // past its freshness, a value serves only while the database fails
	absentFor     = 4 * time.Second
	loadTimeout   = 10 * time.Second
)

// Options describes one read-through cache.
type Options[T any] struct {
	Name string
	TTL  time.Duration // in Redis, before jitter
	// Versioned values are admin data. They count only while no admin change has been committed
	// since their load, on any node; others may be 3 s old in another node's memory.
	Versioned bool
	// NotFound is what a load returns for a missing row, and what is then remembered for a few seconds.
	NotFound error
	// Current, if set, can reject a cached value, or a cached absence (nil), as out of date.
	Current   func(key string, value *T) bool
	LocalSize int // values in memory; 10,000 if zero
	MaxLoads  int // loads at once, which bounds this cache's share of the database pool; 4 if zero
}

// Through serves rows from local memory, then Redis, then the database. Concurrent misses of one
// key cause one load, across nodes too. Callers share the values, so they must not change them.
type Through[T any] struct {
	client   *Client
	options  Options[T]
	local    Memory[*entry[T]]
	flights  singleflight.Group
	loads    chan struct{}
	counters *Counters
}

// entry is a cached value, as Redis holds it.
type entry[T any] struct {
	Value    *T    `json:"value"` // nil: there is no such row
	Version  int64 `json:"version,omitempty"`
	LoadedAt int64 `json:"loadedAt"` // epoch microseconds, before the load

	generation uint32
	freshUntil time.Time
}

// NewThrough makes a cache on the client.
func NewThrough[T any](client *Client, options Options[T]) *Through[T] {
	if options.NotFound == nil {
		options.NotFound = model.ErrNotFound
	}
	return &Through[T]{
		client: client, options: options, counters: client.Counters(options.Name),
		loads: make(chan struct{}, cmp.Or(options.MaxLoads, 4)),
		local: NewMemory[*entry[T]](cmp.Or(options.LocalSize, 10_000), 0),
	}
}

// Get returns the key's value. Load runs without a caller, since its result serves everyone.
func (t *Through[T]) Get(ctx context.Context, key string, load func(context.Context) (T, error)) (T, error) {
	want := entry[T]{generation: t.client.generation(key).Load()}
	if t.options.Versioned {
		want.Version = t.client.Version()
	}
	kept, _ := t.local.Get(key)
	usable := kept != nil && kept.generation == want.generation && t.current(key, kept, want.Version)
	if usable && time.Now().Before(kept.freshUntil) {
		t.counters.Local.Add(1)
		return t.valueOf(kept)
	}
	flight := t.flights.DoChan(fmt.Sprint(key, " ", want.generation, " ", want.Version), func() (any, error) {
		return t.fill(key, want, load)
	})
	var none T
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case result := <-flight:
		if result.Err == nil {
			return t.valueOf(result.Val.(*entry[T]))
		}
		if usable && kept.Value != nil && time.Since(kept.freshUntil) < localKeptFor {
			return t.valueOf(kept)
		}
		return none, result.Err
	}
}

func (t *Through[T]) current(key string, e *entry[T], version int64) bool {
	return e.Version >= version && (t.options.Current == nil || t.options.Current(key, e.Value))
}

func (t *Through[T]) valueOf(e *entry[T]) (value T, err error) {
	if e.Value == nil {
		return value, t.options.NotFound
	}
	return *e.Value, nil
}

// keep puts an entry in local memory. An absence stays out of it, unless a version guards it,
// so that a row made on another node is found at once.
func (t *Through[T]) keep(key string, e *entry[T]) *entry[T] {
	e.freshUntil = time.Now().Add(localFreshFor)
	if t.options.Versioned && e.Value != nil {
		e.freshUntil = time.Now().Add(t.options.TTL)
	}
	if e.Value != nil || t.options.Versioned {
		t.local.Set(key, e)
	} else {
		t.local.Delete(key)
	}
	return e
}

// Jitter lengthens a lifetime by up to a quarter, so that keys written together do not expire together.
func Jitter(ttl time.Duration) time.Duration { return ttl + rand.N(ttl/4+1) }
