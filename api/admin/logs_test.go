package admin_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/job"
	"odograph/model"
)

func TestLogsShowChangedFieldsWithinTheScopeUntilTheyAge(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Settings{"auth.idle_timeout": "100h", "auth.max_lifetime": "100h"})
	u := s.ScopedUser("log:list", "dict:edit")
	u.Patch("/dicts/plan", apitest.Object{"description": "Tariffs"})
	u.Do(http.MethodDelete, "/dicts/plan", nil).Refused(403, "forbidden")
	s.Anonymous().Do(http.MethodPost, "/auth/login", apitest.Object{"username": "=1+1", "password": "wrong"})

	apitest.Eventually(t, "both are logged", func() bool { return u.Get("/logs/operations").Int("total") == 2 })
	changed := u.Get("/logs/operations?succeeded=true")
	require.Equal(t, "dictionary plan", changed.Text("items.0.object"))
	require.Equal(t, []any{"Tariffs"}, changed.List("items.0.changes.0.fields.*.after"))
	require.Contains(t, changed.Text("items.0.changes.0.fields.0.before"), "service plans")
	require.Equal(t, []any{"forbidden"}, u.Get("/logs/operations?succeeded=false").List("items.*.code"))
	require.Equal(t, []any{u.Name}, u.Get("/logs/logins").List("items.*.username"))
	require.NotContains(t, string(u.Get("/logs/logins/export").Body), "admin")
	require.Contains(t, string(s.Admin.Get("/logs/logins/export?succeeded=false").Body), "'=1+1")
	require.Zero(t, s.Admin.Get("/logs/logins?from=%s", s.Now().UTC().Add(time.Minute).Format(time.RFC3339)).Int("total"))

	s.Admin.Patch("/settings", apitest.Object{"operationLogDays": 1, "loginLogDays": 0})
	s.Admin.Patch(builtInJob(s, "logs.clean"), apitest.Object{"enabled": false})
	s.Advance(25 * time.Hour)
	require.Equal(t, job.Succeeded, runJobNow(t, s, builtInJob(s, "logs.clean")).Status)
	require.Zero(t, s.Admin.Get("/logs/operations?username=%s", u.Name).Int("total"))
	require.EqualValues(t, 1, s.Admin.Get("/logs/logins?username=%s", u.Name).Int("total"))
}

func TestOperationLogTellsOfNothingOutsideTheReadersScope(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	north, south := s.NewDept("North"), s.NewDept("South")
	depot := s.NewDept("Depot", north)
	wide := s.NewUser("wide", north, s.NewRole(5, "all", "vehicle:add", "vehicle:edit"))
	for vin, dept := range map[string]int64{"IN-NORTH": north, "IN-DEPOT": depot, "IN-SOUTH": south} {
		wide.Post("/vehicles", apitest.Object{"vin": vin, "deptId": dept})
	}
	wide.Patch("/vehicles/IN-SOUTH", apitest.Object{"deptId": north})
	wide.Do(http.MethodPatch, "/vehicles/IN-SOUTH", apitest.Object{"fleetId": 99})
	apitest.Eventually(t, "all are logged", func() bool { return s.Admin.Get("/logs/operations?username=wide").Int("total") == 5 })

	seenFrom := func(dept int64, dataScope string) []any {
		reader := s.NewUser(fmt.Sprint(dataScope, dept), dept, s.NewRole(5, dataScope, "log:list"))
		return reader.Get("/logs/operations?username=wide").List("items.*.object")
	}
	require.ElementsMatch(t, []any{"vehicle IN-NORTH"}, seenFrom(north, "dept"))
	require.ElementsMatch(t, []any{"vehicle IN-NORTH", "vehicle IN-DEPOT"}, seenFrom(north, "deptAndBelow"))
	require.Empty(t, seenFrom(model.RootDeptID, "dept"))
	require.Len(t, seenFrom(model.RootDeptID, "deptAndBelow"), 5)
	require.EqualValues(t, 5, wide.Get("/account/operations").Int("total"))
}

func TestErrorLogHasTheCauseUnderTheRequestID(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Real(t))
	dropTable(t, s, "uploads")
	failed := s.Admin.Do(http.MethodGet, "/uploads", nil).Refused(500, "internal")
	require.NotContains(t, string(failed.Body), "uploads")
	apitest.Eventually(t, "it is logged", func() bool { return s.Admin.Get("/logs/errors").Int("total") > 0 })
	require.Contains(t, s.Admin.Get("/logs/errors?requestId=%s", failed.Text("requestId")).Text("items.0.message"), "uploads")

	reader := s.ScopedUser("error:list", "file:add")
	wide := s.NewUser("wide", reader.DeptID, s.NewRole(5, "all", "file:add"))
	wide.Do(http.MethodGet, "/uploads", nil).Refused(500, "internal")
	reader.Do(http.MethodGet, "/uploads", nil).Refused(500, "internal")
	apitest.Eventually(t, "all are logged", func() bool { return s.Admin.Get("/logs/errors").Int("total") == 3 })
	require.Equal(t, []any{reader.Name}, reader.Get("/logs/errors").List("items.*.username"))
}
