package fleet_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// awaitSummary waits for figures of the summary, which may be a second old.
func awaitSummary(t testing.TB, viewer *apitest.Client, want map[string]int64) (summary apitest.Reply) {
	t.Helper()
	apitest.Eventually(t, fmt.Sprint("the summary has ", want), func() bool {
		summary = viewer.Get("/live/summary")
		for name, count := range want {
			if summary.Int(name) != count {
				return false
			}
		}
		return true
	})
	return summary
}

func lossesPath(s *apitest.Server) string {
	return "/live/losses?" + url.Values{"from": {s.Now().Add(-time.Hour).Format(time.RFC3339)}, "to": {s.Now().Add(time.Minute).Format(time.RFC3339)}}.Encode()
}

func TestTheSummaryCountsWhatVehiclesDoUntilTheirOwnTimeout(t *testing.T) {
	s := apitest.Start(t)
	patient := s.Admin.Post("/fleets", apitest.Object{"name": "Trailers", "onlineTimeoutSeconds": 600})
	vans := s.Admin.Post("/fleets", apitest.Object{"name": "Vans"}).ID()
	for vin, fleet := range map[string]int64{"MOVING": vans, "CHARGING": vans, "NEVER": vans, "TRAILER": patient.ID()} {
		s.NewVehicle(vin, apitest.Object{"fleetId": fleet})
	}
	s.Connect("MOVING").Report(`{"speed":50,"soc":100}`)
	s.Connect("CHARGING").Report(`{"speed":0,"charging":true,"soc":19.9}`)
	s.Connect("TRAILER").Report(`{"speed":0.4}`)

	summary := awaitSummary(t, s.Admin, map[string]int64{"total": 4, "online": 3, "connected": 3, "moving": 1, "charging": 1, "neverSeen": 1, "soc.1": 1, "soc.9": 1})
	assert.Equal(t, []any{"Vans", "Trailers"}, summary.List("fleets.*.name"))
	assert.Equal(t, []any{2.0, 1.0}, summary.List("fleets.*.online"))
	assert.EqualValues(t, 3, s.Admin.Get("/live/summary?fleetId=%d", vans).Int("total"))
	page := s.Admin.Get("/fleets/%d/state?size=2&page=2", vans)
	assert.EqualValues(t, 3, page.Int("total"))
	assert.Len(t, page.List("items"), 1)
	assert.ElementsMatch(t, []any{50.0, 0.0, nil}, s.Admin.Get("/fleets/%d/state", vans).List("items.*.telemetry.speed"))

	s.Advance(time.Second)
	assert.Positive(t, s.Admin.Get("/live/summary").Float("reportsPerSecond"))
	s.Advance(2 * time.Minute)
	awaitSummary(t, s.Admin, map[string]int64{"online": 1, "moving": 0, "charging": 0, "soc.9": 0, "reportsPerSecond": 0})
	assert.False(t, stateOf(s, "MOVING").Bool("online"))
	assert.True(t, stateOf(s, "TRAILER").Bool("online"))

	s.Restart()
	awaitSummary(t, s.Admin, map[string]int64{"total": 4, "online": 1, "connected": 0, "neverSeen": 1})
	s.Admin.Patch(patient.Path("/fleets"), apitest.Object{"onlineTimeoutSeconds": 0})
	awaitSummary(t, s.Admin, map[string]int64{"online": 0})
}

func TestTheMapClustersFromAfarAndShowsVehiclesCloseUpAcrossTheDateLine(t *testing.T) {
	s := apitest.Start(t)
	reportAs(s, "EAST-1", `{"lat":-16.8,"lon":179.998,"speed":30,"heading":90}`)
	reportAs(s, "EAST-2", `{"lat":-16.8,"lon":179.996}`)
	reportAs(s, "WEST", `{"lat":-16.8,"lon":-179.998}`)
	reportAs(s, "LONDON", `{"lat":51.5,"lon":-0.1}`)

	far := s.Admin.Get("/live/map?bbox=170,-30,-170,60&zoom=4")
	assert.Equal(t, []any{apitest.Object{"lat": -16.8, "lon": 179.997, "count": 2.0, "online": 2.0, "alarming": 0.0}}, far.List("clusters"))
	assert.Equal(t, []any{"WEST"}, far.List("vehicles.*.vin"))

	near := s.Admin.Get("/live/map?bbox=179.997,-16.81,180.01,-16.79&zoom=16")
	assert.Equal(t, []any{"EAST-1", "WEST"}, near.List("vehicles.*.vin"))
	assert.Equal(t, []any{"moving", "idle"}, near.List("vehicles.*.status"))
	assert.Equal(t, 90.0, near.Float("vehicles.0.heading"))
	s.Admin.Patch("/vehicles/WEST", apitest.Object{"plate": "京A·12345"})
	for range 2 { // from the journal, and then from the database
		assert.Equal(t, []any{nil, "京A·12345"}, s.Admin.Get("/live/map?bbox=179.997,-16.81,180.01,-16.79&zoom=16").List("vehicles.*.plate"))
		s.Restart()
	}

	for _, bad := range []string{"1,2,3", "a,b,c,d", "0,10,1,5", "NaN,0,1,1"} {
		s.Admin.Do(http.MethodGet, "/live/map?bbox="+bad, nil).Refused(http.StatusUnprocessableEntity, "bad_bbox")
	}
}

func TestEveryReadStaysWithinTheCallersScope(t *testing.T) {
	s := apitest.Start(t, apitest.Settings{"telemetry.online_timeout": "20s"})
	north, south := s.NewDept("North"), s.NewDept("South")
	fleets := map[int64]int64{}
	for vin, dept := range map[string]int64{"OURS": north, "THEIRS": south} {
		fleets[dept] = s.Admin.Post("/fleets", apitest.Object{"name": "Fleet of " + vin, "deptId": dept}).ID()
		s.NewVehicle(vin, apitest.Object{"deptId": dept, "fleetId": fleets[dept], "model": "Model of " + vin})
		s.Connect(vin).Report(fmt.Sprintf(`{"lat":%d,"lon":100}`, dept*20), `broken`)
	}
	require.NotZero(t, s.Dial().SignIn("STRANGER", "guess", 0))
	apitest.Eventually(t, "the events are stored", func() bool { return s.Admin.Get("/connection-events").Int("total") == 3 })
	s.Advance(time.Minute)
	apitest.Eventually(t, "both are lost", func() bool { return s.Admin.Get(lossesPath(s)).Int("lost") == 2 })
	viewer := s.UserIn(north, "vehicle:list").Client

	for _, read := range []string{"state", "history", "history/export", "curves", "track", "set-aside", "set-aside/export?format=csv"} {
		viewer.Get("/vehicles/OURS/" + read)
		viewer.Do(http.MethodGet, "/vehicles/THEIRS/"+read, nil).Refused(http.StatusNotFound, "vehicle_not_found")
	}
	s.Admin.Get("/fleets/%d/state", fleets[south]) // now in local memory
	assert.Equal(t, http.StatusNotFound, viewer.Do(http.MethodGet, fmt.Sprintf("/fleets/%d/state", fleets[south]), nil).Status)
	for _, path := range []string{"/live/summary", "/live/map?zoom=5", "/connection-events", "/connection-events/export?format=csv", lossesPath(s)} {
		assert.Contains(t, string(s.Admin.Get(path).Body), "THEIRS", path)
		body := string(viewer.Get(path).Body)
		assert.Contains(t, body, "OURS", path)
		assert.NotContains(t, body, "THEIRS", path)
		assert.NotContains(t, body, "STRANGER", path)
	}
	awaitSummary(t, viewer, map[string]int64{"total": 1, "setAside.0.reports": 1})
	for _, path := range []string{"/connection-events?vin=THEIRS", fmt.Sprint("/live/summary?fleetId=", fleets[south]), fmt.Sprint("/live/map?fleetId=", fleets[south])} {
		assert.Zero(t, viewer.Get(path).Int("total"), path)
	}
	assert.Subset(t, []any{0.0, 1.0}, viewer.Get("/live/online-rate").List("points.*.total"))
	assert.Contains(t, s.Admin.Get("/live/online-rate").List("points.*.total"), 2.0)

	s.Admin.Patch("/vehicles/OURS", apitest.Object{"deptId": south, "fleetId": fleets[south]})
	viewer.Do(http.MethodGet, "/vehicles/OURS/state", nil).Refused(http.StatusNotFound, "vehicle_not_found")
	assert.Empty(t, viewer.Get("/fleets/%d/state", fleets[north]).List("items"))
	awaitSummary(t, viewer, map[string]int64{"total": 0})
}

func TestAWallDisplayOpensOnlyTheScreenFollowsItsScopeAndEndsWhenRevoked(t *testing.T) {
	s := apitest.Start(t)
	branch, depot := s.Admin.Post("/depts", apitest.Object{"name": "Branch"}), s.Admin.Post("/depts", apitest.Object{"name": "Depot"})
	s.NewVehicle("BRANCH", apitest.Object{"deptId": branch.ID()})
	s.NewVehicle("DEPOT", apitest.Object{"deptId": depot.ID()})
	link := s.Admin.Post("/tokens", apitest.Object{"name": "Lobby", "permissions": []string{"screen:view"}, "deptId": branch.ID()})
	wall := s.As(link.Text("token"))
	for _, path := range []string{"/vehicles", "/vehicles/BRANCH/state", "/vehicles/BRANCH/track", "/connection-events", lossesPath(s)} {
		wall.Do(http.MethodGet, path, nil).Refused(http.StatusForbidden, "forbidden")
	}
	wall.Get("/live/map")
	wall.Get("/live/online-rate")

	stream := wall.Stream("/live/stream")
	assert.EqualValues(t, 1, stream.Next("summary").Int("total"))
	s.Admin.Patch(depot.Path("/depts"), apitest.Object{"parentId": branch.ID()})
	stream.Next("changed")
	assert.EqualValues(t, 2, stream.Next("summary").Int("total"))

	s.Advance(30 * 24 * time.Hour)
	wall.Get("/live/summary")
	s.SignIn("admin", apitest.AdminPassword).Delete(link.Path("/tokens"))
	assert.EqualValues(t, http.StatusUnauthorized, stream.Next("ended").Int("status"))
}

func TestAFallOfTheOnlineRateIsTracedToItsFirmwareAlsoAfterARestart(t *testing.T) {
	s := apitest.Start(t, apitest.Settings{"telemetry.online_timeout": "25s"})
	var healthy, faulty []*apitest.Device
	for n := range 12 {
		vin, firmware := fmt.Sprint("VAN-", n), "1.0"
		if n%3 == 0 {
			firmware = "2.0"
		}
		s.NewVehicle(vin, apitest.Object{"model": fmt.Sprint("Type ", n%2), "labels": apitest.Object{"firmware": firmware, "carrier": "one"}})
		if device := s.Connect(vin); firmware == "2.0" {
			faulty = append(faulty, device)
		} else {
			healthy = append(healthy, device)
		}
	}
	report := func(devices []*apitest.Device) {
		for _, device := range devices {
			device.Report(`{"speed":1}`)
		}
	}
	sampled := func(online float64) func() bool {
		return func() bool {
			points := s.Admin.Get("/live/online-rate").List("points.*.online")
			return slices.Contains(points[:len(points)-1], any(online))
		}
	}
	report(slices.Concat(healthy, faulty))
	apitest.Eventually(t, "all are in a sample", sampled(12))
	for _, device := range faulty[1:] {
		require.NoError(t, device.Close())
	}
	awaitSummary(t, s.Admin, map[string]int64{"connected": 9})
	for range 2 {
		s.Advance(13 * time.Second)
		report(healthy)
	}
	apitest.Eventually(t, "the loss is stored", func() bool { return s.Admin.Get(lossesPath(s)).Int("lost") == 4 })
	report(faulty[:1])
	s.Restart()
	require.True(t, sampled(12)())

	losses := s.Admin.Get(lossesPath(s))
	assert.EqualValues(t, 3, losses.Int("stillOffline"))
	assert.Equal(t, "label:firmware=2.0", losses.Text("groups.0.key"))
	assert.EqualValues(t, 4, losses.Int("groups.0.members"))
	assert.InDelta(t, 2.0/3, losses.Float("groups.0.excess"), 1e-9)
	assert.Subset(t, losses.List("groups.*.by"), []any{"reason", "node", "model"})
	assert.Equal(t, []any{"VAN-0"}, s.Admin.Get("%s&group=%s", lossesPath(s), url.QueryEscape("reason:=silent")).List("vehicles.*.vin"))
}
