package trip

import (
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"odograph/model"
	"odograph/service/fleet/history"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

// recording is a made-up vehicle's reports, and what it really drove.
type recording struct {
	rows   []history.Row
	ts     int64
	at     orb.Point
	metres []float64 // of each trip
}

func (r *recording) report(seconds int, p orb.Point, speed float64) {
	r.ts += int64(seconds) * 1000
	if p[0] > 180 {
		p[0] -= 360
	} else if p[0] < -180 {
		p[0] += 360
	}
	decoded := new(model.ReportDecoder).Decode(fmt.Appendf(nil, `{"lat":%.6f,"lon":%.6f,"speed":%.1f}`, p.Lat(), p.Lon(), speed), r.ts)
	r.rows = append(r.rows, history.Row{Report: decoded[0].Report})
}

func (r *recording) maybeWild(t *rapid.T, speed float64) {
	if rapid.IntRange(0, 20).Draw(t, "wild") == 7 {
		far := geo.PointAtBearingAndDistance(r.at, 90, rapid.Float64Range(1e6, 9e6).Draw(t, "far"))
		for range rapid.IntRange(1, 4).Draw(t, "wild fixes") {
			r.report(1, far, speed)
		}
	}
}

func (r *recording) park(t *rapid.T) {
	for range 12 {
		off := rapid.Float64Range(0, 45).Draw(t, "jitter")
		r.report(rapid.IntRange(40, 3000).Draw(t, "pause"), geo.PointAtBearingAndDistance(r.at, rapid.Float64Range(0, 360).Draw(t, "way"), off), off/15)
		r.maybeWild(t, 0)
	}
	r.report(60, r.at, 0)
	if rapid.Bool().Draw(t, "spike") {
		r.report(10, geo.PointAtBearingAndDistance(r.at, 0, 200), 0)
		r.report(10, r.at, 0)
	}
}

// drive goes at 54 km/h, with a receiver that now and then repeats a fix and catches up.
func (r *recording) drive(t *rapid.T) {
	every, steps := rapid.SampledFrom([]int{5, 30, 120}).Draw(t, "interval"), rapid.IntRange(40, 80).Draw(t, "steps")
	bearing, shown := rapid.Float64Range(0, 360).Draw(t, "bearing"), r.at
	for step := range steps {
		r.at = geo.PointAtBearingAndDistance(r.at, bearing, 15*float64(every))
		if stuck := step%20 > 5 && step%20 < 15 && step < steps-1; !stuck {
			shown = r.at
		}
		r.report(every, shown, 54)
		r.maybeWild(t, 54)
	}
	r.metres = append(r.metres, 15*float64(every*steps))
}

func (r *recording) all(yield func(history.Row, error) bool) {
	for _, row := range r.rows {
		if !yield(row, nil) {
			return
		}
	}
}

func TestTripsAreWhatWasDrivenWhateverTheReceiverDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := recording{ts: 1767225600000, at: rapid.SampledFrom([]orb.Point{{116, 40}, {179.99, -17}, {-70, 65}}).Draw(t, "home")}
		r.report(1, r.at, 0)
		r.park(t)
		for range rapid.IntRange(0, 3).Draw(t, "trips") {
			r.drive(t)
			r.park(t)
		}
		trips, err := findTrips(r.all, 100)
		require.NoError(t, err)
		require.Len(t, trips.Items, len(r.metres))
		var inTrips, inDays float64
		for i, trip := range trips.Items {
			assert.InEpsilon(t, r.metres[i], 1000*trip.DistanceKm, 0.01)
			inTrips += 1000 * trip.DistanceKm
		}

		var sums tally
		days := map[int64]quarters{}
		for _, row := range r.rows {
			sums.take(row.Report, row.Place())
			days[sums.day()] = append(quarters{}, sums.quarters...)
		}
		for _, day := range days {
			for _, metres := range day.all() {
				inDays += metres
			}
		}
		assert.InDelta(t, inTrips, inDays, 15, "the daily sums agree with the trips")
	})
}

func TestAVehicleThatIsCarriedFarStartsAgainThere(t *testing.T) {
	r := recording{ts: 1767225600000}
	for _, lon := range []float64{10, 100} {
		for step := range 60 {
			r.report(60, orb.Point{lon + float64(step)/100, 0.001}, 60)
		}
	}
	trips, err := findTrips(r.all, 100)
	require.NoError(t, err)
	require.Len(t, trips.Items, 2)
	assert.InDelta(t, 65.7, trips.Items[0].DistanceKm, 0.1)
	assert.InDelta(t, 60.1, trips.Items[1].DistanceKm, 0.1)
}

func TestADayHasTheQuartersOfItsZone(t *testing.T) {
	for zone, c := range map[string]struct {
		date  string
		hours int
	}{"Europe/Berlin": {"2026-10-25", 25}, "America/Santiago": {"2026-09-06", 23}, "Pacific/Kiritimati": {"2026-01-01", 24}} {
		location, err := time.LoadLocation(zone)
		require.NoError(t, err)
		date, _ := time.Parse(time.DateOnly, c.date)
		calendar := newCalendar(date, date, location)
		assert.Len(t, calendar.dayOf, 4*c.hours, zone)
		assert.Equal(t, c.date, time.UnixMilli(calendar.first*quarterMillis).In(location).Format(time.DateOnly))
	}
}
