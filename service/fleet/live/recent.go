package live

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxAge = time.Second
	// restPerVehicle makes a small fleet's figures exact at once and a large one's cheap: a digest
	// outlives a change until it is this old for each vehicle, about a hundred times its own cost.
	restPerVehicle = 4 * time.Microsecond
	// maxViews bounds the scopes whose share of one digest is remembered.
	maxViews = 256
)

// recent holds a digest of the whole roster, made on demand and shared for up to maxAge.
// Nothing is computed while nobody looks.
type recent[T any] struct {
	making sync.Mutex
	held   atomic.Pointer[digest[T]]
}

type digest[T any] struct {
	value   T
	changes uint64
	at      time.Time // by the view's clock
	due     time.Time // when a change outdates it
}

func (d *digest[T]) servesAt(now time.Time, changes uint64) bool {
	return d != nil && now.Sub(d.at).Abs() < maxAge && (changes == d.changes || time.Now().Before(d.due))
}

func (r *recent[T]) get(v *View, build func(now time.Time) T) T {
	now, changes := v.now(), v.changes.Load()
	if held := r.held.Load(); held.servesAt(now, changes) {
		return held.value
	}
	r.making.Lock()
	defer r.making.Unlock()
	if held := r.held.Load(); held.servesAt(now, changes) {
		return held.value
	}
	v.mu.RLock()
	rest := time.Duration(v.roster.count) * restPerVehicle
	v.mu.RUnlock()
	next := &digest[T]{changes: v.changes.Load(), at: v.now(), due: time.Now().Add(rest)}
	next.value = build(next.at)
	r.held.Store(next)
	return next.value
}

// shared computes one value for each key, once, for all who ask.
type shared[K comparable, T any] struct {
	mu     sync.Mutex
	values map[K]func() T
}

func (s *shared[K, T]) get(key K, compute func() T) T {
	s.mu.Lock()
	once := s.values[key]
	if once == nil {
		if s.values == nil || len(s.values) == maxViews {
			s.values = map[K]func() T{}
		}
		once = sync.OnceValue(compute)
		s.values[key] = once
	}
	s.mu.Unlock()
	return once()
}
