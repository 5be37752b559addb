// Package vehicle owns the registry: vehicles, fleets, their import, and the caches in front of them.
//
// Changes to the registry run one at a time across all nodes, and each raises its version. The
// Bloom filter, the cached values and the directory all name the version that they were read at.
// So no real vehicle is ever "not found", and no profile is served that is older than a change
// which this node has made or has seen in the journal, whichever cache still holds it.
package vehicle

import (
	"context"
	"log/slog"
	"time"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

// The permissions of the registry.
const (
	PermList   = "vehicle:list"
	PermAdd    = "vehicle:add"
	PermEdit   = "vehicle:edit"
	PermDelete = "vehicle:del"
	PermPhone  = "vehicle:phone" // to see and search owners' phone numbers

	PermFleetList   = "fleet:list"
	PermFleetAdd    = "fleet:add"
	PermFleetEdit   = "fleet:edit"
	PermFleetDelete = "fleet:del"
)

// What does not exist and what lies outside the caller's scope give the same error.
var (
	ErrNotFound      = model.NotFound("vehicle_not_found", "there is no such vehicle", "车辆不存在")
	ErrFleetNotFound = model.NotFound("fleet_not_found", "there is no such fleet", "车队不存在")
)

const cachedFor = time.Hour

// Service is the registry, as one node sees it.
type Service struct {
	db    *store.DB
	cache *cache.Client
	now   model.Clock
	log   *slog.Logger

	bloom     *cache.Bloom // also keeps the highest version that this node has seen
	floors    floors
	directory directory
	roll      roll
	batcher   batcher
	profiles  *cache.Through[stamped[model.Profile]]
	details   *cache.Through[stamped[model.Vehicle]]
	fleets    *cache.Through[stamped[model.Fleet]]
	members   *cache.Through[stamped[memberShard]]

	writer  chan struct{} // so that writers who wait hold one of this node's connections, not one each
	changed chan struct{} // wakes Run
}

// New returns the registry. Run keeps its Bloom filter up to date, and Observe must be given every change in the journal.
func New(ctx context.Context, db *store.DB, caches *cache.Client, now model.Clock, log *slog.Logger) (*Service, error) {
	s := &Service{
		db: db, cache: caches, now: now, log: log, bloom: cache.NewBloom(caches),
		writer: make(chan struct{}, 1), changed: make(chan struct{}, 1),
	}
	s.directory.db = db
	s.batcher = batcher{db: db, turns: make(chan struct{}, batchConnections)}
	s.profiles = cache.NewThrough(caches, cache.Options[stamped[model.Profile]]{
		Name: "profiles", TTL: cachedFor, NotFound: ErrNotFound, Current: current[model.Profile](&s.floors),
		LocalSize: 20_000, MaxLoads: 4 * maxBatch, // the batcher bounds the connections
	})
	s.details = cache.NewThrough(caches, cache.Options[stamped[model.Vehicle]]{
		Name: "details", TTL: cachedFor, NotFound: ErrNotFound, Current: current[model.Vehicle](&s.floors), LocalSize: 1000,
	})
	s.fleets = cache.NewThrough(caches, cache.Options[stamped[model.Fleet]]{
		Name: "fleets", TTL: cachedFor, NotFound: ErrFleetNotFound, Current: current[model.Fleet](&s.floors),
	})
	s.members = cache.NewThrough(caches, cache.Options[stamped[memberShard]]{
		Name: "members", TTL: cachedFor, LocalSize: 500,
		Current: func(_ string, shard *stamped[memberShard]) bool {
			return shard != nil && shard.AsOf >= s.bloom.Version()
		},
	})
	if err := s.syncVersion(ctx); err != nil {
		return nil, err
	}
	s.floors.base = s.bloom.Version() // what changed before this start was not seen
	return s, nil
}
