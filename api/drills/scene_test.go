//go:build !race

package drills_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestMain(m *testing.M) { apitest.Main(m) }

// usualTimeout is the default, which the harness lengthens for other tests.
var usualTimeout = apitest.Settings{"redis.timeout": "1s"}

const (
	sceneVehicles = 20
	reportEvery   = 20 * time.Millisecond
)

// scene is a fleet that reports and an operator who watches, while a drill breaks something.
// Any lost connection, failed read or state that goes back in time fails the test.
type scene struct {
	*apitest.Server
	t      *testing.T
	fleet  int64
	acked  [sceneVehicles]atomic.Int64
	rounds atomic.Int64 // of the operator's reads

	slowestAck, slowestRead slowest
	stop                    context.CancelFunc
	running                 sync.WaitGroup
}

type slowest struct{ atomic.Int64 }

func (s *slowest) since(began time.Time) {
	for took, seen := int64(time.Since(began)), s.Load(); took > seen && !s.CompareAndSwap(seen, took); {
		seen = s.Load()
	}
}

func (s *slowest) String() string { return time.Duration(s.Load()).Round(time.Millisecond).String() }

func vanVIN(i int) string { return fmt.Sprintf("VAN-%05d", i) }

// importVans registers the vans from one number up to another, in one fleet, and returns its id.
func importVans(s *apitest.Server, fleet string, from, to int) int64 {
	var file strings.Builder
	file.WriteString("vin,fleet,secret\n")
	for i := from; i < to; i++ {
		fmt.Fprintf(&file, "%s,%s,%s\n", vanVIN(i), fleet, apitest.Secret(vanVIN(i)))
	}
	s.Admin.WithHeader("Content-Type", "text/csv").Post("/vehicles/import?wait=true", file.String())
	return s.Admin.Get("/fleets?q=" + fleet).Int("items.0.id")
}

func startScene(t *testing.T, s *apitest.Server) *scene {
	c := &scene{Server: s, t: t, fleet: importVans(s, "scene", 0, sceneVehicles)}
	var ctx context.Context
	ctx, c.stop = context.WithCancel(t.Context())
	t.Cleanup(c.running.Wait)
	for i := range sceneVehicles {
		device := s.Connect(vanVIN(i))
		c.running.Go(func() { c.report(ctx, device, &c.acked[i]) })
	}
	c.running.Go(func() { c.watch(ctx) })
	c.goesOn()
	return c
}

func (c *scene) report(ctx context.Context, device *apitest.Device, acked *atomic.Int64) {
	for ; ctx.Err() == nil; time.Sleep(reportEvery) {
		n, began := acked.Load()+1, time.Now()
		err := device.Publication("telemetry", fmt.Sprintf(`{"lat":31.2,"lon":121.5,"n":%d}`, n)).Write(device.Conn)
		var ack packets.ControlPacket
		if err == nil {
			ack, err = device.Next()
		}
		if _, isAck := ack.(*packets.PubackPacket); !isAck {
			c.t.Errorf("%s got no ack for report %d: %v", device.VIN, n, err)
			return
		}
		c.slowestAck.since(began)
		acked.Store(n)
	}
}

func (c *scene) watch(ctx context.Context) {
	var seen [sceneVehicles]int64
	for ; ctx.Err() == nil && !c.t.Failed(); time.Sleep(10 * time.Millisecond) {
		i := int(c.rounds.Load()) % sceneVehicles
		var state struct{ Telemetry struct{ N int64 } }
		c.read("/vehicles/"+vanVIN(i)+"/state", &state)
		if state.Telemetry.N < seen[i] {
			c.t.Errorf("the state of %s went back from report %d to %d", vanVIN(i), seen[i], state.Telemetry.N)
		}
		seen[i] = state.Telemetry.N
		for _, path := range []string{"/live/summary", "/live/map?bbox=-180,-85,180,85&zoom=3", "/auth/me", fmt.Sprintf("/fleets/%d/state", c.fleet)} {
			c.read(path, new(any))
		}
		c.rounds.Add(1)
	}
}

func (c *scene) read(path string, into any) {
	defer c.slowestRead.since(time.Now())
	reply, err := c.Admin.Try(http.MethodGet, path, nil)
	if err != nil || reply.Status != http.StatusOK || json.Unmarshal(reply.Body, into) != nil {
		c.t.Errorf("GET %s: %d %s %v", path, reply.Status, reply.Body, err)
	}
}

// goesOn waits until every vehicle has had more acks, the operator has read them all, and a state shows a new report.
func (c *scene) goesOn() {
	c.t.Helper()
	for i := range c.acked {
		before := c.acked[i].Load()
		c.until("acks go on", func() bool { return c.acked[i].Load() > before })
	}
	rounds, newest := c.rounds.Load(), c.acked[0].Load()
	c.until("the operator's reads go on", func() bool { return c.rounds.Load() > rounds+sceneVehicles })
	c.until("the state moves on", func() bool { return c.Admin.Get("/vehicles/%s/state", vanVIN(0)).Int("telemetry.n") > newest })
	screen := c.Admin.Stream("/live/stream")
	c.until("the big screen shows the fleet", func() bool { return screen.Next("summary").Int("online") >= sceneVehicles })
}

func (c *scene) until(what string, holds func() bool) {
	c.t.Helper()
	apitest.Eventually(c.t, what, func() bool {
		require.False(c.t, c.t.Failed(), "while waiting until %s", what)
		return holds()
	})
}

// awaitHealth waits until /health names the problem, or no longer does, and returns how long that took.
func (c *scene) awaitHealth(code string, named bool) time.Duration {
	c.t.Helper()
	began := time.Now()
	c.until(fmt.Sprintf("/health names %s: %t", code, named), func() bool {
		health := c.Anonymous().Get("/health")
		return strings.Contains(string(health.Body), code) == named && (!named || health.Text("status") == "degraded")
	})
	return time.Since(began).Round(10 * time.Millisecond)
}

// finish stops the load, and checks that history and state hold exactly what was acknowledged.
func (c *scene) finish() {
	c.t.Helper()
	c.stop()
	c.running.Wait()
	c.Drain()
	var total int64
	for i := range c.acked {
		stored := c.Admin.Get("/vehicles/%s/history?from=2020-01-01T00:00:00Z&to=2099-01-01T00:00:00Z&limit=5000", vanVIN(i)).List("items.*.n")
		require.Len(c.t, stored, int(c.acked[i].Load()), vanVIN(i))
		require.Equal(c.t, c.acked[i].Load(), c.Admin.Get("/vehicles/%s/state", vanVIN(i)).Int("telemetry.n"))
		total += c.acked[i].Load()
	}
	c.t.Logf("measured: %d reports acked and stored; slowest ack %s; %d rounds of reads, slowest %s", total, &c.slowestAck, c.rounds.Load(), &c.slowestRead)
}

// metric sums the samples of a metric whose labels contain each of the given texts.
func metric(t *testing.T, s *apitest.Server, name string, labels ...string) (sum float64) {
	t.Helper()
	samples := regexp.MustCompile(`(?m)^`+name+`(\{.*\})? (\S+)$`).FindAllStringSubmatch(string(s.Admin.Get("/metrics").Body), -1)
	found := false
next:
	for _, sample := range samples {
		for _, label := range labels {
			if !strings.Contains(sample[1], label) {
				continue next
			}
		}
		value, err := strconv.ParseFloat(sample[2], 64)
		require.NoError(t, err)
		sum, found = sum+value, true
	}
	require.True(t, found, "no sample of %s %v", name, labels)
	return sum
}

// cacheReads is how many reads of a cache a tier has answered.
func cacheReads(t *testing.T, s *apitest.Server, cache, tier string) float64 {
	t.Helper()
	return metric(t, s, "odograph_cache_reads_total", `cache="`+cache+`"`, `tier="`+tier+`"`)
}

// inParallel calls work for each number below count, from several goroutines that start together.
func inParallel(count, goroutines int, work func(i int)) {
	var next atomic.Int64
	var running sync.WaitGroup
	start := make(chan struct{})
	for range goroutines {
		running.Go(func() {
			<-start
			for i := next.Add(1) - 1; i < int64(count); i = next.Add(1) - 1 {
				work(int(i))
			}
		})
	}
	close(start)
	running.Wait()
}
