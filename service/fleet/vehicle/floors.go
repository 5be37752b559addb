package vehicle

import (
	"context"
	"sync"

	"odograph/cache"
	"odograph/model"
)

// maxFloors bounds the changes that are remembered one by one.
const maxFloors = 50_000

// stamped is a cached value with the registry version that was known before it was read.
type stamped[T any] struct {
	Row  T     `json:"row"`
	AsOf int64 `json:"asOf"`
}

// floors holds, for each cache key, the version below which its value is out of date. Deleting a
// key is not enough: a slow reader or a replica can bring an old secret's hash back.
type floors struct {
	mu    sync.RWMutex
	base  int64 // for the keys that are not listed
	byKey map[string]floor
}

type floor struct {
	version int64
	exists  bool
}

func (f *floors) raise(key string, to floor) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.byKey) >= maxFloors {
		for _, known := range f.byKey {
			f.base = max(f.base, known.version)
		}
		f.byKey = nil
	}
	if f.byKey == nil {
		f.byKey = map[string]floor{}
	}
	if to.version > max(f.base, f.byKey[key].version) {
		f.byKey[key] = to
	}
}

func (f *floors) of(key string) floor {
	f.mu.RLock()
	defer f.mu.RUnlock()
	known := f.byKey[key]
	return floor{max(known.version, f.base), known.exists}
}

// current returns the test of a cached value, or of a cached absence, against the floors.
func current[T any](f *floors) func(string, *stamped[T]) bool {
	return func(key string, cached *stamped[T]) bool {
		if cached == nil {
			return !f.of(key).exists
		}
		return cached.AsOf >= f.of(key).version
	}
}

// read gets a value through a cache, and again if it changed while that was under way.
func read[T any](ctx context.Context, s *Service, through *cache.Through[stamped[T]], key string, load func(context.Context) (T, error)) (T, error) {
	for {
		cached, err := through.Get(ctx, key, func(ctx context.Context) (stamped[T], error) {
			asOf := s.bloom.Version()
			row, err := load(ctx)
			return stamped[T]{row, asOf}, err
		})
		if err != nil || cached.AsOf >= s.floors.of(key).version {
			return cached.Row, err
		}
	}
}

// Observe takes note of committed changes. Once it returns, nothing older is served.
func (s *Service) Observe(changes model.RegistryChanges) {
	s.bloom.See(changes.Version)
	for _, change := range changes.Fleets {
		s.floors.raise(cache.FleetKey(change.ID), floor{changes.Version, !change.Deleted})
	}
	for _, change := range changes.Vehicles {
		s.floors.raise(cache.ProfileKey(change.VIN), floor{changes.Version, !change.Deleted})
		s.floors.raise(cache.DetailsKey(change.VIN), floor{changes.Version, !change.Deleted})
	}
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// observeAll is Observe for a version that changed too much to list.
func (s *Service) observeAll(version int64) {
	s.Observe(model.RegistryChanges{Version: version})
	s.floors.mu.Lock()
	defer s.floors.mu.Unlock()
	s.floors.base = max(s.floors.base, version)
}
