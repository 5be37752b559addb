package live

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/model"
	"odograph/service/fleet/journal"
	"odograph/service/fleet/lastknown"
)

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

// emptyView has a clock that stands at *now, and nothing in its journal: tests fill its roster.
func emptyView(tb testing.TB, now *time.Time) *View {
	j, err := journal.Open(tb.Context(), journal.Options{Dir: tb.TempDir()})
	require.NoError(tb, err)
	tb.Cleanup(j.Close)
	v := New(nil, j, func() time.Time { return *now }, 90*time.Second)
	v.applied.Store(j.Last())
	return v
}

func decode(ts int64, members string) model.Report {
	return new(model.ReportDecoder).Decode([]byte("{"+members+"}"), ts)[0].Report
}

func (v *View) put(id, dept, fleet int64, lat, lon float64) {
	s := v.roster.register(model.VehicleChange{ID: id, VIN: fmt.Sprintf("LYDSTK2E0R%07d", id), Revision: 1, DeptID: dept, FleetID: fleet, Enabled: true})
	s.SeenAt = noon.UnixMilli()
	s.motion.takeReport(decode(s.SeenAt, fmt.Sprintf(`"lat":%.6f,"lon":%.6f,"speed":%d,"soc":%d`, lat, lon, id%3*20, id%101)))
}

func seeing(ctx context.Context, scope model.Scope) context.Context {
	return model.WithRequest(ctx, &model.Request{Caller: &model.Caller{Grants: map[string]model.Scope{PermissionVehicles: scope}}})
}

func box(tb testing.TB, text string) Box {
	b, err := ParseBox(text)
	require.NoError(tb, err)
	return b
}

func TestTheViewAgreesWithTheFoldInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var followed, restored motion
		var folder lastknown.Folder
		var state lastknown.State
		for range 6 {
			members := []string{
				fmt.Sprintf(`"lat":%d,"lon":%d`, 1+random.IntN(2), random.IntN(5)-2), fmt.Sprintf(`"speed":%d.5,"charging":%t`, random.IntN(200), random.IntN(2) == 0),
				fmt.Sprintf(`"soc":%d,"heading":%d`, random.IntN(100), random.IntN(360)),
			}
			r := decode(noon.UnixMilli()+random.Int64N(3), members[random.IntN(len(members))])
			followed.takeReport(r)
			state = folder.Fold(state, r)
		}
		restored.takeState(state)
		require.Equal(t, restored, followed)
	}
}

func TestAnyBoxCountsEveryVehicleInsideItInABoundedReply(t *testing.T) {
	v, random := emptyView(t, new(noon)), rand.New(rand.NewPCG(3, 4))
	type place struct{ lat, lon float64 }
	places := map[int64]place{}
	for id := int64(1); id <= 20_000; id++ {
		places[id] = place{random.NormFloat64() * 3, float64(wrap(int64((360+random.NormFloat64()*3)*degreeScale)))/degreeScale - 180}
		v.put(id, id%4, 0, places[id].lat, places[id].lon)
	}
	scope := model.ScopeOfDepts(1, 2)
	count := func(west, south, size float64) (n int32) {
		for id, p := range places {
			if east := p.lon - west + 720; scope.Has(id%4) && east-360*float64(int(east/360)) <= size && south <= p.lat && p.lat <= south+size {
				n++
			}
		}
		return n
	}
	for range 100 {
		zoom := random.IntN(16)
		size := min(80, 1000/float64(int(1)<<zoom))
		west, south := 180-size*random.Float64(), -size*random.Float64()
		m := v.Map(seeing(t.Context(), scope), box(t, fmt.Sprint(west, ",", south, ",", west+size-360, ",", south+size)), zoom, 0)
		cell := 360 / float64(int(1)<<(zoom+cellsInTile))
		require.GreaterOrEqual(t, m.Total, count(west, south, size))
		require.LessOrEqual(t, m.Total, count(west-cell, south-cell, min(359, size+2*cell)))
		require.LessOrEqual(t, len(m.Clusters)+len(m.Vehicles), maxCells)
	}
	world := v.Map(seeing(t.Context(), scope), box(t, ""), 24, 0)
	assert.EqualValues(t, 10_000, world.Total)
	assert.LessOrEqual(t, len(world.Clusters)+len(world.Vehicles), maxCells)
}

func TestThePolesAndTheDateLineAreOnTheMap(t *testing.T) {
	v := emptyView(t, new(noon))
	for i, p := range [][2]float64{{90, 180}, {-90, -180}, {0, 180}, {0, -180}} {
		v.put(int64(i+1), 1, 0, p[0], p[1])
	}
	for text, want := range map[string]int32{"": 4, "-540,-100,540,100": 4, "170,-1,-170,1": 2, "170,-1,180,1": 2, "-190,-1,-170,1": 2, "-170,-90,170,90": 0} {
		for _, zoom := range []int{0, 5, 18} {
			assert.Equal(t, want, v.Map(model.AsSystem(t.Context()), box(t, text), zoom, 0).Total, "%q at zoom %d", text, zoom)
		}
	}
}

func TestAChangeThatWasOvertakenIsIgnored(t *testing.T) {
	v := emptyView(t, new(noon))
	v.roster.change(model.RegistryChanges{Vehicles: []model.VehicleChange{
		{ID: 1, Revision: 2, Deleted: true}, {ID: 1, Revision: 1, DeptID: 1},
		{ID: 2, Revision: 3, DeptID: 7}, {ID: 2, Revision: 2, DeptID: 1},
	}})
	assert.Empty(t, v.Select(model.ScopeOfDepts(1), Filter{}))
	assert.Equal(t, []int64{2}, v.Select(model.Scope{All: true}, Filter{}))
}

func TestALargeFleetsFiguresAreRenewedWhileAnyoneLooks(t *testing.T) {
	now := noon
	v, ctx := emptyView(t, &now), seeing(t.Context(), model.ScopeOfDepts(1))
	for id := range int64(largeFleet) {
		v.put(id+1, id%2, 0, 30, 120)
	}
	renew := func(after time.Duration) {
		now = now.Add(after)
		v.sums.renew(v)
		v.atlas.renew(v)
	}
	require.EqualValues(t, largeFleet/2, v.Summary(ctx, 0).Total)
	require.EqualValues(t, largeFleet/2, v.Map(ctx, box(t, ""), 0, 0).Total)

	v.put(largeFleet+1, 1, 0, 30, 120)
	renew(renewGap)
	renewedAt := now
	assert.Len(t, v.atlas.held.Load().value.layers.byKey, 1, "the scope's layer is ready before it is asked for")
	now = now.Add(renewGap / 2)
	summary, world := v.Summary(ctx, 0), v.Map(ctx, box(t, ""), 0, 0)
	assert.Equal(t, []any{int32(largeFleet/2 + 1), renewedAt}, []any{summary.Total, summary.At})
	assert.Equal(t, []any{int32(largeFleet/2 + 1), renewedAt}, []any{world.Total, world.At})

	for range maxUnasked {
		renew(renewGap)
	}
	assert.Empty(t, v.atlas.held.Load().value.layers.byKey)
	renew(watchedFor)
	assert.Nil(t, v.atlas.held.Load())
	assert.Equal(t, now, v.Summary(ctx, 0).At)
}

// BenchmarkPages measures a request that finds a digest, and the first one after nobody has looked, which makes it.
func BenchmarkPages(b *testing.B) {
	for _, size := range []int64{30_000, 300_000} {
		now, random := noon, rand.New(rand.NewPCG(5, 6))
		v := emptyView(b, &now)
		var branch []int64
		for id := int64(1); id <= size; id++ {
			city := float64(id % 40)
			v.put(id, id%2000, id%2000, 22+city*0.45+random.NormFloat64()*0.1, 104+float64(id%40*7%40)*0.42+random.NormFloat64()*0.1)
			branch = append(branch, id%500)
		}
		for who, ctx := range map[string]context.Context{"all": model.AsSystem(b.Context()), "scoped": seeing(b.Context(), model.ScopeOfDepts(branch...))} {
			country, city, street := box(b, "80,10,140,50"), box(b, "103.4,21.7,104.6,22.3"), box(b, "103.98,21.99,104.02,22.01")
			for name, page := range map[string]func(){
				"summary":     func() { v.Summary(ctx, 0) },
				"map/country": func() { v.Map(ctx, country, 5, 0) },
				"map/city":    func() { v.Map(ctx, city, 11, 0) },
				"map/street":  func() { v.Map(ctx, street, 16, 0) },
			} {
				for age, step := range map[string]time.Duration{"shared": 0, "first": watchedFor} {
					b.Run(fmt.Sprintf("%d/%s/%s/%s", size, who, name, age), func(b *testing.B) {
						page()
						for b.Loop() {
							now, step = now.Add(step), -step
							page()
						}
					})
				}
			}
		}
	}
}
