package fleet_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// BenchmarkRegistry imports 300,000 vehicles into 200 departments, and then times requests of an
// administrator and of a user who sees half of them.
func BenchmarkRegistry(b *testing.B) {
	const count = 300_000
	s := apitest.Spawn(b)
	branch := s.NewDept("Branch")
	var depts []int64
	for i := range 200 {
		depts = append(depts, s.NewDept(fmt.Sprint("Depot ", i), []int64{branch, 1}[i%2]))
	}
	clerk, file := s.UserIn(branch, "vehicle:list", "fleet:list").Client, vehicleFile(count, depts)
	began := time.Now()
	require.EqualValues(b, count, importFile(s.Admin, "", file).Int("created"))
	took := time.Since(began)
	s.Drain()
	b.Run("import", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(took.Seconds(), "s")
	})
	for _, request := range [][2]string{
		{"list", "/vehicles"},
		{"lastPage", "/vehicles?page=7000"},
		{"searchFew", "/vehicles?q=12345"},
		{"searchAll", "/vehicles?q=STK2"},
		{"byVIN", "/vehicles?sort=-vin"},
		{"offline", "/vehicles?status=never"},
		{"label", "/vehicles?label=firmware:1.3.0"},
		{"owner", "/vehicles?owner=12345"},
		{"fleets", "/fleets"},
		{"fleetPage", "/fleets/1/state?size=100&page=3"},
	} {
		for i, caller := range []*apitest.Client{s.Admin, clerk} {
			b.Run(request[0]+[]string{"/all", "/scoped"}[i], func(b *testing.B) {
				require.NotEmpty(b, caller.For(b).Get(request[1]).List("items"))
				for b.Loop() {
					caller.For(b).Get(request[1])
				}
			})
		}
	}
}
