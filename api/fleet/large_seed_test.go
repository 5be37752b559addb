package fleet_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

const (
	firstVIN = "LYDSTK2E0R0000000" // of vehicleFile; it has a month of history
	daySecs  = 24 * 60 * 60
)

// installation fills a server. Department 2 has every second of the others under it, among them 3.
type installation struct {
	*apitest.Server
	b     *testing.B
	share int // it has one in so many of the full size's rows
}

func (in installation) fill() {
	branch, depts := in.NewDept("Branch"), make([]int64, 2000/in.share)
	for i := range depts {
		depts[i] = in.NewDept(fmt.Sprint("Depot ", i), []int64{branch, 1}[i%2])
	}
	file, began := vehicleFile(300_000/in.share, depts), time.Now()
	require.Equal(in.b, "done", importFile(in.Admin, "", file).Text("state"))
	took := time.Since(began)
	in.b.Run("import", func(b *testing.B) { b.ReportMetric(float64(took), "ns/op") })
	in.reportOnceEach(file)
	in.reportEachSecond(30 * daySecs / in.share)
	in.fillTables()
	runTask(in.b, in.Server, "lists.analyze")

	var permissions []string
	for _, name := range in.Admin.Get("/auth/me").List("permissions") {
		permissions = append(permissions, name.(string))
	}
	role := in.NewRole(5, "deptAndBelow", permissions...)
	in.NewUser("half", branch, role)
	in.NewUser("depot", depts[0], role)
	in.Admin.Post("/alarm-rules", apitest.Object{"name": "Low charge", "kind": "threshold", "field": "soc", "op": "<", "value": 5})
}

func (in installation) reportOnceEach(file string) {
	token, gateways := in.Admin.NewToken("telemetry:publish"), make([]*apitest.Device, 200)
	for i := range gateways {
		gateways[i] = in.ConnectAs("gateway", token)
	}
	for i, row := range strings.Split(strings.TrimSpace(file), "\n")[1:] {
		gateway := gateways[i%len(gateways)]
		gateway.VIN, _, _ = strings.Cut(row, ",")
		report := fullReport(time.Now(), 22+float64(i%40)*0.45+float64(i%997)*3e-4, 104+float64(i*7%40)*0.42+float64(i%991)*3e-4, 54.2)
		publication := gateway.Publication("telemetry", report)
		publication.Qos = 0
		if gateway.Send(publication); i/len(gateways)%100 == 99 {
			gateway.Report(report) // its ack follows all that went before, which paces the sending
		}
	}
	in.Drain()
}

// reportEachSecond has the first vehicle drive round a ring for one hour in three, up to now.
func (in installation) reportEachSecond(seconds int) {
	gateway, start := in.ConnectAs("gateway", in.Admin.NewToken("telemetry:publish")), time.Now().Add(-time.Duration(seconds)*time.Second)
	gateway.VIN = firstVIN
	var angle float64
	var reports []string
	for i := range seconds {
		speed := 0.0
		if i/3600%3 == 0 {
			speed = 50 + 20*math.Sin(float64(i)/40)
		}
		angle += speed / 3.6 / 11_000
		reports = append(reports, fullReport(start.Add(time.Duration(i)*time.Second), 22+0.1*math.Sin(angle), 103.9+0.1*math.Cos(angle), speed))
		if len(reports) == 600 {
			gateway.Report("[" + strings.Join(reports, ",") + "]")
			reports = reports[:0]
		}
		if i%daySecs == 0 {
			in.Drain()
		}
	}
	in.Drain()
}

func fullReport(at time.Time, lat, lon, speed float64) string {
	return fmt.Sprintf(`{"ts":%d,"lat":%.6f,"lon":%.6f,"speed":%.1f,"heading":270,"odometer":48211.3,"soc":71,"voltage":371.2,"current":-54.1,"motorRpm":4100,`+
		`"motorTorque":88.4,"altitude":12,"range":312,"motorTemp":61,"batteryTemp":29,"gear":"D","ignition":true,"charging":false,"locked":true,"doors":0}`,
		at.UnixMilli(), lat, lon, speed)
}

// fillTables writes what would take too long through the API.
func (in installation) fillTables() {
	db, isMySQL := in.SQL(), in.Settings["mysql.dsn"] != ""
	at := "strftime('%Y-%m-%d %H:%M:%S+00:00', unixepoch() - 2000000 + 2*n, 'unixepoch')"
	if isMySQL {
		at = "UTC_TIMESTAMP() - INTERVAL 2000000 - 2*n SECOND"
	}
	// values may use the row's number n, a time {at} that rises with it, and a vehicle v.
	insert := func(rows int, table, columns, values string) {
		_, err := db.Exec(fmt.Sprintf(`INSERT INTO %s (%s) SELECT %s FROM (
			WITH RECURSIVE r (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM r WHERE i < 999) SELECT a.i*1000 + b.i + 1 AS n FROM r a, r b WHERE a.i*1000 + b.i < %d
			) numbers JOIN vehicles v ON v.id = 1 + n %% %d ORDER BY n`, table, columns, strings.ReplaceAll(values, "{at}", at), rows/in.share, 300_000/in.share))
		require.NoError(in.b, err, table)
		if isMySQL {
			_, err = db.Exec("ANALYZE TABLE " + table)
			require.NoError(in.b, err)
		}
	}
	const user, address = "2 + n % 997, CONCAT('user', n % 997)", "CONCAT('10.1.', n % 251, '.', n % 241)"
	insert(10_000, "users", "username, nickname, password_hash, dept_id, email, service, enabled, created_at, updated_at",
		fmt.Sprintf("CONCAT('user', n), CONCAT('Person ', n), '', 3 + n %% %d, CONCAT('user', n, '@example.com'), FALSE, TRUE, {at}, {at}", 2000/in.share))
	insert(10_000, "user_roles", "user_id, role_id", "(SELECT id FROM users WHERE username = CONCAT('user', n)), 2 + n % 2")
	insert(1_000_000, "operation_logs", "created_at, request_id, user_id, username, dept_id, token_id, address, operation, method, path, status, code, duration_ms, object, changes",
		"{at}, n, "+user+", 3 + n % 199, 0, "+address+", IF(n % 10 = 0, 'sendCommand', 'updateVehicle'), 'PATCH', CONCAT('/api/v1/vehicles/', v.vin), IF(n % 50 = 0, 403, 200), '', 4, "+
			`CONCAT('vehicle ', v.vin), '[{"object":"vehicle","fields":[{"name":"plan","before":"Basic","after":"Premium"}]}]'`)
	insert(1_000_000, "login_logs", "created_at, user_id, username, dept_id, address, network, browser, method, succeeded, code",
		"{at}, "+user+", 3 + n % 199, "+address+", "+address+", 'Firefox on Linux', 'password', n % 20 > 0, ''")
	insert(1_000_000, "alarms", "id, vehicle_id, vin, dept_id, rule_id, rule_name, kind, severity, subject, value, raised_at, cleared_at, cleared_by, cleared_change, acknowledged_by, note",
		"n, v.id, v.vin, v.dept_id, 1 + n % 10, CONCAT('Low charge ', n % 10), 'threshold', IF(n % 50 = 0, 'critical', 'warning'), 'soc', '19', {at}, {at}, 'condition', 2000000 + n, '', ''")
	insert(1_000_000, "connection_events", "seq, entry, vehicle_id, vin, at, kind, reason, node, address, client_id, gateway",
		"0, n, v.id, v.vin, {at}, IF(n % 2 = 0, 'connected', 'disconnected'), IF(n % 2 = 0, '', 'closed'), 'node-1', "+address+", v.vin, FALSE")
	insert(300_000, "commands", "vehicle_id, vin, dept_id, type, params, status, reason, batch, sender_id, sender, created_at, expires_at, message, late",
		"v.id, v.vin, v.dept_id, 'lock', '{}', 'succeeded', '', '', "+user+", {at}, {at}, '', FALSE")
	insert(30_000, "online_losses", "at, vehicle_id, reason, node", fmt.Sprint(time.Now().UnixMilli(), " - n, v.id, 'silent', 'node-1'"))
	insert(1_000_000, "distance_days", "day, vehicle_id, quarters, follower, through",
		fmt.Sprintf("%d - n %% 30, 2 + (n - n %% 30) / 30, X'%s', X'', 0", time.Now().Unix()/daySecs-2, strings.Repeat("2000001000", 20)))
	_, err := db.Exec("UPDATE alarm_progress SET last_change = 3000000")
	require.NoError(in.b, err)
}
