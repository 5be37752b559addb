package fleet_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// anHourAgo is the first of the report times in these tests, in epoch milliseconds.
var anHourAgo = time.Now().Add(-time.Hour).Truncate(time.Second).UnixMilli()

// reportAt returns a report of so many seconds after anHourAgo.
func reportAt(second int, members string) string {
	return fmt.Sprintf(`{"ts":%d,%s}`, reportTime(second), members)
}

func reportTime(second int) int64 { return anHourAgo + int64(second)*1000 }

// reportAs registers a vehicle, sends the payloads and waits until they can be read.
func reportAs(s *apitest.Server, vin string, payloads ...string) *apitest.Device {
	s.NewVehicle(vin)
	device := s.Connect(vin)
	device.Report(payloads...)
	s.Drain()
	return device
}

func stateOf(s *apitest.Server, vin string) apitest.Reply {
	return s.Admin.Get("/vehicles/%s/state", vin)
}

func historyOf(s *apitest.Server, vin string) apitest.Reply {
	return s.Admin.Get("/vehicles/%s/history?from=2015-01-01T00:00:00Z&to=2099-01-01T00:00:00Z&limit=5000", vin)
}

func setAsideOf(t *testing.T, s *apitest.Server, vin string, total int64) (list apitest.Reply) {
	apitest.Eventually(t, fmt.Sprint(total, " reports are set aside"), func() bool {
		list = s.Admin.Get("/vehicles/%s/set-aside?sort=id", vin)
		return list.Int("total") == total
	})
	return list
}

func TestReportsOutOfOrderGiveTheNewestStateAndAnOrderedHistory(t *testing.T) {
	s := apitest.Start(t)
	reports := []string{reportAt(3, `"speed":3`), reportAt(1, `"speed":1`), reportAt(2, `"speed":2`)}
	reportAs(s, "SINGLY", reports...)
	reportAs(s, "ARRAY", "["+strings.Join(reports, ",")+"]")
	for _, vin := range []string{"SINGLY", "array"} {
		state := stateOf(s, vin)
		assert.Equal(t, reportTime(3), state.Int("ts"))
		assert.Equal(t, apitest.Object{"speed": 3.0}, state.At("telemetry"))
		assert.Equal(t, "redis", state.Text("source"))
		assert.Equal(t, []any{1.0, 2.0, 3.0}, historyOf(s, vin).List("items.*.speed"))
	}
}

func TestAFleetThatSendsItsBuffersHasItsLastReportsInRedis(t *testing.T) {
	const vehicles, rounds = 100, 5
	s, file := apitest.Start(t), "vin\n"
	for n := range vehicles {
		file += fmt.Sprintf("VAN-%d\n", n)
	}
	s.Admin.Post("/vehicles/import?wait=true", file)
	gateway := s.ConnectAs("gateway", s.Admin.NewToken("telemetry:publish"))
	for round := range rounds {
		var packets bytes.Buffer
		for n := range vehicles {
			gateway.VIN = fmt.Sprint("VAN-", n)
			require.NoError(t, gateway.Publication("telemetry", reportAt(round, `"speed":1`)).Write(&packets))
		}
		_, err := gateway.Write(packets.Bytes())
		require.NoError(t, err)
		for range vehicles {
			apitest.Expect[*mqtt.PubackPacket](gateway)
		}
		if round == 0 {
			s.Drain() // from here on there is always a state to answer with
		} else if state := stateOf(s, "VAN-7"); !state.Bool("stale") {
			require.Equal(t, reportTime(round), state.Int("ts"))
		}
	}
	s.Drain()
	for n := range vehicles {
		state := stateOf(s, fmt.Sprint("VAN-", n))
		require.Equal(t, reportTime(rounds-1), state.Int("ts"))
		require.Equal(t, "redis", state.Text("source"))
	}
}

func TestPartialReportsMergeInTheStateButNotInHistory(t *testing.T) {
	s := apitest.Start(t, apitest.Settings{"redis.addrs": ""}) // so that a restart loses Redis too
	reportAs(s, "STEADY", reportAt(1, `"soc":50`), reportAt(2, `"speed":9`))
	reportAs(s, "RESTARTED", reportAt(1, `"soc":50`))
	s.Restart()
	s.Connect("RESTARTED").Report(reportAt(2, `"speed":9`))
	s.Drain()
	for _, vin := range []string{"STEADY", "RESTARTED"} {
		state := s.Admin.Get("/vehicles/%s/state?fieldTimes=true", vin)
		assert.Equal(t, apitest.Object{"soc": 50.0, "speed": 9.0}, state.At("telemetry"))
		assert.Equal(t, apitest.Object{"soc": float64(reportTime(1)), "speed": float64(reportTime(2))}, state.At("fieldTimes"))
		assert.False(t, state.Bool("stale"))
		assert.NotContains(t, string(stateOf(s, vin).Body), "older")
		assert.Equal(t, []any{50.0, nil}, historyOf(s, vin).List("items.*.soc"))
	}
}

func TestARepeatedReportIsStoredOnceAndTwoOfOneInstantAreBothKept(t *testing.T) {
	s := apitest.Start(t)
	device := reportAs(s, "REPEATS", reportAt(1, `"soc":50,"speed":1`))
	for range 99 {
		device.Report(reportAt(1, `"speed":1.0,"soc":50`))
	}
	s.Drain()
	assert.Len(t, historyOf(s, "REPEATS").List("items"), 1)

	device.Report(reportAt(1, `"range":300`))
	s.Drain()
	assert.Len(t, historyOf(s, "REPEATS").List("items"), 2)
	assert.Equal(t, apitest.Object{"soc": 50.0, "speed": 1.0, "range": 300.0}, stateOf(s, "REPEATS").At("telemetry"))
}

func TestEverySpellingOfATimeIsOneInstant(t *testing.T) {
	s := apitest.Start(t)
	reportAs(s, "CLOCKS", `{"ts":1767225600}`, `{"ts":1767225600000}`, `{"ts":"1767225600000"}`, `{"ts":"2026-01-01T08:00:00+08:00"}`)
	assert.Equal(t, []any{1767225600000.0}, historyOf(s, "CLOCKS").List("items.*.ts"))
	assert.Equal(t, apitest.Object{}, stateOf(s, "CLOCKS").At("telemetry"))
}

func TestAnImpossibleTimeIsSetAsideButShowsTheVehicleOnline(t *testing.T) {
	s := apitest.Start(t)
	ahead, rolledOver := fmt.Sprintf(`{"ts":%d,"speed":1}`, s.Now().Add(10*time.Minute).Unix()), reportAt(-1024*7*86400, `"speed":2`)
	device := reportAs(s, "WRONG-CLOCK", ahead, rolledOver, `{"ts":0,"speed":3}`)
	state := stateOf(s, "WRONG-CLOCK")
	assert.True(t, state.Bool("online"))
	assert.Nil(t, state.At("ts"))
	assert.Empty(t, historyOf(s, "WRONG-CLOCK").List("items"))

	aside := setAsideOf(t, s, "WRONG-CLOCK", 3)
	assert.Equal(t, []any{"time_ahead", "time_too_old", "time_too_old"}, aside.List("items.*.reason"))
	assert.Equal(t, ahead, aside.Text("items.0.payload"))
	assert.Equal(t, []any{
		apitest.Object{"reason": "time_too_old", "reports": 2.0, "vehicles": 1.0}, apitest.Object{"reason": "time_ahead", "reports": 1.0, "vehicles": 1.0},
	}, s.Admin.Get("/live/summary").List("setAside"))

	device.Report(reportAt(1, `"speed":4`))
	assert.Equal(t, apitest.Object{"speed": 4.0}, stateOf(s, "WRONG-CLOCK").At("telemetry"))
}

func TestABadPositionLeavesTheLastOneAndKeepsTheOtherFields(t *testing.T) {
	s := apitest.Start(t)
	device := reportAs(s, "NO-FIX", reportAt(0, `"lat":30.5,"lon":120.5`))
	for i, position := range []string{`"lat":0,"lon":0`, `"lat":91,"lon":10`, `"lat":10`} {
		device.Report(reportAt(i+1, fmt.Sprintf(`%s,"speed":%d`, position, i)))
		state := stateOf(s, "NO-FIX")
		assert.Equal(t, apitest.Object{"lat": 30.5, "lon": 120.5, "speed": float64(i)}, state.At("telemetry"), position)
		assert.Equal(t, reportTime(0), state.Int("positionTs"))
		assert.Equal(t, reportTime(i+1), state.Int("ts"))
	}
	assert.Equal(t, 30.5, s.Admin.Get("/live/map").Float("vehicles.0.lat"))
}

func TestValuesAreReadAsTheyWereMeant(t *testing.T) {
	s := apitest.Start(t)
	const odd = `},"older":{"x`
	reportAs(s, "LOOSE", reportAt(1, `"speed":"40.5","ignition":1,"soc":255,"iccid":"000123"`), reportAt(2, fmt.Sprintf(`"soc":null,%q:%q`, odd, odd)))
	assert.Equal(t, apitest.Object{"speed": 40.5, "ignition": true, "iccid": "000123", odd: odd}, stateOf(s, "LOOSE").At("telemetry"))
	aside := setAsideOf(t, s, "LOOSE", 1)
	assert.Equal(t, "bad_field", aside.Text("items.0.reason"))
	assert.Equal(t, "soc", aside.Text("items.0.fields"))
}

func TestAVehicleThatNeverReportedHasAnEmptyState(t *testing.T) {
	s := apitest.Start(t)
	s.NewVehicle("SILENT")
	assert.JSONEq(t, `{"vin":"SILENT","online":false,"connected":false,"lastSeenAt":null,"source":"none","stale":false,"ts":null,"positionTs":null,"telemetry":{}}`,
		string(stateOf(s, "SILENT").Body))
	assert.JSONEq(t, `{"items":[],"next":null}`, string(historyOf(s, "SILENT").Body))
	s.Admin.Do(http.MethodGet, "/vehicles/UNKNOWN/state", nil).Refused(http.StatusNotFound, "vehicle_not_found")
}

func TestTheLargestStateCanBeReadAndSaved(t *testing.T) {
	s := apitest.Start(t)
	var reports []string
	for r := range 24 {
		var members []string
		for f := range 25 {
			members = append(members, fmt.Sprintf(`"%0128d":"%s"`, r*25+f, strings.Repeat("x", 1024)))
		}
		reports = append(reports, reportAt(r, strings.Join(members, ",")))
	}
	reportAs(s, "WIDE", reports...)
	s.Restart()
	state := stateOf(s, "WIDE")
	assert.Len(t, state.At("telemetry"), 500)
	assert.NotEqual(t, "redis", state.Text("source"), "no value in Redis may exceed 100 KB")
	assert.Len(t, historyOf(s, "WIDE").List("items"), 24)
}

func TestAVINThatIsRegisteredAgainStartsEmpty(t *testing.T) {
	s := apitest.Start(t)
	reportAs(s, "REUSED", reportAt(1, `"soc":50,"lat":1,"lon":1`), `broken`)
	setAsideOf(t, s, "REUSED", 1)
	s.Admin.Delete("/vehicles/REUSED")
	s.NewVehicle("REUSED")
	assert.Nil(t, stateOf(s, "REUSED").At("ts"))
	assert.Empty(t, historyOf(s, "REUSED").List("items"))
	assert.Zero(t, s.Admin.Get("/vehicles/REUSED/set-aside").Int("total"))
	assert.Zero(t, s.Admin.Get("/connection-events?vin=REUSED&kind=connected").Int("total"))
	assert.Zero(t, s.Admin.Get("/live/map").Int("total"))

	s.Connect("REUSED").Report(reportAt(0, `"speed":1`))
	require.Equal(t, apitest.Object{"speed": 1.0}, stateOf(s, "REUSED").At("telemetry"))
}
