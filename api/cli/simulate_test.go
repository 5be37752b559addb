package cli_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"odograph/api/apitest"
	"odograph/service/fleet/sim"
)

func awaitSummary(t *testing.T, c *apitest.Client, figure string, want int64) {
	t.Helper()
	apitest.Eventually(t, "the summary has the "+figure+" vehicles", func() bool { return c.Get("/live/summary").Int(figure) == want })
}

func TestSimulatedVehiclesReportObeyAndOutliveARestart(t *testing.T) {
	s := apitest.Start(t)
	token := s.Admin.NewToken("vehicle:add", "fleet:add")
	simulate := beginClient(t, s, token, "simulate", "-n", "10", "--every", "200ms", "--history", "1h", "--fleets")
	awaitSummary(t, s.Admin, "online", 10)
	assert.NotZero(t, s.Admin.Get("/fleets").Int("total"))
	vin := s.Admin.Get("/vehicles").Text("items.0.vin")
	apitest.Eventually(t, "it has a past", func() bool { return len(s.Admin.Get("/vehicles/%s/history", vin).List("items")) > 0 })
	oldest := s.Admin.Get("/vehicles/%s/history?limit=1", vin).Int("items.0.ts")
	assert.WithinDuration(t, time.Now().Add(-time.Hour), time.UnixMilli(oldest), 5*time.Minute)

	s.Restart()
	command := s.Admin.Post("/vehicles/"+vin+"/commands", apitest.Object{"type": "unlock", "queue": true, "ttlSeconds": 600})
	apitest.Eventually(t, "the vehicle is unlocked", func() bool {
		return s.Admin.Get(command.Path("/commands")).Text("status") == "succeeded" && !s.Admin.Get("/vehicles/%s/state", vin).Bool("telemetry.locked")
	})
	simulate.interrupt()
	assert.Contains(t, simulate.ends(t, 0), "and 1 commands")
}

func TestSimulateCausesAnOutageOfOneLabel(t *testing.T) {
	s := apitest.Start(t, apitest.Settings{"telemetry.online_timeout": "2s"})
	// None of the seed's first ten vehicles loses its signal by itself within five minutes.
	beginClient(t, s, s.Admin.NewToken("vehicle:add"), "simulate", "-n", "10", "--every", "200ms",
		"--outage", "firmware="+sim.RareFirmware, "--outage-at", "500ms")
	awaitSummary(t, s.Admin, "total", 10)
	hit := s.Admin.Get("/vehicles?label=firmware:%s", sim.RareFirmware).Int("total")
	assert.NotZero(t, hit)
	apitest.Eventually(t, "only that firmware is away", func() bool {
		return s.Admin.Get("/vehicles?status=online").Int("total") == 10-hit &&
			s.Admin.Get("/vehicles?status=online&label=firmware:%s", sim.RareFirmware).Int("total") == 0
	})
}

func TestSimulateSaysWhenNoBrokerListens(t *testing.T) {
	s := apitest.Start(t)
	output := beginClient(t, s, s.Admin.Token, "simulate", "-n", "3", "--mqtt", apitest.FreeAddress(t)).ends(t, 1)
	assert.Contains(t, output, "dial tcp")
}

func TestSimulateLeavesAnExistingVehicleAlone(t *testing.T) {
	s := apitest.Start(t)
	vin := sim.Plan(sim.Spec{Count: 1, Prefix: "TEST"})[0].VIN
	s.NewVehicle(vin, apitest.Object{"plate": "kept"})

	assert.Contains(t, beginClient(t, s, s.Admin.Token, "simulate", "-n", "1").ends(t, 1), "choose another --prefix")
	assert.Equal(t, "kept", s.Admin.Get("/vehicles/"+vin).Text("plate"))
	s.Connect(vin)
}
