package web_test

import (
	"context"
	"fmt"
	"image"
	"image/png"
	"math"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/maptile"
	"github.com/stretchr/testify/assert"

	"odograph/api/apitest"
	"odograph/service/fleet/sim"
	"odograph/service/fleet/sim/link"
	"odograph/web/webtest"
)

// driveFleet registers simulated vehicles and lets them report every second until the test ends.
func driveFleet(t *testing.T, s *apitest.Server, count int) *sim.Fleet {
	t.Helper()
	vehicles := sim.Plan(sim.Spec{Count: count, Prefix: "WEB", Seed: 1, Key: t.Name()})
	s.Admin.Post("/vehicles/import?wait=true", sim.ImportFile(vehicles))
	fleet := sim.NewFleet(vehicles, sim.Options{Broker: link.Broker{Addr: s.MQTT}, Interval: time.Second})
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- fleet.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, <-ended)
	})
	apitest.Eventually(t, "all vehicles are online", func() bool { return s.Admin.Get("/live/summary").Int("online") == int64(count) })
	return fleet
}

// vehicleWith registers a vehicle, and waits until its reports can be read.
func vehicleWith(t *testing.T, s *apitest.Server, vin string, reports ...apitest.Object) {
	t.Helper()
	s.Admin.Post("/vehicles", apitest.Object{"vin": vin})
	s.Admin.Post("/vehicles/"+vin+"/telemetry", reports)
	s.Drain()
}

func markerOf(vin string) string { return fmt.Sprintf(".vehicle-marker[data-vin=%q]", vin) }

func TestAnOperatorZoomsFromClustersToVehiclesThatMove(t *testing.T) {
	s := apitest.Start(t)
	driveFleet(t, s, 100)
	b := webtest.SignedIn(t, s)
	b.Go("/fleet/map")
	b.WaitFor(".cluster-marker")
	b.Shots("map")

	b.ClickOn(".cluster-marker")
	webtest.Await[bool](b, "Number(location.search.split(',').at(-1)) > 3")

	// Any vehicle may stop at a light, so all of a city's are watched until one has moved.
	city := sim.Plan(sim.Spec{Count: 1, Seed: 1})[0].City
	b.Go(fmt.Sprintf("/fleet/map?at=%f,%f,12", city.Lat, city.Lon))
	vin := webtest.Await[string](b, `[...document.querySelectorAll('.vehicle-marker[data-status=moving]')]
		.find((marker) => (marker.firstSeenAt ??= marker.style.transform) !== marker.style.transform)?.dataset.vin`)

	b.Go("/fleet/map?vin=" + vin)
	b.WaitFor(markerOf(vin) + "[data-picked=true]")
	b.Click("Open the vehicle’s page")
	b.WaitText("Latest values")
	assert.Equal(t, "/fleet/vehicles/"+vin, addressOf(b))
}

func TestVehiclesOnBothSidesOfTheDateLineShareOneView(t *testing.T) {
	s := apitest.Start(t)
	vehicleWith(t, s, "WEST", apitest.Object{"lat": -16.8, "lon": 179.97})
	vehicleWith(t, s, "EAST", apitest.Object{"lat": -16.8, "lon": -179.97})
	apitest.Eventually(t, "both are on the map", func() bool { return s.Admin.Get("/live/map?zoom=2").Int("total") == 2 })
	b := webtest.SignedIn(t, s)
	b.Go("/fleet/map")

	west, east, view := b.WaitFor(markerOf("WEST")), b.WaitFor(markerOf("EAST")), b.WaitFor(".map-canvas")
	assert.Greater(t, east.X-west.X, view.Width/4, "the map has closed in on the 6 km between them")
	assert.Less(t, east.X-west.X, view.Width)
}

func TestChineseTilesShiftTheDrawingOnceAndNothingElse(t *testing.T) {
	tiles := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		assert.NoError(t, png.Encode(w, image.NewGray(image.Rect(0, 0, 1, 1))))
	}))
	t.Cleanup(tiles.Close)
	// One place in Beijing, in both datums: about 550 m apart.
	wgs, gcj := orb.Point{116.404, 39.915}, orb.Point{116.410244, 39.916404}
	s := apitest.Start(t)
	vehicleWith(t, s, "BEIJING", apitest.Object{"lat": wgs.Lat(), "lon": wgs.Lon()})
	b := webtest.SignedIn(t, s)
	b.Allow(tiles.URL)

	b.Go("/fleet/map?at=39.915,116.404,16")
	b.Click("Map tiles")
	b.Choose("Provider", "Another URL")
	b.Fill("Tile URL", tiles.URL+"/{z}/{x}/{y}.png")
	b.Choose("Coordinates of the tiles", "GCJ-02")
	b.Click("Save")

	want := maptile.Fraction(gcj, 16)
	column, across := math.Modf(want.X())
	row, down := math.Modf(want.Y())
	tile := b.WaitFor(fmt.Sprintf(`.leaflet-tile-loaded[src$="/16/%.0f/%.0f.png"]`, column, row))
	marker := b.WaitFor(markerOf("BEIJING"))
	assert.InDelta(t, tile.X+across*tile.Width, marker.X+marker.Width/2, 2)
	assert.InDelta(t, tile.Y+down*tile.Height, marker.Y+marker.Height/2, 2)

	b.Click("Zoom in")
	centre := webtest.Await[[3]float64](b, "location.search.endsWith(',17') && location.search.slice(4).split(',').map(Number)")
	assert.InDelta(t, wgs.Lat(), centre[0], 5e-5, "what is read off the map is WGS-84 again")
	assert.InDelta(t, wgs.Lon(), centre[1], 5e-5)
}
