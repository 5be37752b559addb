package web_test

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"odograph/api/apitest"
	"odograph/web/webtest"
)

func TestATrackAcrossTheDateLineIsReplayedTheShortWayRound(t *testing.T) {
	s := apitest.Start(t)
	start := time.Now().Add(-72 * time.Hour) // older than any default that counts back from now
	var reports []apitest.Object
	for i, lon := range []float64{179.97, 179.98, 179.99, -179.99, -179.98, -179.97} {
		reports = append(reports, apitest.Object{
			"ts": start.Add(time.Duration(i) * time.Minute).UnixMilli(), "lat": -16.8, "lon": lon, "speed": 60 + i, "soc": 90 - i, "cabinTemp": 20 + i,
		})
	}
	vehicleWith(t, s, "TAVEUNI", reports...)
	b := webtest.SignedIn(t, s)
	b.Go("/fleet/vehicles/TAVEUNI")
	b.Click("Track")
	b.WaitText("6 of 6 positions")
	b.WaitText("60 km/h")
	track, from := b.WaitFor("path.track"), b.WaitFor(".vehicle-marker")
	assert.InDelta(t, track.X, from.X+from.Width/2, 4, "it starts at its western end")

	b.Click("Play")
	b.WaitText("65 km/h")
	to := b.WaitFor(".vehicle-marker")
	assert.InDelta(t, track.X+track.Width, to.X+to.Width/2, 4, "and ends at its eastern end")
	assert.Regexp(t, `^\d+ m|^[12] km`, webtest.Await[string](b, "document.querySelector('.leaflet-control-scale').textContent"))

	b.ClickAt(".el-slider__runway", 0.5, 0.5)
	b.WaitText("62 km/h")
	b.Press(kb.Home)
	b.WaitText("60 km/h")
	b.Shots("track")

	b.Click("GPX")
	assert.Equal(t, 6, strings.Count(string(b.Downloaded("*.gpx")), "<trkpt"))
	b.Click("Curves")
	b.Choose("Fields", "cabinTemp")
	b.WaitFor(`.app-chart[aria-label=cabinTemp] canvas`)
	b.Click("CSV")
	assert.Contains(t, string(b.Downloaded("*.csv")), "cabinTemp")
}

func TestAReportThatWasSetAsideShowsItsReasonAndItsPayloadAsText(t *testing.T) {
	s := apitest.Start(t)
	vehicleWith(t, s, "ODD", apitest.Object{"soc": 50}, apitest.Object{"ts": 1, "note": "<img src=x>"})
	apitest.Eventually(t, "it is recorded", func() bool { return s.Admin.Get("/vehicles/ODD/set-aside").Int("total") == 1 })
	b := webtest.SignedIn(t, s)
	b.Go("/screen")
	b.WaitText("Time too far back")
	b.Go("/fleet/vehicles/ODD")
	b.WaitText("50%")
	b.Click("Set aside")
	b.WaitText("Time too far back")
	b.WaitText(`img src=x`)
}
