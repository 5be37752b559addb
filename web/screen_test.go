package web_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/service/fleet/sim"
	"odograph/web/webtest"
)

// waitFigure waits until the big screen's tile of that name shows a number.
func waitFigure(b *webtest.Browser, name string, figure int) {
	webtest.Await[bool](b, fmt.Sprintf(`[...document.querySelectorAll('.stat-tile')].some((tile) => tile.innerText.startsWith('%s\n%d\n'))`, name, figure))
}

func TestAFallOfTheOnlineRateIsTracedToOneFirmware(t *testing.T) {
	const vehicles = 70
	s := apitest.Start(t, apitest.Settings{"telemetry.online_timeout": "8s"})
	fleet := driveFleet(t, s, vehicles)
	b := webtest.SignedIn(t, s)
	b.Go("/screen")
	waitFigure(b, "Online", vehicles)

	cut := fleet.Outage(sim.LabelFirmware, sim.RareFirmware, time.Hour)
	require.Greater(t, cut, 3)
	waitFigure(b, "Online", vehicles-cut)
	apitest.Eventually(t, "the losses are recorded", func() bool {
		return s.Admin.Get("/live/losses?from=2020-01-01T00:00:00Z&to=2100-01-01T00:00:00Z").Int("lost") >= int64(cut)
	})

	b.Go("/screen")
	b.Drag(".online-rate canvas", 0.02, 0.999)
	b.WaitText("What stands out: Label firmware = " + sim.RareFirmware)
	b.Shot("losses")
	b.Click("firmware = " + sim.RareFirmware)
	webtest.Await[bool](b, fmt.Sprintf("document.querySelectorAll('.el-drawer tbody tr').length === %d", cut))
}

func TestAWallDisplayNeedsNoSignInOutlivesARestartAndEndsWithItsLink(t *testing.T) {
	s := apitest.Start(t)
	vehicleWith(t, s, "WALL-1", apitest.Object{"lat": 48.1, "lon": 11.5})
	admin := webtest.SignedIn(t, s)
	admin.Go("/screen")
	admin.Click("Wall displays")
	admin.Click("Add link")
	admin.Fill("Name", "Depot hall")
	admin.Click("Save")
	address := webtest.Await[string](admin, "document.querySelector('.copy-text pre')?.textContent")

	wall := webtest.Open(t, s.URL)
	wall.Go(strings.TrimPrefix(address, s.URL))
	wall.WaitFor(markerOf("WALL-1"))
	assert.NotContains(t, wall.Text(), "Why did it fall?")

	for _, b := range []*webtest.Browser{admin, wall} {
		b.Allow("net::ERR_", "status of 503", "status of 401")
	}
	s.Stop()
	wall.WaitText("Out of date")
	s.Restart()
	s.Admin.Post("/vehicles", apitest.Object{"vin": "WALL-2"})
	waitFigure(wall, "Vehicles", 2)

	admin.ClickInRow("Depot hall", "Delete")
	admin.WaitText("Delete “Depot hall”?")
	admin.Click("Delete")
	wall.WaitText("This display’s link no longer works.")
}
