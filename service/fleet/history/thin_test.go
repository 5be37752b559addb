package history

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/model"
)

const start = int64(1767225600000)

func TestThinningKeepsTheEndsAndEverySpike(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, limit := range []int{10, 200, 5000} {
		const count = 100_000
		spikes := map[int64]float64{count / 10: 900, count / 2: -900, count * 9 / 10: 800}
		p := peaks{limit: limit}
		for i := range int64(count) {
			p.add(sample{ts: start + i*1000, value: spikes[i] + random.Float64()})
		}
		points := p.points()
		require.LessOrEqual(t, len(points), limit)
		assert.GreaterOrEqual(t, len(points), limit/3)
		assert.True(t, slices.IsSortedFunc(points, func(a, b [2]float64) int { return int(a[0] - b[0]) }))
		for _, i := range []int64{0, count / 10, count / 2, count * 9 / 10, count - 1} {
			assert.True(t, slices.ContainsFunc(points, func(p [2]float64) bool { return int64(p[0]) == start+i*1000 }), "sample %d with a limit of %d", i, limit)
		}
	}
}

// drive takes a second, a latitude and a longitude for each fix.
func drive(fixes ...[3]float64) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for _, f := range fixes {
			decoded := new(model.ReportDecoder).Decode(fmt.Appendf(nil, `{"lat":%f,"lon":%f}`, f[1], f[2]), start+int64(f[0])*1000)
			if !yield(Row{Report: decoded[0].Report}, nil) {
				return
			}
		}
	}
}

func collect(t *testing.T, rows iter.Seq2[Row, error]) (fixes []Fix) {
	for fix, err := range Fixes(rows) {
		require.NoError(t, err)
		fixes = append(fixes, fix)
	}
	return fixes
}

func seconds(fixes []Fix) (all []int64) {
	for _, f := range fixes {
		all = append(all, (f.TS-start)/1000)
	}
	return all
}

func TestFixesThatJumpAwayAndBackAreLeftOut(t *testing.T) {
	const month = 30 * 86400
	for name, c := range map[string]struct {
		fixes [][3]float64
		want  []int64
	}{
		"one":               {[][3]float64{{0, 34, -6}, {1, 0, -6}, {2, 34, -6}}, []int64{0, 2}},
		"several":           {[][3]float64{{0, 34, -6}, {1, 0, -6}, {2, 0, -6}, {3, 0, -6}, {4, 34, -6}}, []int64{0, 4}},
		"the first":         {[][3]float64{{0, 0, -6}, {1, 34, -6}, {2, 34, -6}}, []int64{1, 2}},
		"two after a start": {[][3]float64{{0, 34, -6}, {1, 0, -6}, {2, 0, -6}, {3, 34, -6}}, []int64{0, 3}},
		"after a long stop": {[][3]float64{{0, 34, -6}, {month, 0, -6}, {month + 1, 34, -6}}, []int64{0, month + 1}},
		"a real round trip": {[][3]float64{{0, 34, -6}, {3600, 34.5, -6}, {7200, 34, -6}}, []int64{0, 3600, 7200}},
		"a move that stays": {[][3]float64{{0, 34, -6}, {1, 34, -6}, {2, 40, -6}, {3, 40, -6}}, []int64{0, 1, 2, 3}},
		"across 180°":       {[][3]float64{{0, -17, 179.999}, {10, -17, -179.999}, {20, -17, 179.999}}, []int64{0, 10, 20}},
	} {
		assert.Equal(t, c.want, seconds(collect(t, drive(c.fixes...))), name)
	}
}

func TestAThinnedTrackKeepsItsCornerAndItsStop(t *testing.T) {
	var route [][3]float64
	for s := range 3000 { // east across 180°, a stop, then north
		lon := 179.95 + math.Min(float64(s), 1000)*1e-4
		route = append(route, [3]float64{float64(s), -17 + math.Max(float64(s-2000), 0)*1e-4, shortWay(lon)})
	}
	assert.Equal(t, []int64{0, 1000, 2000, 2999}, seconds(thinTrack(collect(t, drive(route...)), 4)))
}

func TestDaysLeftHeedRetention(t *testing.T) {
	usage := Usage{Bytes: 50, BytesPerDay: 10, FreeBytes: new(int64(100))}
	assert.Equal(t, new(10.0), usage.daysLeft(0))
	assert.Equal(t, new(10.0), usage.daysLeft(30*24*time.Hour))
	assert.Nil(t, usage.daysLeft(7*24*time.Hour))
}
