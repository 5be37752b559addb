//go:build !race

package fleet_test

import (
	"fmt"
	"testing"

	"odograph/api/apitest"
)

// dips reports so many falls and recoveries of the charge, and returns the alarms that they are due.
func dips(d *apitest.Device, from, count int) (spans []string) {
	for second := from; second < from+2*count; second += 2 {
		d.Report(socReports(second, 10, 50)...)
		spans = append(spans, fmt.Sprint(second, "-", second+1))
	}
	return spans
}

func TestDrillEachAlarmIsRaisedOnceThroughKills(t *testing.T) {
	s := apitest.Spawn(t)
	s.NewVehicle("CAR")
	s.Admin.Post("/alarm-rules", lowChargeRule(nil))
	want := dips(s.Connect("CAR"), 1, 20)
	awaitAlarms(t, s.Admin, "", want...)
	db := s.SQL()
	apitest.Eventually(t, "there is a checkpoint", func() bool {
		var pages int
		return db.QueryRow("SELECT COUNT(*) FROM alarm_pages").Scan(&pages) == nil && pages > 0
	})
	for round := 1; round <= 2; round++ {
		want = append(want, dips(s.Connect("CAR"), 100*round, 40)...)
		s.Kill()
		s.Restart()
	}
	dips(s.Connect("CAR"), 1, 20)
	awaitAlarms(t, s.Admin, "", want...)
}

func TestDrillAnotherNodeTakesOverTheAlarms(t *testing.T) {
	first := apitest.Spawn(t, apitest.Shared(t))
	second := first.Peer()
	second.NewVehicle("CAR")
	second.Admin.Post("/alarm-rules", lowChargeRule(nil))
	car := second.Connect("CAR")
	want := dips(car, 1, 50)
	car.Report(socReports(200, 10)...)
	apitest.Eventually(t, "the other node marks the vehicle", func() bool { return second.Admin.Get("/live/summary").Int("alarming") == 1 })
	first.Kill()
	car.Report(socReports(201, 10, 50)...)
	awaitAlarms(t, second.Admin, "", append(append(want, "200-202"), dips(car, 300, 50)...)...)
}

func TestDrillAStoppedDatabaseLosesNoAlarm(t *testing.T) {
	mysql := apitest.StartMySQL(t)
	s := apitest.Start(t, apitest.Settings{"mysql.dsn": mysql.Database(t)})
	s.NewVehicle("CAR")
	s.Admin.Post("/alarm-rules", lowChargeRule(nil))
	car := s.Connect("CAR")
	want := dips(car, 1, 20)
	status := func(want string) func() bool {
		return func() bool { return s.Anonymous().Get("/health").Text("status") == want }
	}
	mysql.Kill()
	apitest.Eventually(t, "the outage is noticed", status("degraded"))
	want = append(want, dips(car, 100, 20)...)
	mysql.Start(t)
	apitest.Eventually(t, "the outage is over", status("ok"))
	awaitAlarms(t, s.Admin, "", want...)
}
