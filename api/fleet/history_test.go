package fleet_test

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

const secondsInADay = 86400

func reportInstant(second int) string {
	return url.QueryEscape(time.UnixMilli(reportTime(second)).In(time.FixedZone("", 8*3600)).Format(time.RFC3339))
}

func builtInJob(s *apitest.Server, task string) string {
	return fmt.Sprint("/jobs/", s.Admin.Get("/jobs?q=%s", task).Int("items.0.id"))
}

// runTask runs the task's built-in job now, and waits for it to succeed.
func runTask(t testing.TB, s *apitest.Server, task string) {
	path := builtInJob(s, task) + "/runs"
	var started, runs apitest.Reply
	apitest.Eventually(t, "no scheduled run is in the way", func() bool {
		started = s.Admin.Do(http.MethodPost, path, nil)
		return started.Status != http.StatusConflict
	})
	var status any
	apitest.Eventually(t, task+" has run", func() bool {
		runs = s.Admin.Get(path)
		status = runs.List("items.*.status")[slices.Index(runs.List("items.*.id"), started.OK().At("id"))]
		return status != "running"
	})
	assert.Equal(t, "succeeded", status, "%s", runs.Body)
}

func TestHistoryIsPagedWholeAcrossYearsAndEqualTimes(t *testing.T) {
	checkPaging(t, nil)
}

func checkPaging(t *testing.T, stores apitest.Settings) {
	s := apitest.Start(t, stores)
	var reports []string
	var want []any
	for n := range 1200 { // three for each time, over about four years
		reports, want = append(reports, reportAt(-(400-n/3)*310_000, fmt.Sprintf(`"n":%d`, n))), append(want, float64(n))
	}
	slices.Reverse(reports)
	reportAs(s, "OTHER", reports[:50]...)
	reportAs(s, "PAGED", reports...)

	var got []any
	var last float64
	for cursor := ""; ; {
		page := s.Admin.Get("/vehicles/PAGED/history?limit=100&cursor=%s", cursor)
		require.Len(t, page.List("items"), 100)
		for _, ts := range page.List("items.*.ts") {
			require.GreaterOrEqual(t, ts, last)
			last = ts.(float64)
		}
		if got = append(got, page.List("items.*.n")...); page.At("next") == nil {
			break
		}
		cursor = page.Text("next")
	}
	assert.ElementsMatch(t, want, got)

	bounded := s.Admin.Get("/vehicles/PAGED/history?from=%s&to=%s", reportInstant(-620_000), reportInstant(-310_000))
	assert.ElementsMatch(t, want[1194:], bounded.List("items.*.n"))
	receivedAt, err := time.Parse(time.RFC3339, bounded.Text("items.0.receivedAt"))
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now(), receivedAt, 5*time.Minute)

	s.Admin.Do(http.MethodGet, "/vehicles/PAGED/history?cursor=nonsense", nil).Refused(http.StatusUnprocessableEntity, "bad_cursor")
	s.Admin.Do(http.MethodGet, "/vehicles/PAGED/history?from="+reportInstant(2)+"&to="+reportInstant(1), nil).Refused(http.StatusUnprocessableEntity, "bad_range")
	assert.Equal(t, http.StatusUnprocessableEntity, s.Admin.Do(http.MethodGet, "/vehicles/PAGED/history?limit=5001", nil).Status)
}

func TestRetentionRemovesOldReportsWhileIngestGoesOnAndKeepsAParkedState(t *testing.T) {
	checkRetention(t, nil)
}

func checkRetention(t *testing.T, stores apitest.Settings) {
	s := apitest.Start(t, stores, apitest.Settings{"history.retention": "48h", "auth.idle_timeout": "2400h", "auth.max_lifetime": "2400h"})
	s.Admin.Patch(builtInJob(s, "history.retain"), apitest.Object{"enabled": false}) // it runs only when the test says
	var old []string
	for n := range 4500 {
		old = append(old, reportAt(-5*secondsInADay-n, `"lat":30,"lon":120,"soc":40`))
	}
	reportAs(s, "PARKED", old...)
	driving := reportAs(s, "DRIVING", reportAt(-9*secondsInADay, `"speed":1`), reportAt(-secondsInADay, `"speed":2`))

	sent, done := 0, make(chan struct{})
	go func() { defer close(done); runTask(t, s, "history.retain") }()
	for running := true; running && sent < 3000; sent++ { // any more would lie in the future
		driving.Report(reportAt(sent, `"speed":3`))
		select {
		case <-done:
			running = false
		default:
		}
	}
	<-done
	s.Drain()
	assert.Empty(t, historyOf(s, "PARKED").List("items"))
	assert.Equal(t, append([]any{2.0}, slices.Repeat([]any{3.0}, sent)...), historyOf(s, "DRIVING").List("items.*.speed"))

	// Ten days on, today's partition is dropped whole, and a late report for it still has a place.
	s.Advance(10 * 24 * time.Hour)
	runTask(t, s, "history.retain")
	assert.Empty(t, historyOf(s, "DRIVING").List("items"))
	s.Restart()
	s.Connect("DRIVING").Report(reportAt(0, `"speed":4`), reportAt(10*secondsInADay, `"speed":5`))
	s.Drain()
	assert.Equal(t, []any{4.0, 5.0}, historyOf(s, "DRIVING").List("items.*.speed"))
	assert.Equal(t, apitest.Object{"lat": 30.0, "lon": 120.0, "soc": 40.0}, stateOf(s, "PARKED").At("telemetry"))
	assert.EqualValues(t, 1, s.Admin.Get("/live/map").Int("total"))
}

func TestCurvesAndTracksAreThinnedAndKeepWhatStandsOut(t *testing.T) {
	checkThinning(t, nil)
}

func checkThinning(t *testing.T, stores apitest.Settings) {
	s := apitest.Start(t, stores)
	var reports []string
	for n := range 3000 {
		speed, lat := 40+n%5, 30+float64(min(n, 1500))*1e-4
		switch n {
		case 777:
			speed = 180
		case 2000:
			lat = -40
		}
		reports = append(reports, reportAt(n, fmt.Sprintf(`"lat":%f,"lon":%f,"speed":%d,"cabin":21.5,"gear":"D"`, lat, 120+float64(max(n, 1500))*1e-4, speed)))
	}
	reportAs(s, "DRIVE", reports...)

	curves := s.Admin.Get("/vehicles/DRIVE/curves?fields=speed,cabin,absent&points=50")
	assert.LessOrEqual(t, len(curves.List("series.0.points")), 50)
	assert.Contains(t, curves.List("series.0.points"), []any{float64(reportTime(777)), 180.0})
	assert.Equal(t, 21.5, curves.Float("series.1.points.0.1"))
	assert.Empty(t, curves.List("series.2.points"))
	assert.Equal(t, []any{"lat", "lon", "speed", "cabin"}, curves.List("fields"))
	assert.Equal(t, []any{"speed", "soc"}, s.Admin.Get("/vehicles/DRIVE/curves").List("series.*.field"))

	track := s.Admin.Get("/vehicles/DRIVE/track?points=20")
	assert.EqualValues(t, 2999, track.Int("fixes"))
	assert.Len(t, track.List("points"), 20)
	assert.Subset(t, track.List("points.*.ts"), []any{float64(reportTime(0)), float64(reportTime(1500)), float64(reportTime(2999))})
	assert.NotContains(t, track.List("points.*.lat"), -40.0)

	storage := s.Admin.Get("/history/storage")
	assert.Positive(t, storage.Int("bytesPerDay"))
	assert.Positive(t, storage.Float("daysLeft"))
}

func TestHistoryExportsAsCSVAndGPX(t *testing.T) {
	checkExports(t, nil)
}

func checkExports(t *testing.T, stores apitest.Settings) {
	s := apitest.Start(t, stores)
	reportAs(s, "EXPORTED", reportAt(0, `"lat":30.5,"lon":-97.25,"altitude":12,"current":-4.5`), reportAt(1, `"note":"=1+1","locked":true,"vin":"own"`), reportAt(3000, `"lat":30.51,"lon":-97.25`))

	file := s.Admin.Get("/vehicles/EXPORTED/history/export")
	assert.Contains(t, file.Header.Get("Content-Disposition"), "EXPORTED.csv")
	rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(file.Body, []byte("\ufeff")))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 4)
	assert.Equal(t, []string{"vin", "ts", "receivedAt", "lat", "lon", "altitude", "current", "locked", "note", "telemetry.vin"}, rows[0])
	assert.Equal(t, time.UnixMilli(reportTime(0)).UTC().Format(time.RFC3339), rows[1][1])
	assert.Equal(t, []string{"30.5", "-97.25", "12", "-4.5", "", "", ""}, rows[1][3:])
	assert.Equal(t, []string{"EXPORTED", "true", "own"}, []string{rows[2][0], rows[2][7], rows[2][9]})
	assert.True(t, strings.Contains(rows[2][8], "=1+1") && rows[2][8] != "=1+1", "a formula must stay text: %s", rows[2][8])

	var gpx struct {
		Segments []struct {
			Points []struct {
				Lat  float64   `xml:"lat,attr"`
				Ele  float64   `xml:"ele"`
				Time time.Time `xml:"time"`
			} `xml:"trkpt"`
		} `xml:"trk>trkseg"`
	}
	require.NoError(t, xml.Unmarshal(s.Admin.Get("/vehicles/EXPORTED/history/export?format=gpx").Body, &gpx))
	require.Len(t, gpx.Segments, 2)
	assert.Equal(t, 12.0, gpx.Segments[0].Points[0].Ele)
	assert.Equal(t, 30.51, gpx.Segments[1].Points[0].Lat)
	assert.Equal(t, reportTime(3000), gpx.Segments[1].Points[0].Time.UnixMilli())
}
