// Package setting owns what administrators set in the console: dictionaries and system settings.
// It promises that a change holds on the next request on every node, and that a repeated read runs no SQL.
package setting

import (
	"context"
	"encoding/json"
	"time"

	"odograph/cache"
	"odograph/service/store"
)

const cachedFor = 6 * time.Hour

// Service reads and changes dictionaries and system settings.
type Service struct {
	db       *store.DB
	replies  *cache.Through[json.RawMessage] // dictionaries, ready to send
	settings *cache.Through[Settings]
}

// New makes the service.
func New(db *store.DB, caches *cache.Client) *Service {
	return &Service{
		db:       db,
		replies:  cache.NewThrough(caches, cache.Options[json.RawMessage]{Name: "dict", TTL: cachedFor, Versioned: true, NotFound: errNoDict, LocalSize: 1000}),
		settings: cache.NewThrough(caches, cache.Options[Settings]{Name: "setting", TTL: cachedFor, Versioned: true, LocalSize: 8}),
	}
}

// Warm puts the settings and every dictionary in the caches.
func (s *Service) Warm(ctx context.Context) error {
	var dicts []Dict
	if err := s.db.Query(ctx).Select("name").Find(&dicts).Error; err != nil {
		return err
	}
	for _, dict := range dicts {
		// Another node may delete one meanwhile.
		if _, err := s.EncodedDict(ctx, dict.Name); err != nil && !errNoDict.Is(err) {
			return err
		}
	}
	_, err := s.Settings(ctx)
	return err
}
