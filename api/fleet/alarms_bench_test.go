package fleet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// BenchmarkAlarmsAndDistances reads a million alarms, and a month of a fleet of 5,000 vehicles.
func BenchmarkAlarmsAndDistances(b *testing.B) {
	s := apitest.Start(b, apitest.Real(b))
	clerk := s.ScopedUser("alarm:list")
	var file strings.Builder
	file.WriteString("vin,fleet\n")
	for i := range 5000 {
		fmt.Fprintf(&file, "CAR%d,Vans\n", i)
	}
	s.Admin.Post("/vehicles/import?wait=true", file.String())
	db := s.SQL()
	for _, statement := range []string{
		fmt.Sprintf(`INSERT INTO alarms (id, vehicle_id, vin, dept_id, rule_id, rule_name, kind, severity, subject, value, raised_at, cleared_by, cleared_change, acknowledged_by, note)
			SELECT n.id*5000+v.id, v.id, v.vin, IF(v.id%%10 = 0, %d, 1), 1+n.id%%10, 'Low charge', 'threshold', IF(n.id%%50 = 0, 'critical', 'warning'), 'soc', '19',
			TIMESTAMPADD(SECOND, n.id*5000+v.id, '2026-01-01'), '', IF(n.id = 200, 0, 2000000+n.id*5000+v.id), '', ''
			FROM vehicles n, vehicles v WHERE n.id <= 200 ORDER BY 1`, clerk.DeptID),
		`INSERT INTO distance_days SELECT 20453+n.id, v.id, REPEAT(UNHEX('2000001000'), 20), '', 0 FROM vehicles n, vehicles v WHERE n.id <= 60 ORDER BY 1, 2`,
		"ANALYZE TABLE alarms, distance_days",
	} {
		_, err := db.Exec(statement)
		require.NoError(b, err)
	}
	read := func(who string, c *apitest.Client, paths ...string) {
		for _, path := range paths {
			b.Run(who+path, func(b *testing.B) {
				for b.Loop() {
					require.NotEmpty(b, c.For(b).Get(path).List("items"))
				}
			})
		}
	}
	read("admin", s.Admin, "/alarms", "/alarms?state=new", "/alarms?state=cleared", "/alarms?vin=CAR7", "/alarms?ruleId=3", "/alarms?severity=critical",
		"/alarms?q=charge", "/alarms?page=20000", "/alarms/feed", "/distances?fleetId=1&from=2026-01-01&to=2026-01-31")
	read("clerk", clerk.Client, "/alarms", "/alarms?state=new", "/alarms/feed")
}
