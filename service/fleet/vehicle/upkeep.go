package vehicle

import (
	"context"
	"errors"
	"time"

	"odograph/cache"
	"odograph/model"
)

const (
	// checkEvery is how soon a node repairs a lost filter, and notices a version that neither Redis nor the journal brought.
	checkEvery = time.Second
	// rebuildPause bounds what a run of changes costs; meanwhile the filter says "maybe".
	rebuildPause = 200 * time.Millisecond
)

// Run keeps the registry's version and its Bloom filter up to date until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	for {
		err := s.repair(ctx)
		if err != nil && ctx.Err() == nil && !errors.Is(err, cache.ErrDown) && !s.db.Down() {
			s.log.Warn("updating the filter of VINs failed; it will be tried again", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(rebuildPause):
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case <-s.changed:
		}
	}
}

func (s *Service) repair(ctx context.Context) error {
	if err := s.syncVersion(ctx); err != nil {
		return err
	}
	if whole, err := s.bloom.Load(ctx); err != nil || whole {
		return err
	}
	_, err := s.RebuildFilter(ctx)
	return err
}

// RebuildFilter writes the Bloom filter anew, and returns how many VINs it holds.
func (s *Service) RebuildFilter(ctx context.Context) (int, error) {
	listed, err := s.directory.current(ctx)
	if err != nil {
		return 0, err
	}
	return listed.count, s.bloom.Rebuild(ctx, listed.version, listed.count, func(yield func(string) bool) {
		for e := range listed.all() {
			if !yield(e.vin()) {
				return
			}
		}
	})
}

// syncVersion brings the database's version to this node and to Redis, which may be down.
func (s *Service) syncVersion(ctx context.Context) error {
	_, _ = s.bloom.Announced()
	seen := s.bloom.Version()
	version, err := readVersion(ctx, s.db)
	if err != nil {
		return err
	}
	if version < seen { // the database was restored from a backup, so nothing cached can be trusted
		return s.write(model.AsSystem(ctx), func(e *edit) error { e.sweeping = true; return nil })
	}
	_ = s.bloom.Announce(ctx, version)
	return nil
}
