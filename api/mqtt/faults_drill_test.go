//go:build !race

package mqtt_test

import (
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// reportUntilClosed sends report after report, from the one after last, and returns the last that was acknowledged.
func reportUntilClosed(d *apitest.Device, last int, payload func(int) string, acked *atomic.Int64) int {
	for ; d.Publication("telemetry", payload(last+1)).Write(d) == nil; last++ {
		if _, err := d.Next(); err != nil {
			break
		}
		acked.Add(1)
	}
	return last
}

func TestDrillEveryAckedReportSurvivesKill9(t *testing.T) {
	s := apitest.Spawn(t)
	vins := importFleet(s, 40)
	last := make([]int, len(vins))
	for range 3 {
		var acked atomic.Int64
		var wg sync.WaitGroup
		for i, vin := range vins {
			d := s.Connect(vin)
			wg.Go(func() { last[i] = reportUntilClosed(d, last[i], report, &acked) })
		}
		apitest.Eventually(t, "reports flow", func() bool { return acked.Load() > 3000 })
		s.Kill()
		wg.Wait()
		s.Restart()
		for i, vin := range vins {
			history := stored(s, vin)
			// The one that was in flight may be there too. It is sent again, and must not then be there twice.
			require.Contains(t, []int{last[i], last[i] + 1}, len(history), vin)
			require.Equal(t, counting(1, len(history)), history, vin)
			require.EqualValues(t, len(history), s.Admin.Get("/vehicles/%s/state", vin).Int("telemetry.odometer"), vin)
			awaitConnected(t, s, vin, false)
		}
	}
}

func liveMemory() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only moves pooled buffers aside
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc + m.StackInuse)
}

func TestDrillAWholeFleetReconnectsAtOnceAndSendsItsBuffers(t *testing.T) {
	const vehicles, buffered = 1000, 50
	s := apitest.Start(t, apitest.Settings{"mysql.max_connections": "8"})
	vins := importFleet(s, vehicles)
	storm := func(round int) {
		devices := make([]*apitest.Device, vehicles)
		for i, vin := range vins {
			devices[i] = s.Dial()
			devices[i].VIN = vin
		}
		for _, d := range devices {
			d.Send(connectPacket(d.VIN))
		}
		s.Admin.Get("/vehicles?size=1") // an operator is served meanwhile
		buffer := "[" + strings.Join(reports(round*buffered+1, (round+1)*buffered), ",") + "]"
		for _, d := range devices {
			require.Zero(t, apitest.Expect[*packets.ConnackPacket](d).ReturnCode, d.VIN)
			d.Send(d.Publication("telemetry", buffer+strings.Repeat(" ", 60_000)))
		}
		for _, d := range devices {
			apitest.Expect[*packets.PubackPacket](d)
		}
		s.Drain()
	}
	s.Restart() // so that the caches in memory are cold
	before := liveMemory()
	for round := range 2 {
		storm(round)
	}
	for _, vin := range []string{vins[0], vins[vehicles/2], vins[vehicles-1]} {
		assert.Equal(t, counting(1, 2*buffered), stored(s, vin))
	}
	// A buffer kept for each connection would be 60 MB.
	apitest.Eventually(t, "the memory returns", func() bool { return liveMemory()-before < 40<<20 })
}

func TestDrillAFullJournalAcksNothingThatItLosesAndRecovers(t *testing.T) {
	apitest.Real(t)
	database := apitest.StartMySQL(t)
	s := apitest.Start(t, apitest.Settings{"journal.max_size": "4MiB", "mysql.dsn": database.Database(t)})
	s.NewVehicle("VAN-1")
	d := s.Connect("VAN-1")
	bulky := func(n int) string {
		var padding string
		for i := range 25 {
			padding += fmt.Sprintf(`"pad%d":"%s",`, i, strings.Repeat("x", 1000))
		}
		return "{" + padding + report(n)[1:]
	}
	database.Stop()
	last := reportUntilClosed(d, 0, bulky, new(atomic.Int64))
	assert.InDelta(t, 165, last, 10, "4 MiB holds about that many")
	assert.EqualValues(t, packets.ErrRefusedServerUnavailable, s.Dial().SignIn("VAN-1", apitest.Secret("VAN-1"), 0))
	health := s.Anonymous().Get("/health")
	assert.Equal(t, "degraded", health.Text("status"))
	assert.Contains(t, health.List("problems.*.code"), "journal_full")
	assert.NotZero(t, health.Int("historyBacklog"))
	assert.True(t, s.Admin.Get("/vehicles/VAN-1/state").Bool("online"), "the operator's reads go on")

	database.Start(t)
	apitest.Eventually(t, "it is healthy", func() bool { return s.Anonymous().Get("/health").Text("status") == "ok" })
	s.Connect("VAN-1").Report(bulky(last + 1))
	assert.Equal(t, counting(1, last+1), stored(s, "VAN-1"))
	awaitEvent(t, s, "VAN-1", "journal_unavailable")
}

func TestDrillADiskThatRefusesWritesLosesNoAckAndRecovers(t *testing.T) {
	apitest.Real(t)
	s := apitest.Spawn(t)
	s.NewVehicle("VAN-1")
	d := s.Connect("VAN-1")
	d.Report(report(1))
	s.Limit("fsize", "30000") // a write past this offset is torn, as on a full disk
	last := reportUntilClosed(d, 1, report, new(atomic.Int64))
	s.Limit("fsize", "1")
	apitest.Eventually(t, "vehicles are refused", func() bool {
		return s.Dial().SignIn("VAN-1", apitest.Secret("VAN-1"), 0) == packets.ErrRefusedServerUnavailable
	})
	assert.Contains(t, s.Anonymous().Get("/health").List("problems.*.code"), "journal_unavailable")
	apitest.Eventually(t, "the log has the cause, and no timeout", func() bool {
		return regexp.MustCompile(`reports are refused.*file too large`).MatchString(s.Output())
	})
	apitest.Eventually(t, "a restart of the store has failed to help", func() bool {
		return strings.Count(s.Output(), "Critical write error")+strings.Count(s.Output(), "did not restart") > 1
	})

	s.Limit("fsize", "unlimited")
	apitest.Eventually(t, "it is healthy", func() bool { return s.Anonymous().Get("/health").Text("status") == "ok" })
	s.Connect("VAN-1").Report(report(last + 1))
	assert.Equal(t, counting(1, last+1), stored(s, "VAN-1"))
}

func TestDrillConnectionsLeaveOpenFilesForAllElse(t *testing.T) {
	s := apitest.Spawn(t)
	s.NewVehicle("VAN-1")
	s.NewVehicle("VAN-2")
	first := s.Connect("VAN-1")
	s.Limit("nofile", "600")
	var last *apitest.Device
	for range 700 {
		last = s.Dial()
	}
	_, err := last.Next()
	require.ErrorIs(t, err, io.EOF, "it is turned away")
	assert.Contains(t, s.Anonymous().Get("/health").List("problems.*.code"), "mqtt_crowded")
	first.Report(report(1))
	assert.Equal(t, counting(1, 1), stored(s, "VAN-1"))

	s.Limit("nofile", "1024")
	s.Connect("VAN-2").Report(report(1))
	assert.Equal(t, "ok", s.Anonymous().Get("/health").Text("status"))
}
