package fleet_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// twoDrives goes east across 180° on the equator: 11.13 km from 08:00 UTC, and 22.26 km from 23:50,
// half of it before midnight. In between it is parked, with jitter and one wild fix.
func twoDrives() (reports []string) {
	fix := func(second int, east, speed, soc float64) {
		lon := 179.95 + east
		if lon > 180 {
			lon -= 360
		}
		reports = append(reports, alarmReport(second, `"lat":0.0001,"lon":%.6f,"speed":%v,"soc":%v`, lon, speed, soc))
	}
	const night = 15*3600 + 50*60
	fix(0, 0, 0, 80)
	for i := 1; i <= 100; i++ {
		fix(6*i, 0.001*float64(i), 67, 80-float64(i)/10)
	}
	for second := 900; second < night; second += 300 {
		fix(second, 0.1+0.0004*float64(second/300%3-1), 0, 70)
	}
	reports = append(reports, alarmReport(4000, `"lat":40,"lon":116`))
	fix(night, 0.1, 0, 95)
	for i := 1; i <= 200; i++ {
		fix(night+6*i-1, 0.1+0.001*float64(i), 67, 95-float64(i)/10)
	}
	return reports
}

func settledDistances(t *testing.T, s *apitest.Server, query string) (reply apitest.Reply) {
	t.Helper()
	apitest.Eventually(t, "late reports are counted", func() bool {
		reply = s.Admin.Get("/distances?from=2026-03-10&to=2026-03-11&" + query)
		return reply.Int("pending") == 0
	})
	return reply
}

// awaitDistance is for a slow machine, where a request does not wait long enough for the sums.
func awaitDistance(t *testing.T, s *apitest.Server, km float64) {
	t.Helper()
	apitest.Eventually(t, fmt.Sprint("all vehicles drove ", km, " km"), func() bool {
		return math.Abs(settledDistances(t, s, "tz=UTC").Float("distanceKm")-km) <= 0.01
	})
}

func TestTripsAndDistanceIgnoreOrderAndRepeats(t *testing.T) {
	for name, stores := range map[string]apitest.Settings{"embedded": apitest.Embedded(), "usual": nil} {
		t.Run(name, func(t *testing.T) { checkTripsAndDistance(t, apitest.Start(t, stores)) })
	}
}

func checkTripsAndDistance(t *testing.T, s *apitest.Server) {
	fleet := s.Admin.Post("/fleets", apitest.Object{"name": "Vans"}).ID()
	s.NewVehicle("ORDERED", apitest.Object{"fleetId": fleet, "plate": "=1+1"})
	s.NewVehicle("SHUFFLED", apitest.Object{"fleetId": fleet})
	s.NewVehicle("RESTARTED")
	reports := twoDrives()
	ordered := slices.Sorted(slices.Values(reports))
	shuffled := slices.Concat(reports, reports)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })

	postReports(s, "ORDERED", ordered...)
	postReports(s, "SHUFFLED", shuffled[:200]...)
	postReports(s, "RESTARTED", ordered[:50]...)
	settledDistances(t, s, "")
	postReports(s, "RESTARTED", ordered[50:70]...)
	s.Restart()
	postReports(s, "SHUFFLED", shuffled[200:]...)
	postReports(s, "RESTARTED", ordered[70:]...)
	s.Drain()

	trips := s.Admin.Get("/vehicles/ORDERED/trips")
	assert.Equal(t, []any{"2026-03-10T08:00:00Z", "2026-03-10T23:50:00Z"}, trips.List("items.*.startedAt"))
	assert.Equal(t, []any{"2026-03-10T08:10:00Z", "2026-03-11T00:09:59Z"}, trips.List("items.*.endedAt"))
	assert.Equal(t, []any{11.132, 22.264}, trips.List("items.*.distanceKm"))
	assert.Equal(t, []any{10.0, 20.0}, trips.List("items.*.socUsed"))
	assert.Equal(t, []any{25.0}, trips.List("stops.*.socGained"))
	assert.JSONEq(t, string(trips.Body), string(s.Admin.Get("/vehicles/SHUFFLED/trips").Body))
	next := s.Admin.Get("/vehicles/ORDERED/trips?limit=1").Text("next")
	assert.Equal(t, trips.List("items")[1:], s.Admin.Get("/vehicles/ORDERED/trips?from="+next).List("items"))

	awaitDistance(t, s, 3*33.39)
	days := settledDistances(t, s, "tz=UTC").List("items.*.days")
	assert.InDeltaSlice(t, []float64{22.26, 11.13}, days[0], 0.01)
	assert.Equal(t, []any{days[0], days[0], days[0]}, days)
	assert.InDeltaSlice(t, []float64{2 * 11.13, 2 * 22.26}, settledDistances(t, s, fmt.Sprint("tz=Asia/Kathmandu&fleetId=", fleet)).List("days.*.distanceKm"), 0.02)
	assert.Contains(t, string(s.Admin.Get("/distances/export?vin=ORDERED&from=2026-03-10&to=2026-03-11&tz=UTC").Body), "ORDERED,'=1+1,33.39,22.26,11.13")
	s.Admin.Do(http.MethodGet, "/distances?from=2024-01-01&to=2026-01-01", nil).Refused(http.StatusUnprocessableEntity, "bad_range")
}

func TestASilentStopEndsATripAndCostsTheNextNoDistance(t *testing.T) {
	s := apitest.Start(t)
	s.NewVehicle("VAN")
	var reports []string
	for trip, start := range []int{0, 900, 9000} { // five minutes' drive each, with no report in between
		for minute := range 6 {
			reports = append(reports, alarmReport(start+60*minute, `"lat":0.0001,"lon":%.2f,"speed":67`, 10+0.01*float64(5*trip+minute)))
		}
	}
	s.Connect("VAN").Report(reports...)
	s.Drain()
	assert.Equal(t, []any{5.566, 5.566, 5.566}, s.Admin.Get("/vehicles/VAN/trips").List("items.*.distanceKm"))
}

func TestADeletedVehiclesDistancesGoWithIt(t *testing.T) {
	s := apitest.Start(t)
	for _, vin := range []string{"GONE", "KEPT"} {
		s.NewVehicle(vin)
		postReports(s, vin, twoDrives()...)
	}
	awaitDistance(t, s, 2*33.39)
	s.Admin.Delete("/vehicles/GONE")
	assert.InDelta(t, 33.39, settledDistances(t, s, "tz=UTC").Float("distanceKm"), 0.01)
	db := s.SQL()
	apitest.Eventually(t, "only the other's two days are left", func() bool {
		var rows int
		require.NoError(t, db.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM distance_days").Scan(&rows))
		return rows == 2
	})
}
