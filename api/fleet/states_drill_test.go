//go:build !race && unix

package fleet_test

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/cache"
)

func TestDrillNoStateGoesBackWhenRedisIsEmptiedRolledBackFrozenOrKilled(t *testing.T) {
	redis := apitest.StartRedis(t)
	s := apitest.Start(t, apitest.Settings{"redis.addrs": redis.Address, "redis.timeout": "500ms"})
	device, key := reportAs(s, "VAN", reportAt(1, `"odometer":1,"soc":50`)), cache.LatestKey("VAN")
	first := redis.Client.Get(t.Context(), key).Val()
	assert.Contains(t, first, `"telemetry":{"odometer":1,"soc":50}`)
	assert.Greater(t, redis.Client.TTL(t.Context(), key).Val(), 9*time.Minute)
	assert.InDelta(t, 80, redis.Client.TTL(t.Context(), cache.OnlineKey("VAN")).Val().Seconds(), 10)

	odometer := 1
	drive := func() {
		odometer++
		device.Report(reportAt(odometer, fmt.Sprintf(`"odometer":%d`, odometer)))
		s.Drain()
	}
	expect := func(source string) {
		t.Helper()
		state := stateOf(s, "VAN")
		require.Equal(t, apitest.Object{"odometer": float64(odometer), "soc": 50.0}, state.At("telemetry"))
		require.Equal(t, source, state.Text("source"))
		require.False(t, state.Bool("stale"))
	}
	healed := func() {
		apitest.Eventually(t, "Redis answers again", func() bool { return stateOf(s, "VAN").Text("source") == "redis" })
		expect("redis")
	}
	for _, value := range []string{first, "not a snapshot"} {
		drive()
		require.NoError(t, redis.Client.Set(t.Context(), key, value, time.Hour).Err())
		expect("consumer")
		healed()
	}
	require.NoError(t, redis.Client.FlushAll(t.Context()).Err())
	expect("consumer")
	healed()

	redis.Signal(syscall.SIGSTOP)
	drive()
	expect("consumer")
	redis.Signal(syscall.SIGCONT)
	healed()

	redis.Kill()
	drive()
	expect("consumer")
	redis.Start()
	healed()
}

func TestDrillAStoppedDatabaseHoldsUpHistoryButNotTheState(t *testing.T) {
	mysql := apitest.StartMySQL(t)
	s := apitest.Spawn(t, apitest.Settings{"mysql.dsn": mysql.Database(t)})
	device := reportAs(s, "VAN", reportAt(1, `"soc":50`))
	stateOf(s, "VAN")
	mysql.Stop()
	device.Report(reportAt(2, `"speed":9,"lat":1,"lon":2`))
	apitest.Eventually(t, "Redis has the report", func() bool {
		state := stateOf(s, "VAN")
		return state.Text("source") == "redis" && state.Int("ts") == reportTime(2)
	})
	awaitSummary(t, s.Admin, map[string]int64{"moving": 1})
	assert.Positive(t, s.Admin.Get("/health").Int("historyBacklog"))

	// The cursor must not have passed what could not be saved.
	apitest.Eventually(t, "a save has failed", func() bool { return s.Admin.Get("/health").Text("status") == "degraded" })
	s.Kill()
	mysql.Start(t)
	s.Settings["redis.addrs"] = ""
	s.Restart()
	s.Drain()
	assert.Equal(t, apitest.Object{"soc": 50.0, "speed": 9.0, "lat": 1.0, "lon": 2.0}, stateOf(s, "VAN").At("telemetry"))
	assert.Len(t, historyOf(s, "VAN").List("items"), 2)
}

func TestDrillAKilledNodesVehiclesAreNotConnectedAndNothingIsCountedTwice(t *testing.T) {
	s := apitest.Spawn(t)
	device := reportAs(s, "VAN", reportAt(1, `"soc":50`), `broken`)
	setAsideOf(t, s, "VAN", 1)
	device.Report(reportAt(2, `"speed":9`), `broken again`)
	s.Kill()
	s.Restart()
	awaitSummary(t, s.Admin, map[string]int64{"online": 1, "connected": 0, "setAside.0.reports": 2})
	assert.Equal(t, apitest.Object{"soc": 50.0, "speed": 9.0}, stateOf(s, "VAN").At("telemetry"))
	setAsideOf(t, s, "VAN", 2)
	awaitEvents(t, s, "reason=node_lost", 1)
}

func TestDrillAnotherNodeAnswersThroughATakeoverWithoutGoingBackUnmarked(t *testing.T) {
	settings := apitest.Shared(t)
	first := apitest.Spawn(t, settings)
	saved := reportAs(first, "SAVED", reportAt(1, `"soc":50`))
	second := first.Peer()
	apitest.Eventually(t, "the row is saved", func() bool {
		var rows int
		return first.SQL().QueryRow("SELECT COUNT(*) FROM last_known WHERE report_seq > 0").Scan(&rows) == nil && rows == 1
	})
	require.NoError(t, first.Redis().Del(t.Context(), cache.LatestKey("SAVED")).Err())
	assert.Equal(t, "consumer", stateOf(second, "SAVED").Text("source"))
	assert.True(t, stateOf(second, "SAVED").Bool("connected"))

	first.Kill()
	require.NoError(t, first.Redis().Del(t.Context(), cache.LatestKey("SAVED")).Err())
	state := stateOf(second, "SAVED")
	assert.Equal(t, "database", state.Text("source"))
	assert.False(t, state.Bool("stale"))
	saved.ExpectClosed()

	second.Connect("SAVED").Report(reportAt(2, `"speed":9`))
	apitest.Eventually(t, "the other node has taken over", func() bool {
		state = stateOf(second, "SAVED")
		require.Equal(t, state.Int("ts") != reportTime(2), state.Bool("stale"), "%s", state.Body)
		return !state.Bool("stale")
	})
	assert.Equal(t, apitest.Object{"soc": 50.0, "speed": 9.0}, state.At("telemetry"))
	assert.True(t, state.Bool("connected"))
}
