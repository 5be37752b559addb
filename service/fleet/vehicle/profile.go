package vehicle

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

// Profile returns the vehicle's profile, or ErrNotFound. It applies no scope: it serves sign-ins.
func (s *Service) Profile(ctx context.Context, vin string) (model.Profile, error) {
	vin, valid := model.NormalizeVIN(vin)
	if !valid || s.bloom.Lacks(vin) {
		return model.Profile{}, ErrNotFound
	}
	return read(ctx, s, s.profiles, cache.ProfileKey(vin), func(ctx context.Context) (model.Profile, error) {
		return s.batcher.load(ctx, vin)
	})
}

// Profiles returns the profiles of those VINs that are registered, by their upper-case VIN. It applies no scope.
func (s *Service) Profiles(ctx context.Context, vins []string) (map[string]model.Profile, error) {
	var mu sync.Mutex
	found := make(map[string]model.Profile, len(vins))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxBatch)
	for _, vin := range vins {
		group.Go(func() error {
			profile, err := s.Profile(ctx, vin)
			if errors.Is(err, ErrNotFound) {
				return nil
			}
			mu.Lock()
			defer mu.Unlock()
			found[profile.VIN] = profile
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return found, nil
}

// Lookup is Profile for a caller: a vehicle outside the scope of their permission is not found.
func (s *Service) Lookup(ctx context.Context, permission, vin string) (model.Profile, error) {
	profile, err := s.Profile(ctx, vin)
	if err == nil && !model.ScopeOf(ctx, permission).Has(profile.DeptID) {
		return model.Profile{}, ErrNotFound
	}
	return profile, err
}

const (
	maxBatch         = 500
	batchConnections = 2
	// linger lets more misses join a batch. A miss that has had no company of late does not wait.
	linger = 2 * time.Millisecond
)

// batcher turns concurrent misses into one query, so that a fleet which reconnects on cold
// caches takes few queries and two connections.
type batcher struct {
	db      *store.DB
	turns   chan struct{}
	waiting atomic.Int64
	crowded atomic.Bool

	mu      sync.Mutex
	filling *batch
}

type batch struct {
	vins  []string
	found map[string]model.Profile
	err   error
	done  chan struct{}
}

// load joins only a batch whose query has not begun, so it sees all that was committed before the call.
func (b *batcher) load(ctx context.Context, vin string) (model.Profile, error) {
	b.waiting.Add(1)
	defer b.waiting.Add(-1)
	b.mu.Lock()
	joined := b.filling
	first := joined == nil || len(joined.vins) == maxBatch
	if first {
		joined = &batch{done: make(chan struct{})}
		b.filling = joined
	}
	joined.vins = append(joined.vins, vin)
	b.mu.Unlock()
	if first {
		b.run(ctx, joined)
	}
	<-joined.done // the cache gives every load the same time limit, so the first one's ends first
	profile, found := joined.found[vin]
	if joined.err == nil && !found {
		return profile, ErrNotFound
	}
	return profile, joined.err
}

func (b *batcher) run(ctx context.Context, own *batch) {
	defer close(own.done)
	if b.crowded.Load() {
		time.Sleep(linger)
	}
	b.turns <- struct{}{}
	defer func() { <-b.turns }()
	b.mu.Lock()
	if b.filling == own {
		b.filling = nil
	}
	b.mu.Unlock()
	var profiles []model.Profile
	own.err = b.db.Query(ctx).Model(&model.Vehicle{}).Where("vin IN ?", own.vins).Find(&profiles).Error
	own.found = make(map[string]model.Profile, len(profiles))
	for _, profile := range profiles {
		own.found[profile.VIN] = profile
	}
	b.crowded.Store(b.waiting.Load() > 1)
}
