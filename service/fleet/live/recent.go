package live

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A small fleet's figures are summed on demand, and are exact at once: a digest outlives a change
	// only until it is restPerVehicle old for each vehicle, about a hundred times its own cost.
	restPerVehicle = 4 * time.Microsecond
	// From largeFleet on, a digest is made every renewGap for as long as anyone looks, and no request waits for one.
	largeFleet = 10_000
	renewGap   = time.Second
	watchedFor = time.Minute
	// A scope's share of a digest is made along with it, until nobody has asked for this many digests.
	maxUnasked = 10
	// maxViews bounds the scopes whose share of one digest is remembered.
	maxViews = 256
)

// recent holds a digest of the whole roster. Nothing is computed while nobody looks.
type recent[T any] struct {
	// build makes a digest, with the shares that were asked of the previous one. That is nil unless it is being renewed.
	build   func(now time.Time, previous *T) *T
	making  sync.Mutex
	held    atomic.Pointer[digest[T]]
	askedAt atomic.Int64 // epoch seconds
}

type digest[T any] struct {
	value   *T
	changes uint64
	at      time.Time // by the view's clock
	maxAge  time.Duration
	due     time.Time // when a change outdates it
}

func (d *digest[T]) servesAt(now time.Time, changes uint64) bool {
	return d != nil && now.Sub(d.at).Abs() < d.maxAge && (changes == d.changes || time.Now().Before(d.due))
}

func (r *recent[T]) get(v *View) *T {
	now, changes := v.now(), v.changes.Load()
	if r.askedAt.Load() != now.Unix() {
		r.askedAt.Store(now.Unix())
	}
	if held := r.held.Load(); held.servesAt(now, changes) {
		return held.value
	}
	r.making.Lock()
	defer r.making.Unlock()
	if held := r.held.Load(); held.servesAt(now, changes) {
		return held.value
	}
	return r.make(v, nil)
}

// renew makes a large fleet's next digest, or lets go of one that nobody looks at.
func (r *recent[T]) renew(v *View) {
	r.making.Lock()
	defer r.making.Unlock()
	switch held := r.held.Load(); {
	case held == nil:
	case v.now().Sub(time.Unix(r.askedAt.Load(), 0)) > watchedFor:
		r.held.Store(nil)
	case v.size() >= largeFleet:
		r.make(v, held.value)
	}
}

func (r *recent[T]) make(v *View, previous *T) *T {
	maxAge, rest := renewGap, time.Duration(v.size())*restPerVehicle
	if v.size() >= largeFleet {
		maxAge, rest = 2*renewGap, 2*renewGap
	}
	next := &digest[T]{changes: v.changes.Load(), at: v.now(), maxAge: maxAge, due: time.Now().Add(rest)}
	next.value = r.build(next.at, previous)
	r.held.Store(next)
	return next.value
}

// shares computes one value of a digest D for each key, once, for all who ask.
type shares[K comparable, D, T any] struct {
	mu    sync.Mutex
	byKey map[K]share[D, T]
}

type share[D, T any] struct {
	compute func(*D) T
	value   func() T
	unasked int // digests in a row
}

func (s *shares[K, D, T]) get(of *D, key K, compute func(*D) T) T {
	return s.keep(of, key, share[D, T]{compute: compute})
}

func (s *shares[K, D, T]) keep(of *D, key K, next share[D, T]) T {
	s.mu.Lock()
	if s.byKey == nil || len(s.byKey) > maxViews {
		s.byKey = map[K]share[D, T]{}
	}
	if next.value = s.byKey[key].value; next.value == nil {
		compute := next.compute
		next.value = sync.OnceValue(func() T { return compute(of) })
	}
	s.byKey[key] = next
	s.mu.Unlock()
	return next.value()
}

// inherit computes the values that were lately asked of the digest before.
func (s *shares[K, D, T]) inherit(of *D, previous *shares[K, D, T]) {
	previous.mu.Lock()
	asked := maps.Clone(previous.byKey)
	previous.mu.Unlock()
	for key, held := range asked {
		if held.unasked++; held.unasked < maxUnasked {
			s.keep(of, key, held)
		}
	}
}
