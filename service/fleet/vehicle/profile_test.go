package vehicle

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unique"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

// stores are what the nodes of a test share. No journal joins them, and nothing runs unless the test calls it.
type stores struct {
	t     *testing.T
	ctx   context.Context
	db    *store.DB
	cache *cache.Client
}

func openStores(t *testing.T) stores {
	t.Parallel()
	var cfg model.Config
	cfg.Data.Dir, cfg.MySQL.MaxConnections, cfg.MySQL.SlowStatement = t.TempDir(), 8, time.Minute
	s := stores{t: t, ctx: model.AsSystem(t.Context())}
	var err error
	s.cache, err = cache.Open(s.ctx, cfg.Redis, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(s.cache.Close)
	s.db, err = store.Open(s.ctx, cfg, s.cache, time.Now, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(s.db.Close)
	return s
}

func (s stores) node() *Service {
	node, err := New(s.ctx, s.db, s.cache, time.Now, slog.New(slog.DiscardHandler))
	require.NoError(s.t, err)
	require.NoError(s.t, node.repair(s.ctx))
	return node
}

func (s stores) fill(node *Service, count int) (vins []string) {
	var updates []update
	for i := range count {
		v := blankVehicle(fmt.Sprintf("VAN-%06d", i))
		v.DeptID = model.RootDeptID
		updates, vins = append(updates, update{after: v}), append(vins, v.VIN)
	}
	require.NoError(s.t, node.write(s.ctx, func(e *edit) error { return e.save(updates) }))
	require.NoError(s.t, node.repair(s.ctx))
	return vins
}

func TestAReconnectingFleetSharesQueries(t *testing.T) {
	s := openStores(t)
	node := s.node()
	vins := s.fill(node, 3*maxBatch)
	before := s.db.Statements()
	for range batchConnections { // the database is busy while they arrive, however fast this machine is
		node.batcher.turns <- struct{}{}
	}
	var vehicles sync.WaitGroup
	for _, vin := range vins {
		vehicles.Go(func() {
			profile, err := node.Profile(s.ctx, strings.ToLower(vin))
			assert.NoError(t, err)
			assert.Equal(t, vin, profile.VIN)
		})
	}
	assert.Eventually(t, func() bool { return node.batcher.waiting.Load() == int64(len(vins)) }, 9*time.Second, time.Millisecond)
	for range batchConnections {
		<-node.batcher.turns
	}
	vehicles.Wait()
	require.Less(t, s.db.Statements()-before, int64(len(vins)/10))
}

func TestUnknownVINsStopAtTheFilter(t *testing.T) {
	s := openStores(t)
	s.fill(s.node(), 3000)
	node := s.node() // it has the filter from Redis
	unknown := make([]string, 100_000)
	for i := range unknown {
		unknown[i] = fmt.Sprintf("NOBODY-%06d", i)
	}
	found, err := node.Profiles(s.ctx, unknown)
	require.NoError(t, err)
	require.Empty(t, found)
	require.Less(t, s.cache.Counters("profiles").Database.Load(), int64(len(unknown)/100))
}

func TestAFilterThatIsBehindOrLostSaysMaybeUntilRepaired(t *testing.T) {
	s := openStores(t)
	maker, other := s.node(), s.node()
	require.True(t, other.bloom.Lacks("NEW-1"))
	_, err := maker.Create(s.ctx, NewVehicle{VIN: "NEW-1"})
	require.NoError(t, err)
	_, err = other.Profile(s.ctx, "NEW-1")
	require.NoError(t, err, "made a moment ago on another node")

	require.NoError(t, maker.repair(s.ctx))
	require.NoError(t, s.cache.Redis.FlushAll(s.ctx).Err())
	require.False(t, maker.bloom.Lacks("NOBODY"), "Redis cannot say which version is the newest")
	fresh := cache.NewBloom(s.cache)
	whole, err := fresh.Load(s.ctx)
	require.NoError(t, err)
	require.False(t, whole || fresh.Lacks("NOBODY"))

	require.NoError(t, other.repair(s.ctx))
	whole, err = fresh.Load(s.ctx)
	require.NoError(t, err)
	require.True(t, whole && fresh.Lacks("NOBODY") && !fresh.Lacks("NEW-1"))
}

func TestAnOldProfileInRedisIsNeverUsed(t *testing.T) {
	s := openStores(t)
	editor, follower, swamped := s.node(), s.node(), s.node()
	created, err := editor.Create(s.ctx, NewVehicle{VIN: "VAN-1"})
	require.NoError(t, err)
	_, err = follower.Profile(s.ctx, "VAN-1")
	require.NoError(t, err)
	old := s.cache.Redis.Get(s.ctx, cache.ProfileKey("VAN-1")).Val()
	rotated, err := editor.RotateSecret(s.ctx, "VAN-1")
	require.NoError(t, err)

	changes := model.RegistryChanges{Version: rotated.Version, Vehicles: []model.VehicleChange{rotated.Change()}}
	follower.Observe(changes)
	for i := range maxFloors {
		changes.Vehicles = append(changes.Vehicles, model.VehicleChange{VIN: fmt.Sprint(i)})
	}
	swamped.Observe(changes)
	require.LessOrEqual(t, len(swamped.floors.byKey), maxFloors)

	for name, node := range map[string]*Service{"editor": editor, "follower": follower, "swamped": swamped, "restarted": s.node()} {
		require.NoError(t, s.cache.Redis.Set(s.ctx, cache.ProfileKey("VAN-1"), old, time.Hour).Err())
		profile, err := node.Profile(s.ctx, "VAN-1")
		require.NoError(t, err)
		require.False(t, profile.SecretMatches(created.Secret), name)
		require.True(t, profile.SecretMatches(rotated.Secret), name)
	}
}

func TestARestoredDatabaseOvertakesWhatRedisRemembers(t *testing.T) {
	s := openStores(t)
	node := s.node()
	_, err := node.Profile(s.ctx, s.fill(node, 1)[0])
	require.NoError(t, err)
	require.NoError(t, s.db.Query(s.ctx).Exec("UPDATE vehicles SET plate = 'OLD'; UPDATE versions SET version = 1 WHERE name = 'registry'").Error)
	profile, err := s.node().Profile(s.ctx, "VAN-000000")
	require.NoError(t, err)
	require.Equal(t, "OLD", profile.Plate)
}

func TestAnyPageEqualsThatOfAFullSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		page, shared := make([]entry, random.IntN(60)), unique.Make(group{})
		for i := range page {
			page[i] = entry{id: uint32(i), version: random.Int64N(8), group: shared}
		}
		listed := listing{pages: [][]entry{page[:len(page)/2], nil, page[len(page)/2:]}}
		o := order{key: func(e *entry) (int64, string) { return e.version, "" }, descending: random.IntN(2) == 0}
		sorted := slices.SortedStableFunc(listed.all(), func(a, b *entry) int { return int(a.version - b.version) })
		if o.descending {
			slices.Reverse(sorted)
		}
		offset, size := random.IntN(30), 1+random.IntN(10)
		got, total := o.page(selection{listed: listed, takes: func(group) bool { return true }, inGroups: len(page)}, offset, size)
		require.Equal(t, idsOf(sorted[min(offset, len(sorted)):min(offset+size, len(sorted))]), idsOf(got))
		require.Equal(t, len(page), total)
	}
}
