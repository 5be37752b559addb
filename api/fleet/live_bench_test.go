package fleet_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// BenchmarkLive has each vehicle of a large fleet report twenty fields, restarts the server, and times
// the live pages of an administrator and of a user who sees half of the vehicles. The clock moves by
// a second before each request, so the summary and the map are made anew each time.
func BenchmarkLive(b *testing.B) {
	const count = 300_000
	s := apitest.Start(b, apitest.Settings{"telemetry.online_timeout": "24h", "auth.idle_timeout": "24h", "auth.max_lifetime": "24h"})
	branch := s.NewDept("Branch")
	var depts []int64
	for i := range 200 {
		depts = append(depts, s.NewDept(fmt.Sprint("Depot ", i), []int64{branch, 1}[i%2]))
	}
	clerk, file := s.UserIn(branch, "vehicle:list"), vehicleFile(count, depts)
	importFile(s.Admin, "", file)
	reportWholeFile(s, file)
	awaitSummary(b, s.Admin, map[string]int64{"online": count})

	s.Stop()
	s.Node = nil
	before, began := heapBytes(), time.Now()
	s.Restart()
	ready := time.Since(began)
	s.ConnectAs("gateway", s.Admin.NewToken("telemetry:publish"))
	s.Drain() // of that sign-in, so the state consumer has loaded
	b.Run("restart", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(ready.Seconds(), "s")
		b.ReportMetric(float64(heapBytes()-before)/1e6, "MB")
	})
	for _, request := range [][2]string{
		{"summary", "/live/summary"},
		{"country", "/live/map?bbox=80,10,140,50&zoom=5"},
		{"city", "/live/map?bbox=103.9,21.9,104.6,22.3&zoom=11"},
		{"street", "/live/map?bbox=104,22,104.04,22.02&zoom=16"},
		{"fleetPage", "/fleets/1/state?size=100&page=3"},
		{"onlineRate", "/live/online-rate"},
		{"losses", lossesPath(s)},
	} {
		for i, caller := range []*apitest.Client{s.Admin, clerk.Client} {
			b.Run(request[0]+[]string{"/all", "/scoped"}[i], func(b *testing.B) {
				require.NotEqual(b, 0.0, caller.For(b).Get(request[1]).At("total"))
				for b.Loop() {
					s.Advance(time.Second)
					caller.For(b).Get(request[1])
				}
			})
		}
	}
}

func reportWholeFile(s *apitest.Server, file string) {
	token, gateways := s.Admin.NewToken("telemetry:publish"), make([]*apitest.Device, 200)
	for i := range gateways {
		gateways[i] = s.ConnectAs("gateway", token)
	}
	rows := strings.Split(strings.TrimSpace(file), "\n")[1:]
	for i, row := range rows {
		gateway := gateways[i%len(gateways)]
		gateway.VIN, _, _ = strings.Cut(row, ",")
		report := fmt.Sprintf(`{"lat":%.6f,"lon":%.6f,"speed":54.2,"heading":270,"odometer":48211.3,"soc":71,"voltage":371.2,"current":-54.1,"motorRpm":4100,`+
			`"motorTorque":88.4,"altitude":12,"range":312,"motorTemp":61,"batteryTemp":29,"gear":"D","ignition":true,"charging":false,"locked":true,"doors":0}`,
			22+float64(i%40)*0.45+float64(i%997)*3e-4, 104+float64(i*7%40)*0.42+float64(i%991)*3e-4)
		publication := gateway.Publication("telemetry", report)
		publication.Qos = 0
		if gateway.Send(publication); i/len(gateways)%100 == 99 {
			gateway.Report(report) // its ack follows all that went before, which paces the sending
		}
	}
}

func heapBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
