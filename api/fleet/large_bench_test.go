package fleet_test

import (
	"flag"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

var (
	largeShare    = flag.Int("share", 1, "BenchmarkLarge: divides the installation's size")
	largeSettings = flag.String("settings", "", "BenchmarkLarge: key=value pairs, apart by spaces. With data.dir and mysql.dsn, a later run finds the installation filled")
)

// largeQueries are timed beside the plain form of their operations, or in its place if they start with "!".
var largeQueries = map[string][]string{
	"/vehicles":                      {"page=700", "q=12345", "sort=-vin", "sort=plate&page=700", "status=offline", "label=firmware:1.3.0", "owner=12345", "model=7"},
	"/vehicles/export":               {"format=xlsx"},
	"/vehicles/{vin}/history/export": {"format=gpx"},
	"/logs/operations":               {"page=12000", "q=12345", "succeeded=true", "operation=sendCommand", "username=user7"},
	"/logs/logins":                   {"q=10.1.7.7", "succeeded=false"},
	"/alarms":                        {"page=12000", "q=charge", "q=nothing", "state=new", "state=cleared", "state=unacknowledged", "ruleId=3", "severity=critical", "vin=" + firstVIN},
	"/connection-events":             {"q=12345", "kind=refused", "sort=-at", "vin=" + firstVIN},
	"/commands":                      {"q=12345", "status=failed", "sort=type", "vin=" + firstVIN},
	"/users":                         {"q=777", "sort=nickname", "roleId=3"},
	"/distances":                     {"!fleetId=1", "from={week}"},
	"/distances/export":              {"!fleetId=1"},
	"/jobs/preview":                  {"!cron=@daily"},
	"/live/map":                      {"!bbox=80,10,140,50&zoom=5", "bbox=103.9,21.9,104.6,22.3&zoom=11", "bbox=104,22,104.04,22.02&zoom=16"},
	"/live/losses":                   {"!from={week}T00:00:00Z&to=2100-01-01T00:00:00Z"},
}

// BenchmarkLarge times every GET operation of the OpenAPI document on an installation with 300,000 vehicles,
// 10,000 users, 2,000 departments, a million rows in each long list, and a month of one vehicle at a report
// a second. The callers see all, half, and one of the departments. Run it with -benchtime 1x -timeout 0.
func BenchmarkLarge(b *testing.B) {
	settings := apitest.Settings{"telemetry.online_timeout": "24h", "auth.idle_timeout": "24h", "auth.max_lifetime": "24h"}
	for pair := range strings.FieldsSeq(*largeSettings) {
		key, value, _ := strings.Cut(pair, "=")
		settings[key] = value
	}
	in := installation{apitest.Start(b, settings), b, *largeShare}
	if in.Admin.Get("/vehicles").Int("total") == 0 {
		in.fill()
	}
	callers := map[string]*apitest.Client{"all": in.Admin, "half": in.SignIn("half", apitest.UserPassword), "depot": in.SignIn("depot", apitest.UserPassword)}
	for _, path := range in.requests() {
		for _, who := range []string{"all", "half", "depot"} {
			b.Run(who+"/"+strings.ReplaceAll(path[1:], "/", "."), func(b *testing.B) { in.time(b, callers[who].For(b), path) })
		}
	}
}

// requests leaves out the streams of events, which never end.
func (in installation) requests() (paths []string) {
	var document struct {
		Paths map[string]struct {
			Get *struct {
				Responses map[string]struct{ Content map[string]any }
			}
		}
	}
	in.Admin.Get("/openapi.json").Decode(&document)
	names := strings.NewReplacer("{vin}", firstVIN, "{id}", "1", "{name}", "plan", "{week}", time.Now().AddDate(0, 0, -5).Format(time.DateOnly))
	for _, path := range slices.Sorted(maps.Keys(document.Paths)) {
		if get := document.Paths[path].Get; get == nil || get.Responses["200"].Content["text/event-stream"] != nil {
			continue
		}
		queries := largeQueries[path]
		if len(queries) == 0 || queries[0][0] != '!' {
			paths = append(paths, names.Replace(path))
		}
		for _, query := range queries {
			paths = append(paths, names.Replace(path+"?"+strings.TrimPrefix(query, "!")))
		}
	}
	return paths
}

// time reports the first request, and the median of up to ten that fit in a second. The server's
// clock moves by a second before each, so the live view is summed anew each time.
func (in installation) time(b *testing.B, caller *apitest.Client, path string) {
	var took []time.Duration
	for began := time.Now(); len(took) < 10 && time.Since(began) < time.Second; {
		in.Advance(time.Second)
		start := time.Now()
		reply := caller.Do(http.MethodGet, path, nil)
		took = append(took, time.Since(start))
		if reply.Status == http.StatusNotFound || reply.Status == http.StatusForbidden {
			b.Skip("this caller has no such record")
		}
		require.Equal(b, http.StatusOK, reply.Status, "%.200s", reply.Body)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[0].Seconds()*1000, "first-ms")
	slices.Sort(took)
	b.ReportMetric(took[(len(took)-1)/2].Seconds()*1000, "ms")
}
