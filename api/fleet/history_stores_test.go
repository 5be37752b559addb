package fleet_test

import (
	"cmp"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/api/cli"
	"odograph/cache"
	"odograph/model"
	"odograph/service/fleet/history"
	"odograph/service/store"
)

const millisInADay = secondsInADay * 1000

func sqlHistory(t *testing.T, dsn string) history.Source {
	cfg, err := cli.LoadSettings(nil, apitest.Settings{"mysql.dsn": dsn, "data.dir": t.TempDir()}.Vars())
	require.NoError(t, err)
	log := slog.New(slog.DiscardHandler)
	caches, err := cache.Open(t.Context(), cfg.Redis, log)
	require.NoError(t, err)
	t.Cleanup(caches.Close)
	db, err := store.Open(t.Context(), cfg, caches, time.Now, log)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return history.NewSQL(db, cfg.Data.Dir)
}

func clickHouseHistory(t testing.TB, url string) history.Source {
	c, err := history.OpenClickHouse(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func TestEveryHistoryStoreKeepsTheSamePromises(t *testing.T) {
	for name, open := range map[string]func(*testing.T) history.Source{
		"SQLite":     func(t *testing.T) history.Source { return sqlHistory(t, "") },
		"MySQL":      func(t *testing.T) history.Source { return sqlHistory(t, apitest.Database(t)) },
		"ClickHouse": func(t *testing.T) history.Source { return clickHouseHistory(t, apitest.StartClickHouse(t).Database()) },
		"ClickHouse that drops no large partition": func(t *testing.T) history.Source {
			return clickHouseHistory(t, apitest.StartClickHouse(t, "<max_partition_size_to_drop>1</max_partition_size_to_drop>").Database())
		},
	} {
		t.Run(name, func(t *testing.T) { checkHistoryStore(t, open(t)) })
	}
}

// scatteredRows are three vehicles' rows over 130 days, in order. Many share a time, or lie at the edge of a day.
func scatteredRows(random *rand.Rand, midnight int64) (rows []history.Row) {
	for n := range 1500 {
		fields := make(model.Fields, 1+random.IntN(200))
		for i := range fields {
			fields[i] = byte(random.Uint32())
		}
		ts := midnight - random.Int64N(130)*millisInADay + []int64{-1, 0, 1, random.Int64N(millisInADay)}[n%4]
		rows = append(rows, history.Row{Report: model.Report{TS: ts, Fields: fields}, Vehicle: int64(1 + n%3), Hash: int64(random.Uint64()), ReceivedAt: midnight + int64(n)})
	}
	slices.SortFunc(rows, compareRows)
	return rows
}

func compareRows(a, b history.Row) int {
	return cmp.Or(cmp.Compare(a.Vehicle, b.Vehicle), cmp.Compare(a.TS, b.TS), cmp.Compare(a.Hash, b.Hash))
}

func checkHistoryStore(t *testing.T, s history.Source) {
	ctx, random, now := t.Context(), rand.New(rand.NewPCG(6, 6)), time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	midnight := now.Truncate(24 * time.Hour).UnixMilli()
	rows := scatteredRows(random, midnight)
	between := func(vehicle, from, to int64) []history.Row {
		return slices.DeleteFunc(slices.Clone(rows), func(r history.Row) bool { return r.Vehicle != vehicle || r.TS < from || r.TS > to })
	}
	paged := func(vehicle, from, to int64, limit int) []history.Row {
		all := []history.Row{}
		for after := history.Before(from); ; after = all[len(all)-1].Place() {
			page, err := s.Read(ctx, vehicle, after, to, limit)
			require.NoError(t, err)
			require.LessOrEqual(t, len(page), limit)
			if all = append(all, page...); len(page) < limit {
				return all
			}
		}
	}
	require.NoError(t, s.Prepare(ctx, now))
	empty, err := s.Usage(ctx, now)
	require.NoError(t, err)
	assert.Zero(t, empty.BytesPerDay)
	assert.Empty(t, paged(1, 0, math.MaxInt64, 10))

	repeats := slices.Concat(rows, rows)
	for i := range repeats {
		repeats[i].ReceivedAt += 5000
	}
	random.Shuffle(len(repeats), func(i, j int) { repeats[i], repeats[j] = repeats[j], repeats[i] })
	require.NoError(t, s.Insert(ctx, slices.Clone(rows)))
	require.NoError(t, s.Insert(ctx, repeats))
	require.Equal(t, between(1, 0, math.MaxInt64), paged(1, 0, math.MaxInt64, 5000), "each row once, with its first arrival")
	for range 8 {
		from := midnight - random.Int64N(135)*millisInADay + random.Int64N(3) - 1
		to := from + random.Int64N(25)*millisInADay
		require.Equal(t, between(2, from, to), paged(2, from, to, 5+random.IntN(30)))
	}
	assert.Empty(t, paged(4, 0, math.MaxInt64, 10))

	var dumped []history.Row
	require.NoError(t, s.Dump(ctx, midnight-5*millisInADay, func(r history.Row) error { dumped = append(dumped, r); return nil }))
	slices.SortFunc(dumped, compareRows)
	require.Equal(t, slices.DeleteFunc(slices.Clone(rows), func(r history.Row) bool { return r.TS < midnight-5*millisInADay }), dumped)

	usage, err := s.Usage(ctx, now.Add(time.Minute))
	require.NoError(t, err)
	assert.Positive(t, usage.Bytes)
	assert.Positive(t, usage.BytesPerDay)
	assert.NotNil(t, usage.FreeBytes)

	for _, cutoff := range []int64{midnight - 100*millisInADay, midnight - 3*millisInADay + millisInADay/2} {
		require.NoError(t, s.Expire(ctx, time.UnixMilli(cutoff)))
		kept := between(3, cutoff, math.MaxInt64)
		apitest.Eventually(t, "old rows are gone", func() bool { return len(paged(3, 0, math.MaxInt64, 5000)) <= len(kept) })
		require.Equal(t, kept, paged(3, 0, math.MaxInt64, 5000))
	}
}
