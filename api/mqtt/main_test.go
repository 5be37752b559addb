package mqtt_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"odograph/api/apitest"
)

func TestMain(m *testing.M) { apitest.Main(m) }

// epoch is a valid report time, in milliseconds.
var epoch = time.Now().Add(-time.Hour).UnixMilli()

// report is a vehicle's nth report. Its odometer is n.
func report(n int) string { return fmt.Sprintf(`{"ts":%d,"odometer":%d}`, epoch+int64(n), n) }

func reports(from, to int) (all []string) {
	for n := from; n <= to; n++ {
		all = append(all, report(n))
	}
	return all
}

func counting(from, to int) (all []int) {
	for n := from; n <= to; n++ {
		all = append(all, n)
	}
	return all
}

// stored returns the odometers in a vehicle's history, once all that was acknowledged is there.
func stored(s *apitest.Server, vin string) (odometers []int) {
	s.Drain()
	for cursor := ""; ; {
		var page struct {
			Items []struct{ Odometer int }
			Next  string
		}
		s.Admin.Get("/vehicles/%s/history?from=2015-01-01T00:00:00Z&to=2099-01-01T00:00:00Z&limit=5000&cursor=%s", vin, cursor).Decode(&page)
		for _, item := range page.Items {
			odometers = append(odometers, item.Odometer)
		}
		if cursor = page.Next; cursor == "" {
			return odometers
		}
	}
}

func awaitEvent(t *testing.T, s *apitest.Server, vin, reason string) {
	t.Helper()
	apitest.Eventually(t, vin+" has the event "+reason, func() bool {
		return slices.Contains(s.Admin.Get("/connection-events?vin=%s", vin).List("items.*.reason"), any(reason))
	})
}

func awaitConnected(t *testing.T, s *apitest.Server, vin string, want bool) {
	t.Helper()
	apitest.Eventually(t, fmt.Sprint(vin, " has connected ", want), func() bool {
		return s.Admin.Get("/vehicles/%s/state", vin).Bool("connected") == want
	})
}

// importFleet registers that many vehicles, which Server.Connect can sign in.
func importFleet(s *apitest.Server, count int) (vins []string) {
	file := []byte("vin,secret\n")
	for i := range count {
		vins = append(vins, fmt.Sprintf("VAN-%04d", i))
		file = fmt.Appendf(file, "%s,%s\n", vins[i], apitest.Secret(vins[i]))
	}
	s.Admin.Post("/vehicles/import?wait=true", file)
	return vins
}
