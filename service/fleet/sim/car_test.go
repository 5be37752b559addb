package sim

import (
	"testing"
	"time"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/model"
)

func (c *car) point() orb.Point {
	lat, lon := c.position()
	return orb.Point{lon, lat}
}

func TestACarStaysInTownAndItsTrackMatchesItsOdometer(t *testing.T) {
	for _, v := range Plan(Spec{Count: 30, Seed: 7}) {
		c := newCar(v.City, v.seed)
		depotLat, depotLon := v.City.Depot()
		started, metres, seen := c.odometer, 0.0, map[activity]bool{}
		for range 24 * 360 {
			before := c.point()
			c.advance(10 * time.Second)
			hop := geo.Distance(before, c.point())
			metres += hop
			seen[c.activity] = true
			require.Less(t, hop, 330.0, "faster than 120 km/h")
			require.LessOrEqual(t, max(abs(c.to.x), abs(c.to.y)), v.City.reach)
			require.True(t, c.soc > 1 && c.soc < 100, "soc %v", c.soc)
			if c.activity == charging {
				require.Less(t, geo.Distance(c.point(), orb.Point{depotLon, depotLat}), 1.0)
			}
		}
		assert.Len(t, seen, 3, "a day has driving, parking and charging")
		assert.InEpsilon(t, c.odometer-started, metres/1000, 0.05)
	}
}

func TestARouteDependsOnTheSeedAndNotOnTheInterval(t *testing.T) {
	city := &Cities()[0]
	often, once, other := newCar(city, 1), newCar(city, 1), newCar(city, 2)
	for range 3600 {
		often.advance(time.Second)
	}
	once.advance(time.Hour)
	other.advance(time.Hour)
	assert.Less(t, geo.Distance(often.point(), once.point()), 1.0)
	assert.Greater(t, geo.Distance(other.point(), once.point()), 100.0)
}

func TestAPlanRepeatsAndOnlyItsSecretsFollowTheKey(t *testing.T) {
	short, long := Plan(Spec{Count: 5, Prefix: "LTEST", Key: "a"}), Plan(Spec{Count: 50, Prefix: "LTEST", Key: "a"})
	assert.Equal(t, short, long[:5])
	for _, v := range long {
		assert.True(t, model.StandardVIN(v.VIN), v.VIN)
	}
	rekeyed := Plan(Spec{Count: 1, Prefix: "LTEST", Key: "b"})[0]
	assert.Equal(t, short[0].VIN, rekeyed.VIN)
	assert.NotEqual(t, short[0].Secret, rekeyed.Secret)
	assert.NotEqual(t, short[0].Secret, short[1].Secret)
}

func TestPercentilesAreWithinTwoPercent(t *testing.T) {
	var h Histogram
	assert.Zero(t, h.Percentile(99))
	for ms := range 1000 {
		h.Add(time.Duration(ms+1) * time.Millisecond)
	}
	for _, p := range []float64{50, 99, 100} {
		assert.InEpsilon(t, p/100, h.Percentile(p).Seconds(), 0.02)
	}
}

func BenchmarkReport(b *testing.B) {
	c, now := newCar(&Cities()[0], 1), time.Now()
	var payload []byte
	for b.Loop() {
		c.advance(10 * time.Second)
		payload = c.appendReport(payload[:0], now, 1)
	}
}
