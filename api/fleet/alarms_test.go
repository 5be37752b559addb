package fleet_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// alarmEpoch is second 0 of the reports in these tests.
var alarmEpoch = time.Date(2026, 3, 10, 8, 0, 0, 0, time.UTC)

func alarmReport(second int, members string, args ...any) string {
	return fmt.Sprintf(`{"ts":%d,%s}`, alarmEpoch.Unix()+int64(second), fmt.Sprintf(members, args...))
}

// socReports gives one value a second, from a second on.
func socReports(from int, values ...float64) (reports []string) {
	for i, soc := range values {
		reports = append(reports, alarmReport(from+i, `"soc":%v`, soc))
	}
	return reports
}

func postReports(s *apitest.Server, vin string, reports ...string) {
	for some := range slices.Chunk(reports, 1000) {
		s.Admin.Post("/vehicles/"+vin+"/telemetry", "["+strings.Join(some, ",")+"]")
	}
}

func lowChargeRule(more apitest.Object) apitest.Object {
	rule := apitest.Object{"name": "Low charge", "kind": "threshold", "field": "soc", "op": "<", "value": 20}
	for key, value := range more {
		rule[key] = value
	}
	return rule
}

// alarmSpans describes alarms, oldest first, as "raised-cleared" in seconds.
func alarmSpans(c *apitest.Client, filter string) []string {
	var page struct {
		Items []struct{ RaisedAt, ClearedAt time.Time }
	}
	c.Get("/alarms?sort=raisedAt&size=500&" + filter).Decode(&page)
	spans := []string{}
	for _, a := range page.Items {
		span := fmt.Sprint(a.RaisedAt.Sub(alarmEpoch).Seconds(), "-")
		if !a.ClearedAt.IsZero() {
			span += fmt.Sprint(a.ClearedAt.Sub(alarmEpoch).Seconds())
		}
		spans = append(spans, span)
	}
	return spans
}

// awaitAlarms waits for the spans, and fails at once if there are more.
func awaitAlarms(t *testing.T, c *apitest.Client, filter string, want ...string) {
	t.Helper()
	apitest.Eventually(t, fmt.Sprint("the alarms are ", want), func() bool {
		got := alarmSpans(c, filter)
		require.LessOrEqual(t, len(got), len(want), "%v, not %v", got, want)
		return slices.Equal(got, want)
	})
}

func awaitAlarmCount(t *testing.T, c *apitest.Client, filter string, want int64) apitest.Reply {
	t.Helper()
	var page apitest.Reply
	apitest.Eventually(t, fmt.Sprint(want, " alarms match ", filter), func() bool {
		page = c.Get("/alarms?" + filter)
		return page.Int("total") == want
	})
	return page
}

func TestThresholdAlarms(t *testing.T) {
	s := apitest.Start(t)
	s.NewVehicle("BEFORE")
	postReports(s, "BEFORE", socReports(10, 5)...)
	rule := s.Admin.Post("/alarm-rules", lowChargeRule(nil))
	assert.EqualValues(t, 23, rule.Float("clearValue"))

	hover := slices.Repeat([]float64{19.9, 20.1, 18, 22}, 100)
	for vin, c := range map[string]struct {
		reports []string
		want    []string
	}{
		"HOVERS":   {socReports(1, hover...), []string{"1-"}},
		"RECOVERS": {socReports(1, 50, 20, 19, 22, 25, 15), []string{"3-5", "6-"}},
		"REPEATS":  {slices.Repeat(socReports(1, 10), 100), []string{"1-"}},
		"REPLAYED": {slices.Repeat(socReports(1, 50, 10, 50, 10, 50), 2), []string{"2-3", "4-5"}},
		"LATE":     {slices.Concat(socReports(10, 50), socReports(1, 10), socReports(11, 10), socReports(2, 90)), []string{"11-"}},
		"ONE-TIME": {slices.Concat(socReports(1, 10), socReports(2, 50), socReports(2, 10), socReports(2, 50)), []string{"1-2"}},
	} {
		s.NewVehicle(vin)
		s.Connect(vin).Report(c.reports...)
		awaitAlarms(t, s.Admin, "vin="+vin, c.want...)
	}

	postReports(s, "BEFORE", socReports(9, 5)...)
	assert.Empty(t, alarmSpans(s.Admin, "vin=BEFORE"), "neither an earlier report nor a late one counts")
	alarm := s.Admin.Get("/alarms?vin=late")
	assert.Equal(t, []any{"LATE", rule.At("id"), "soc", "10"},
		[]any{alarm.At("items.0.vin"), alarm.At("items.0.ruleId"), alarm.At("items.0.subject"), alarm.At("items.0.value")})
	apitest.Eventually(t, "the live view marks them", func() bool { return s.Admin.Get("/live/summary").Int("alarming") == 4 })

	s.Admin.Patch(rule.Path("/alarm-rules"), apitest.Object{"enabled": false})
	awaitAlarmCount(t, s.Admin, "state=open", 0)
	assert.Equal(t, "rule", s.Admin.Get("/alarms?vin=LATE").Text("items.0.clearedBy"))
	apitest.Eventually(t, "the marks are gone", func() bool { return s.Admin.Get("/live/summary").Int("alarming") == 0 })
}

func TestRulesWatchAnyFieldForADuration(t *testing.T) {
	s := apitest.Start(t)
	s.NewVehicle("CAR")
	rule := func(body string) string {
		return fmt.Sprint("ruleId=", s.Admin.Post("/alarm-rules", `{"name":"r","kind":"threshold",`+body+"}").ID())
	}
	speeding := rule(`"field":"speed","op":">","value":100,"durationSeconds":30,"hysteresis":0`)
	reversing := rule(`"field":"gear","op":"==","value":"R"`)
	unlocked := rule(`"field":"locked","op":"==","value":false`)
	faulty := rule(`"field":"faults","op":">","value":0`)
	postReports(s, "CAR",
		alarmReport(0, `"speed":120,"gear":"D","locked":true`), alarmReport(20, `"speed":90,"gear":"R","faults":2`),
		alarmReport(40, `"speed":120,"locked":false`), alarmReport(60, `"gear":"P","faults":0`),
		alarmReport(75, `"speed":101`), alarmReport(80, `"speed":100`))
	awaitAlarms(t, s.Admin, speeding, "75-80")
	awaitAlarms(t, s.Admin, reversing, "20-60")
	awaitAlarms(t, s.Admin, unlocked, "40-")
	awaitAlarms(t, s.Admin, faulty, "20-60")

	changes := s.Admin.Get("/alarms/changes?after=1&limit=4")
	assert.Equal(t, []any{2.0, 3.0, 4.0, 5.0}, changes.List("items.*.number"))
	assert.Equal(t, []any{"raised", "raised", "cleared", "cleared"}, changes.List("items.*.event"))

	for body, code := range map[string]string{
		`"kind":"threshold","op":"<","value":1`:                     "required",
		`"kind":"threshold","field":"soc","op":"<"`:                 "required",
		`"kind":"threshold","field":"soc","op":"<","value":"20"`:    "bad_value",
		`"kind":"threshold","field":"soc","op":"==","value":"full"`: "bad_value",
		`"kind":"enter"`:                            "required",
		`"kind":"enter","fenceIds":[7]`:             "unknown_id",
		`"kind":"offline","emails":["a@b.example"]`: "channel_off",
	} {
		s.Admin.Do(http.MethodPost, "/alarm-rules", `{"name":"r",`+body+"}").Refused(http.StatusUnprocessableEntity, code)
	}
}

func TestFenceAlarms(t *testing.T) {
	s := apitest.Start(t)
	// A square of about 2 km across 180°, and a circle far from it.
	square := s.Admin.Post("/fences", `{"name":"Depot","points":[{"lat":-17,"lon":179.99},{"lat":-17,"lon":-179.99},{"lat":-16.98,"lon":-179.99},{"lat":-16.98,"lon":179.99}]}`)
	circle := s.Admin.Post("/fences", `{"name":"Port","points":[{"lat":10,"lon":100}],"radius":5000}`)
	rule := func(kind string) string {
		return fmt.Sprint("&ruleId=", s.Admin.Post("/alarm-rules", apitest.Object{"name": kind, "kind": kind, "fenceIds": []int64{square.ID(), circle.ID()}}).ID())
	}
	enter, leave := rule("enter"), rule("leave")
	at := func(second int, lon, speed float64) string {
		return alarmReport(second, `"lat":-16.99,"lon":%v,"speed":%v`, lon, speed)
	}
	wild := func(second int) string { return alarmReport(second, `"lat":10,"lon":100,"speed":40`) }
	var jitter []string
	for i := range 200 {
		jitter = append(jitter, at(i, 179.9897+float64(i%2)*0.0006, 0))
	}
	for vin, c := range map[string]struct{ reports, enters, leaves []string }{
		"CROSSES":   {[]string{at(0, 179.98, 40), at(60, 179.995, 40), at(120, -179.995, 40), at(180, -179.98, 40), at(240, -179.995, 40)}, []string{"60-180", "240-"}, []string{"180-240"}},
		"OTHER-WAY": {[]string{alarmReport(0, `"lat":-16.99,"lon":0`), alarmReport(60, `"lat":-16.99,"lon":0.01`)}, nil, nil},
		"WILD-OUT":  {[]string{at(0, 179.995, 40), at(10, 179.996, 40), wild(11), wild(12), wild(13), wild(14), at(15, 179.997, 40)}, []string{"0-"}, nil},
		"WILD-IN":   {[]string{at(0, 179.9, 0), at(10, 179.9, 0), wild(90_000), at(90_010, 179.9, 0)}, nil, nil},
		"JITTERS":   {jitter, nil, nil},
		"SKIRTS":    {[]string{at(0, 179.98, 9), at(60, 179.9901, 9), at(70, 179.9898, 9), at(80, 179.9901, 9), at(90, 179.9898, 9), at(99, 179.989, 9)}, []string{"60-99"}, []string{"99-"}},
		"LATE":      {[]string{at(0, 179.98, 40), at(120, 179.97, 40), at(60, 179.995, 40)}, nil, nil},
	} {
		s.NewVehicle(vin)
		postReports(s, vin, c.reports...)
		awaitAlarms(t, s.Admin, "vin="+vin+enter, c.enters...)
		awaitAlarms(t, s.Admin, "vin="+vin+leave, c.leaves...)
	}
	assert.Equal(t, "Depot", s.Admin.Get("/alarms?vin=SKIRTS"+leave).Text("items.0.subject"))
	s.Admin.Do(http.MethodDelete, square.Path("/fences"), nil).Refused(http.StatusConflict, "fence_in_use")
	s.Admin.Do(http.MethodPatch, square.Path("/fences"), `{"points":[{"lat":1,"lon":1},{"lat":2,"lon":2},{"lat":3,"lon":3}]}`).Refused(http.StatusUnprocessableEntity, "bad_polygon")
}

func TestAlarmsThatGoByTheClock(t *testing.T) {
	s := apitest.Start(t)
	s.NewVehicle("QUIET", apitest.Object{"planExpiresAt": s.Now().AddDate(0, 0, 31), "insuranceExpiresAt": s.Now().AddDate(0, 0, 5)})
	s.NewVehicle("NEVER-SEEN")
	for _, kind := range []string{"offline", "plan", "insurance"} {
		s.Admin.Post("/alarm-rules", apitest.Object{"name": kind, "kind": kind})
	}
	postReports(s, "QUIET", `{"soc":50}`)
	assert.Equal(t, "insurance", awaitAlarmCount(t, s.Admin, "", 1).Text("items.0.kind"))

	s.Advance(11 * time.Minute)
	assert.Equal(t, "QUIET", awaitAlarmCount(t, s.Admin, "kind=offline", 1).Text("items.0.vin"))
	postReports(s, "QUIET", `{"soc":50}`)
	awaitAlarmCount(t, s.Admin, "kind=offline&state=cleared", 1)

	s.Admin.Patch("/vehicles/QUIET", apitest.Object{"planExpiresAt": s.Now().AddDate(0, 0, 29), "insuranceExpiresAt": s.Now().AddDate(1, 0, 0)})
	awaitAlarmCount(t, s.Admin, "kind=plan&state=open", 1)
	awaitAlarmCount(t, s.Admin, "kind=insurance&state=cleared", 1)
	s.Admin.Delete("/vehicles/QUIET")
	awaitAlarmCount(t, s.Admin, "state=open", 0)
	awaitAlarmCount(t, s.Admin, "", 3)
}

func TestAlarmsSurviveARestart(t *testing.T) {
	for name, stores := range map[string]apitest.Settings{"embedded": apitest.Embedded(), "usual": nil} {
		t.Run(name, func(t *testing.T) {
			s := apitest.Start(t, stores)
			s.NewVehicle("CAR")
			s.Admin.Post("/alarm-rules", lowChargeRule(apitest.Object{"durationSeconds": 2}))
			postReports(s, "CAR", socReports(1, 10, 10, 10, 50, 10, 10, 10)...)
			awaitAlarms(t, s.Admin, "", "3-4", "7-")
			s.Restart()
			postReports(s, "CAR", slices.Concat(socReports(6, 90), socReports(8, 10, 50, 10))...)
			awaitAlarms(t, s.Admin, "", "3-4", "7-9")
			s.Restart()
			postReports(s, "CAR", socReports(12, 10)...)
			awaitAlarms(t, s.Admin, "", "3-4", "7-9", "12-")
		})
	}
}

func TestAlarmsKeepToTheirScope(t *testing.T) {
	s := apitest.Start(t)
	clerk := s.ScopedUser("vehicle:list", "alarm:list", "alarm:edit", "rule:list", "rule:add", "rule:edit", "rule:del", "fence:list", "fence:edit", "fence:del")
	fleet := s.Admin.Post("/fleets", apitest.Object{"name": "Vans", "deptId": clerk.DeptID}).ID()
	theirFleet := s.Admin.Post("/fleets", apitest.Object{"name": "Theirs"}).ID()
	theirFence := s.Admin.Post("/fences", `{"name":"Theirs","points":[{"lat":1,"lon":1}],"radius":100}`)
	theirRule := s.Admin.Post("/alarm-rules", lowChargeRule(nil))
	own := clerk.Post("/alarm-rules", lowChargeRule(nil))
	vans := clerk.Post("/alarm-rules", lowChargeRule(apitest.Object{"fleetIds": []int64{fleet}}))
	for vin, fields := range map[string]apitest.Object{
		"THEIRS": {}, "VAN": {"deptId": clerk.DeptID, "fleetId": fleet}, "BELOW": {"deptId": s.NewDept("Newer than the rule", clerk.DeptID)},
	} {
		s.NewVehicle(vin, fields)
		postReports(s, vin, socReports(1, 10)...)
	}
	awaitAlarmCount(t, s.Admin, "", 6)
	assert.ElementsMatch(t, []any{"VAN", "BELOW"}, s.Admin.Get("/alarms?ruleId=%d", own.ID()).List("items.*.vin"))
	assert.Equal(t, []any{"VAN"}, s.Admin.Get("/alarms?ruleId=%d", vans.ID()).List("items.*.vin"))

	for _, path := range []string{"/alarms", "/alarms?vin=THEIRS", "/alarms/export", "/alarms/feed", "/alarms/changes", "/fences", "/distances"} {
		assert.NotContains(t, strings.ToUpper(string(clerk.Get(path).Body)), "THEIRS", path)
	}
	theirs, mine := s.Admin.Get("/alarms?vin=THEIRS").Int("items.0.id"), clerk.Get("/alarms").Int("items.0.id")
	for _, path := range []string{theirRule.Path("/alarm-rules"), theirFence.Path("/fences")} {
		for method, body := range map[string]any{http.MethodGet: nil, http.MethodPatch: "{}", http.MethodDelete: nil} {
			assert.Equal(t, http.StatusNotFound, clerk.Do(method, path, body).Status, "%s %s", method, path)
		}
	}
	for _, path := range []string{fmt.Sprint("/alarms/", theirs), theirRule.Path("/alarm-rules") + "/notices", "/vehicles/THEIRS/trips", "/distances?vin=THEIRS", fmt.Sprint("/distances?fleetId=", theirFleet)} {
		assert.Equal(t, http.StatusNotFound, clerk.Do(http.MethodGet, path, nil).Status, path)
	}
	for _, fields := range []apitest.Object{{"fleetIds": []int64{theirFleet}}, {"deptId": 1}, {"kind": "enter", "fenceIds": []int64{theirFence.ID()}}} {
		assert.Equal(t, http.StatusUnprocessableEntity, clerk.Do(http.MethodPost, "/alarm-rules", lowChargeRule(fields)).Status, "%v", fields)
	}

	clerk.Do(http.MethodPost, "/alarms/acknowledge", apitest.Object{"ids": []int64{mine, theirs}}).Refused(http.StatusNotFound, "alarm_not_found")
	assert.EqualValues(t, 5, clerk.Get("/alarms/feed").Int("new"))
	clerk.Post("/alarms/acknowledge", apitest.Object{"ids": []int64{mine}, "note": "called the driver"})
	s.Admin.Post("/alarms/acknowledge", apitest.Object{"ids": []int64{mine}})
	assert.Equal(t, clerk.Name, clerk.Get("/alarms/%d", mine).Text("acknowledgedBy"))
	assert.EqualValues(t, 4, clerk.Get("/alarms/feed").Int("new"))

	s.Admin.Patch("/vehicles/BELOW", apitest.Object{"deptId": 1})
	awaitAlarmCount(t, clerk.Client, "", 3)
	awaitAlarmCount(t, s.Admin, "vin=BELOW&state=open", 1)

	s.Admin.Patch(fmt.Sprint("/roles/", clerk.RoleID), apitest.Object{"permissions": []string{"rule:list"}})
	awaitAlarmCount(t, s.Admin, "vin=VAN&state=open", 1)
}
