package cli_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// Each fixture is an installation that some version stopped with work left in its journal. Every later
// version must open them all, so one that belongs to a release is never written again.
const fixtures = "testdata/formats"

// fixtureStart is what the clock showed when a fixture was begun. Nothing in one ages with the real date.
var fixtureStart = time.Date(2026, 3, 2, 8, 0, 0, 0, time.UTC)

// fixtureReads are a request, a place in its reply, and the JSON that stands there.
var fixtureReads = [][3]string{
	{"/settings", "title", `"车队"`},
	{"/dicts/colours", "items.*.labelZh", `["红"]`},
	{"/depts?q=North", "items.*.parentId", `[1]`},
	{"/roles?q=Dispatcher", "items.*.permissions", `[["vehicle:list"]]`},
	{"/users?q=nora", "items.*.phone", `["+8613800000000"]`},
	{"/jobs?q=Morning", "items.*.timeZone", `["Europe/Berlin"]`},
	{"/files", "items.*.name", `["note.txt"]`},
	{"/logs/operations?q=/dicts", "items.*.username", `["admin"]`},
	{"/fleets/1/state", "items.*.vin", `["VAN"]`},
	{"/fences", "items.*.points", `[[{"lat":31.23,"lon":121.5}]]`},
	{"/vehicles/VAN", "plate", `"沪A·12345"`},
	{"/vehicles/VAN", "labels", `{"firmware":"2.6"}`},
	{"/vehicles/VAN", "planExpiresAt", `"2031-02-03T04:05:06Z"`},

	// The first of each is in the database, and the last only in the journal.
	{"/vehicles/VAN/history", "items.*.lat", `[31.2,31.21,31.22,31.22,31.23,31.24]`},
	{"/vehicles/VAN/history", "items.*.iccid", `["000123",null,null,null,null,null]`},
	{"/vehicles/VAN/state", "telemetry", `{"lat":31.24,"lon":121.5,"speed":60,"soc":80,"gear":"D","locked":true,"iccid":"000123","load":1.5,"note":"é"}`},
	{"/vehicles/VAN/state", "positionTs", `1772442240000`},
	{"/vehicles/VAN/trips", "items.*.startedAt", `["2026-03-02T07:57:00Z","2026-03-02T09:02:00Z"]`},
	{"/distances?from=2026-03-02&to=2026-03-02", "distanceKm", `4.453`},
	{"/vehicles/VAN/set-aside", "items.*.payload", `["{second","{first"]`},
	{"/alarms?sort=raisedAt", "items.*.raisedAt", `["2026-03-02T07:59:00Z","2026-03-02T09:03:00Z"]`},
	{"/alarms?sort=raisedAt", "items.*.clearedAt", `["2026-03-02T09:04:00Z","2026-03-02T09:04:00Z"]`},
	{"/connection-events?vin=VAN&kind=refused", "total", `1`},
	{"/commands?vin=VAN", "items.*.message", `["doors open"]`},
	{"/commands?vin=BUS", "items.*.status", `["queued"]`},
}

func TestStoredFormatsStillOpen(t *testing.T) {
	if *newFixtures != "" {
		require.NoError(t, os.MkdirAll(fixtures, 0o755))
		writeFixture(t, "", filepath.Join(fixtures, *newFixtures+"-sqlite.zip"))
		writeFixture(t, apitest.Database(t), filepath.Join(fixtures, *newFixtures+"-mysql.zip"))
	}
	names, err := filepath.Glob(filepath.Join(fixtures, "*.zip"))
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) { readFixture(t, unpackFixture(t, name)) })
	}
}

func TestCopyCarriesEveryStoredFormat(t *testing.T) {
	dsn, settings := apitest.Database(t), unpackFixture(t, filepath.Join(fixtures, "v1-sqlite.zip"))
	runOn(t, settings, 0, "copy", "--to-mysql", dsn)
	readFixture(t, changed(settings, "mysql.dsn", dsn))
}

func unpackFixture(t *testing.T, name string) apitest.Settings {
	dir := t.TempDir()
	packed, err := zip.OpenReader(name)
	require.NoError(t, err)
	defer packed.Close()
	require.NoError(t, os.CopyFS(dir, packed))
	settings := apitest.Settings{"data.dir": dir, "archive.enabled": "true"}
	if dump, err := os.ReadFile(filepath.Join(dir, "mysql.sql")); err == nil {
		settings["mysql.dsn"] = restoreDump(t, string(dump))
	}
	return settings
}

func readFixture(t *testing.T, settings apitest.Settings) {
	dir := settings["data.dir"]
	s := apitest.StartAt(t, fixtureStart.Add(150*time.Minute), apitest.Embedded(), settings)
	token, err := os.ReadFile(filepath.Join(dir, "token"))
	require.NoError(t, err)

	for _, read := range fixtureReads {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			reply, err := s.Admin.Try("GET", read[0], nil)
			require.NoError(c, err)
			got, _ := json.Marshal(reply.At(read[1]))
			assert.JSONEq(c, read[2], string(got), "%s", reply.Body)
		}, time.Minute, 50*time.Millisecond, "%s: %s", read[0], read[1])
	}
	assert.Equal(t, "kept", string(s.Admin.Get("/files/1/content").Body))
	assert.EqualValues(t, 2, s.As(string(token)).Get("/vehicles").Int("total"))
	assert.Equal(t, []any{"VAN"}, s.SignIn("nora", apitest.UserPassword).Get("/vehicles").List("items.*.vin"))
	command, _ := s.Connect("BUS").Listen().Command()
	assert.Equal(t, "lock", command.Text("type"))
	apitest.Eventually(t, "both hours of the archive are whole", func() bool {
		payloads := archivedHours(t, dir)
		return slices.Contains(payloads, "{first") && slices.Contains(payloads, fixtureReport(62, 31.22, "")) && slices.Contains(payloads, "{second")
	})
}

func fixtureReport(minute int, lat float64, more string) string {
	at := fixtureStart.Add(time.Duration(minute) * time.Minute)
	return fmt.Sprintf(`{"ts":%d,"lat":%v,"lon":121.5,"speed":60%s}`, at.UnixMilli(), lat, more)
}

func restoreDump(t *testing.T, dump string) (dsn string) {
	dsn = apitest.Database(t)
	db, err := sql.Open("mysql", dsn+"?multiStatements=true&foreign_key_checks=0")
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(dump)
	require.NoError(t, err)
	return dsn
}

// archivedHours returns the payloads of the archive's hours that have been joined.
func archivedHours(t *testing.T, dataDir string) (payloads []string) {
	names, err := filepath.Glob(filepath.Join(dataDir, "files/archive/v1/2026-03-02/*.jsonl.gz"))
	require.NoError(t, err)
	for _, name := range names {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		text, err := gzip.NewReader(bytes.NewReader(content))
		require.NoError(t, err)
		for lines := json.NewDecoder(text); ; {
			var line struct{ Payload string }
			if err := lines.Decode(&line); err != nil {
				require.ErrorIs(t, err, io.EOF)
				break
			}
			payloads = append(payloads, line.Payload)
		}
	}
	return payloads
}
