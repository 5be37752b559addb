package web_test

import (
	"fmt"
	"image"
	"image/png"
	"math"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"odograph/api/apitest"
	"odograph/web/webtest"
)

const fenceMap = ".map-canvas"

func TestAnOperatorDrawsAFenceAndSeesItsAlarm(t *testing.T) {
	s := apitest.Start(t)
	start := time.Now().Add(-time.Hour)
	fix := func(minute int, lon float64) apitest.Object {
		return apitest.Object{"ts": start.Add(time.Duration(minute) * time.Minute), "lat": 31.2, "lon": lon, "speed": 50, "soc": 80 - minute/4}
	}
	vehicleWith(t, s, "VAN-1", fix(0, 121.5))
	apitest.Eventually(t, "it is on the map", func() bool { return s.Admin.Get("/live/map?zoom=8").Int("total") == 1 })
	b := webtest.SignedIn(t, s)
	b.Go("/alarms/fences")
	b.WaitText("1 km") // the scale, once the map has closed in on the vehicle
	b.Click("Draw a polygon")
	for _, corner := range [][2]float64{{0.4, 0.3}, {0.6, 0.3}, {0.6, 0.7}, {0.4, 0.7}} {
		b.ClickAt(fenceMap, corner[0], corner[1])
	}
	b.Click("Finish")
	b.Fill("Name", "<b>Depot</b>")
	b.Choose("Raise an alarm when a vehicle", "Leaves it")
	b.Click("Save")
	b.WaitText("Polygon, 4 corners")
	b.Shots("fences")

	s.Admin.Post("/vehicles/VAN-1/telemetry", []apitest.Object{fix(4, 121.55), fix(8, 121.6), fix(12, 121.65)})
	s.Drain() // the distances and the trips are read only once
	b.Go("/alarms/list")
	b.WaitText("Left <b>Depot</b>")
	b.WaitFor(`[aria-label="Alarms: 1 new"]`)
	b.Shots("alarms")
	b.ClickInRow("VAN-1", "Acknowledge")
	b.Fill("Note", "On its round")
	b.Click("Acknowledge")
	b.WaitGone("Acknowledge the alarm")
	b.Go("/fleet/vehicles/VAN-1?tab=alarms")
	b.WaitText("admin: On its round")
	b.ClickInRow("On its round", "Clear")
	b.WaitText("Clear the alarm")
	b.Click("Clear")
	b.WaitText("Cleared admin")
	assert.Equal(t, "user", s.Admin.Get("/alarms").Text("items.0.clearedBy"))

	b.Go("/screen")
	b.WaitText("Left <b>Depot</b>")
	b.Go("/fleet/distance")
	b.WaitText("14.3 km")
	b.ClickOn(".period-picker input")
	b.Click("Last 7 days")
	b.WaitText("Average day 2 km")
	b.Shots("distance")
	b.Click("Export")
	b.Click("CSV file")
	assert.Contains(t, string(b.Downloaded("*.csv")), "VAN-1,,14.28")
	b.Go("/fleet/vehicles/VAN-1?tab=trips&tripsFrom=" + start.UTC().AddDate(0, 0, -3).Format(time.RFC3339))
	b.WaitText("1 trip · 14.3 km")
	b.Shots("trips")
	const periodStart = "document.querySelector('.period-picker input')?.value"
	listed := webtest.Await[string](b, periodStart)
	b.Click("Replay")
	b.WaitFor(".track-panel .map-canvas")
	assert.NotEqual(t, listed, webtest.Await[string](b, periodStart))
	b.Click("Trips")
	b.WaitText("1 trip · 14.3 km")
	assert.Equal(t, listed, webtest.Await[string](b, periodStart), "a replay leaves the list its period")
}

func TestAnOperatorAddsAndEditsARule(t *testing.T) {
	s := apitest.Start(t)
	b := webtest.SignedIn(t, s)
	b.Go("/alarms/rules")
	b.Click("Add rule")
	b.Fill("Name", "Low charge")
	b.Choose("Field", "Charge (soc)")
	b.Fill("Value", "20.5")
	b.Click("Save")
	b.WaitText("soc < 20.5 · clears at 23.5")
	b.ClickInRow("Low charge", "Edit")
	b.Fill("Value", "15")
	b.Click("Save")
	b.WaitText("soc < 15 · clears at 18")
	b.Shots("rules")
}

func TestAFenceDrawnOnChineseTilesIsStoredInWGS84(t *testing.T) {
	tiles := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		assert.NoError(t, png.Encode(w, image.NewGray(image.Rect(0, 0, 1, 1))))
	}))
	t.Cleanup(tiles.Close)
	s := apitest.Start(t)
	s.Admin.Patch("/settings", apitest.Object{"mapTileUrl": tiles.URL + "/{z}/{x}/{y}.png", "mapDatum": "gcj02"})
	const lat, lon = 39.915, 116.404 // where the two datums are 550 m apart
	s.Admin.Post("/fences", fmt.Sprintf(`{"name":"First","points":[{"lat":%v,"lon":%v}],"radius":400}`, lat, lon))
	b := webtest.SignedIn(t, s)
	b.Allow(tiles.URL)
	b.Go("/alarms/fences")
	first := b.WaitFor("path.fence")

	b.Click("Draw a circle")
	b.ClickAt("path.fence", 0.5, 0.5)
	b.ClickAt("path.fence", 0.75, 0.5)
	b.Click("Finish")
	b.Fill("Name", "Second")
	b.Click("Save")
	b.WaitText("Second")
	second := s.Admin.Get("/fences?q=Second")
	metresInPixel := 800 / first.Width
	assert.Less(t, 111_320*math.Hypot(second.Float("items.0.points.0.lat")-lat, second.Float("items.0.points.0.lon")-lon), 4*metresInPixel)
	assert.InDelta(t, 200, second.Float("items.0.radius"), 4*metresInPixel)
}
