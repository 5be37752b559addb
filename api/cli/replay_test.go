package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func recordingFile(t *testing.T, rows string) string {
	name := filepath.Join(t.TempDir(), "positions.csv")
	require.NoError(t, os.WriteFile(name, []byte(rows), 0o600))
	return name
}

const buses = `vehicle_id,timestamp,speed,latitude,longitude,trip_id
2619,2026-03-21T10:00:00-05:00,10,30.38,-97.71,000123
2619,2026-03-21T01:00:00-05:00,0,30.19,-97.77,456
2619,2026-03-21T01:00:00-05:00,0,30.19,-97.77,457
2619,2032-90-02T00:00:00Z,0,30.19,-97.77,458
OLD-1,2026-03-21T02:00:00-05:00,113.9952,0,0,1
OFF-1,2026-03-21T02:00:00-05:00,1,30.2,-97.7,1
2619,2099-01-01T00:00:00Z,0,30.19,-97.77,459
`

func TestReplayStoresGoodRowsOnceAndNamesTheOthers(t *testing.T) {
	s := apitest.Start(t)
	s.NewVehicle("OLD-1", apitest.Object{"plate": "kept"})
	s.NewVehicle("OFF-1", apitest.Object{"enabled": false})
	token, file := s.Admin.NewToken("vehicle:add", "telemetry:publish"), recordingFile(t, buses)

	for _, created := range []int{1, 0} {
		output := beginClient(t, s, token, "replay", "--speed-unit", "m/s", file).ends(t, 0)
		assert.Contains(t, output, fmt.Sprintf("7 rows of 3 vehicles, of which %d are new", created))
		assert.Contains(t, output, `line 5 is refused: timestamp: "2032-90-02T00:00:00Z" is not a date`)
		assert.Contains(t, output, "line 6 is stored in part: speed: 113.9952 makes 410.38272, which is out of range; latitude: 0 is not")
		assert.Contains(t, output, "line 7 is refused: the vehicle OFF-1 is disabled")
		assert.Contains(t, output, `line 8 is refused: timestamp: "2099-01-01T00:00:00Z" is in the future`)
		assert.True(t, strings.HasSuffix(output, "4 rows sent, 3 refused\n"))
	}
	s.Drain()
	assert.ElementsMatch(t, []any{"000123", "456", "457"}, s.Admin.Get("/vehicles/2619/history").List("items.*.trip_id"))
	state := s.Admin.Get("/vehicles/2619/state")
	assert.Equal(t, time.Date(2026, 3, 21, 15, 0, 0, 0, time.UTC).UnixMilli(), state.Int("ts"))
	assert.Equal(t, 36.0, state.Float("telemetry.speed"))
	assert.Equal(t, 30.38, state.Float("telemetry.lat"))

	assert.Equal(t, "kept", s.Admin.Get("/vehicles/OLD-1").Text("plate"))
	s.Connect("OLD-1")
}

func TestReplaySendsAgainAfterALostConnection(t *testing.T) {
	s := apitest.Start(t)
	const count = 4500 // more than it keeps in flight
	var rows strings.Builder
	rows.WriteString("vin,ts,row\n")
	for i := range count {
		fmt.Fprintf(&rows, "CAR-1,%d,%d\n", 1767225600+i, i)
	}
	proxy, connections := cuttingProxy(t, s.MQTT, 2, 100_000)
	token := s.Admin.NewToken("vehicle:add", "telemetry:publish")

	output := beginClient(t, s, token, "replay", "--mqtt", proxy, recordingFile(t, rows.String())).ends(t, 0)
	assert.Contains(t, output, "4500 rows sent, 0 refused")
	assert.EqualValues(t, 3, connections.Load())
	s.Drain()
	assert.Len(t, s.Admin.Get("/vehicles/CAR-1/history?limit=5000").List("items"), count)
}

func TestReplayChangesNothingWhenItCannotStart(t *testing.T) {
	s := apitest.Start(t)
	file, good := recordingFile(t, buses), s.Admin.NewToken("vehicle:add", "telemetry:publish")

	assert.Contains(t, beginClient(t, s, s.Admin.NewToken("vehicle:add"), "replay", file).ends(t, 1), "telemetry:publish")
	assert.Contains(t, beginClient(t, s, s.Admin.NewToken("telemetry:publish"), "replay", file).ends(t, 1), "vehicle:add")
	assert.Contains(t, beginClient(t, s, good, "replay", recordingFile(t, buses+`"broken`)).ends(t, 1), "row 9 has a quotation mark")
	assert.Contains(t, beginClient(t, s, good, "replay", recordingFile(t, "vin,ts\nCAR-1,never")).ends(t, 1), "every row was refused")
	assert.Contains(t, beginClient(t, s, good, "replay", "--dry-run", file).ends(t, 0), `OFF-1 {"ts":"2026-03-21T07:00:00Z","speed":1,`)
	assert.Zero(t, s.Admin.Get("/vehicles").Int("total"))
}
