package admin_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/job"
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

func TestErrorLogHasTheCauseUnderTheRequestID(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Real(t))
	dropTable(t, s, "uploads")
	failed := s.Admin.Do(http.MethodGet, "/uploads", nil).Refused(500, "internal")
	require.NotContains(t, string(failed.Body), "uploads")
	apitest.Eventually(t, "it is logged", func() bool { return s.Admin.Get("/logs/errors").Int("total") > 0 })
	require.Contains(t, s.Admin.Get("/logs/errors?requestId=%s", failed.Text("requestId")).Text("items.0.message"), "uploads")
	require.Zero(t, s.ScopedUser("error:list").Get("/logs/errors").Int("total"))
}
