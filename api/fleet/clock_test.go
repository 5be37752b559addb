package fleet_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestAClockThatWasAheadLeavesNoVehicleOnlineAndNoJobWaiting(t *testing.T) {
	t.Parallel()
	const year = 365 * 24 * time.Hour
	s := apitest.Start(t)
	s.NewVehicle("VAN")
	script := s.As(s.Admin.NewToken("vehicle:list", "telemetry:publish", "job:list"))
	job := s.Admin.Post("/jobs", apitest.Object{"name": "quick", "task": "idempotency.clean", "cron": "* * * * * ?"}).Path("/jobs")
	step := func(by time.Duration) {
		s.Advance(by)
		since := s.Now()
		script.Post("/vehicles/VAN/telemetry", `{"soc":1}`)
		apitest.Eventually(t, "the job has run by this clock", func() bool {
			for _, text := range script.Get(job + "/runs?size=500").List("items.*.scheduledAt") {
				if at, _ := time.Parse(time.RFC3339, text.(string)); at.After(since) && at.Before(since.Add(time.Hour)) {
					return true
				}
			}
			return false
		})
	}
	step(year)
	step(-year)
	s.Drain()
	s.Advance(10 * time.Minute)
	require.False(t, script.Get("/vehicles/VAN/state").Bool("online"))
}
