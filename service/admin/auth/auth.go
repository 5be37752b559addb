// Package auth owns logins, API tokens, passwords and captchas, and works out what a caller may do.
// It promises that a change to a user, role, department or login holds on the next request, on
// every node, and that a request which finds nothing changed runs no SQL.
package auth

import (
	"context"
	"log/slog"
	"runtime"
	"time"

	"golang.org/x/sync/singleflight"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

const adminDataTTL = 6 * time.Hour

// Service signs callers in and resolves their rights.
type Service struct {
	db          *store.DB
	cache       *cache.Client
	cfg         model.AuthConfig
	clock       model.Clock
	log         *slog.Logger
	permissions *model.Permissions
	key         []byte        // signs logins and API tokens
	hashing     chan struct{} // bounds the memory and CPU that password checks take
	decoy       string        // a hash to check when there is no user, so that both take as long

	credentials cache.Memory[*credential]
	resolving   singleflight.Group
	depts       *cache.Through[deptTree]
	roles       *cache.Through[model.Role]
	menus       *cache.Through[[]model.Menu]
}

// New makes the service. The signing key is generated at first start and kept in the database.
func New(ctx context.Context, db *store.DB, caches *cache.Client, cfg model.AuthConfig, permissions *model.Permissions, clock model.Clock, log *slog.Logger) (*Service, error) {
	key, err := db.Key(ctx, "auth")
	if err != nil {
		return nil, err
	}
	return &Service{
		db: db, cache: caches, cfg: cfg, clock: clock, log: log, permissions: permissions, key: key,
		hashing:     make(chan struct{}, min(runtime.GOMAXPROCS(0), 4)),
		decoy:       encodeHash(make([]byte, saltSize), make([]byte, hashSize)),
		credentials: cache.NewMemory[*credential](10_000, 0),
		depts:       cache.NewThrough(caches, cache.Options[deptTree]{Name: "departments", TTL: adminDataTTL, Versioned: true}),
		roles:       cache.NewThrough(caches, cache.Options[model.Role]{Name: "roles", TTL: adminDataTTL, Versioned: true}),
		menus:       cache.NewThrough(caches, cache.Options[[]model.Menu]{Name: "menus", TTL: adminDataTTL, Versioned: true}),
	}, nil
}

// Warm raises the version, so that nothing cached for another database counts, and loads the departments, roles and menus.
func (s *Service) Warm(ctx context.Context) error {
	var holder model.User // of every role
	err := s.db.Change(ctx, func(tx *store.Tx) error { return tx.Model(&model.Role{}).Pluck("id", &holder.RoleIDs).Error })
	if err == nil {
		_, err = s.Rights(ctx, holder)
	}
	if err == nil {
		_, err = s.Menus(ctx)
	}
	return err
}
