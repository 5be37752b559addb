package admin_test

import (
	"database/sql"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/job"
)

func runsOf(c *apitest.Client, jobPath string) []job.Run {
	var page struct{ Items []job.Run }
	c.Get(jobPath + "/runs?size=500&sort=scheduledAt").Decode(&page)
	return page.Items
}

func builtInJob(s *apitest.Server, task string) string {
	return "/jobs/" + strconv.FormatInt(s.Admin.Get("/jobs?task=%s", task).Int("items.0.id"), 10)
}

// runJobNow returns the run once it has ended.
func runJobNow(t *testing.T, s *apitest.Server, jobPath string) (run job.Run) {
	var started apitest.Reply
	apitest.Eventually(t, "no scheduled run is under way", func() bool {
		started = s.Admin.Do(http.MethodPost, jobPath+"/runs", nil)
		return started.Status != http.StatusConflict
	})
	apitest.Eventually(t, "the run has ended", func() bool {
		runs := runsOf(s.Admin, jobPath)
		run = runs[slices.IndexFunc(runs, func(r job.Run) bool { return r.ID == started.OK().ID() })]
		return run.Status != job.Running
	})
	return run
}

func TestJobRunsOnceForEachTimeOnSkewedNodesWithOrWithoutRedis(t *testing.T) {
	t.Parallel()
	redis := apitest.StartRedis(t)
	a := apitest.Start(t, apitest.Settings{"mysql.dsn": apitest.Database(t), "redis.addrs": redis.Address, "nats.url": apitest.StartNATS(t), "node.name": "a"})
	b := a.Peer(apitest.Settings{"node.name": "b"})
	b.Advance(1500 * time.Millisecond)
	path := a.Admin.Post("/jobs", apitest.Object{"name": "quick", "task": "idempotency.clean", "cron": "* * * * * ?"}).Path("/jobs")
	awaitRuns := func(node string, count int) {
		before := len(runsOf(a.Admin, path))
		apitest.Eventually(t, node+" has run the job", func() bool {
			return len(slices.DeleteFunc(runsOf(a.Admin, path)[before:], func(r job.Run) bool { return r.Node != node || r.Status != job.Succeeded })) >= count
		})
	}
	awaitRuns("b", 3) // it was made on the other node
	redis.Kill()
	awaitRuns("b", 3)
	b.Stop()
	awaitRuns("a", 2)

	runs := runsOf(a.Admin, path)
	for i := 1; i < len(runs); i++ {
		require.GreaterOrEqual(t, runs[i].ScheduledAt.Sub(runs[i-1].ScheduledAt), time.Second)
	}
}

func TestEachJobKeepsItsOwnZone(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Settings{"auth.idle_timeout": "100h", "auth.max_lifetime": "100h"})
	s.Admin.Patch("/settings", apitest.Object{"timeZone": "Asia/Kathmandu"})
	bySystem := s.Admin.Post("/jobs", apitest.Object{"name": "a", "task": "logins.clean", "cron": "0 9 * * *"})
	byOwn := s.Admin.Post("/jobs", apitest.Object{"name": "b", "task": "logins.clean", "cron": "0 9 * * *", "timeZone": "America/Lima"})
	require.Contains(t, bySystem.Text("nextRunAt"), "T03:15:00Z")
	require.Contains(t, byOwn.Text("nextRunAt"), "T14:00:00Z")
	times := s.Admin.Get("/jobs/preview?cron=0+9+*+*+*&after=2027-06-01T00:00:00Z").List("times")
	require.Len(t, times, 5)
	require.Equal(t, "2027-06-05T09:00:00+05:45", times[4])

	apitest.Eventually(t, "the job's day has come", func() bool {
		runs := runsOf(s.Admin, byOwn.Path("/jobs"))
		if len(runs) == 0 && time.Until(s.Now()) < 90*time.Hour {
			s.Advance(time.Hour)
		}
		return len(runs) > 0 && runs[0].ScheduledAt.UTC().Format(time.TimeOnly) == "14:00:00"
	})
}

func TestBuiltInJobKeepsItsEditsAndADeletedOneStaysAway(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.Admin.Do(http.MethodPost, "/jobs", apitest.Object{"name": "x", "task": "rm -rf", "cron": "@daily"}).Refused(422, "unknown_task")
	s.Admin.Do(http.MethodPatch, builtInJob(s, "logs.clean"), apitest.Object{"cron": "0 0 9 ? * 2"}).Refused(422, "cron_weekday_number")
	s.Admin.Patch(builtInJob(s, "logs.clean"), apitest.Object{"cron": "@weekly", "enabled": false})
	s.Admin.Delete(builtInJob(s, "files.clean"))
	s.Restart()
	require.Equal(t, []any{"@weekly"}, s.Admin.Get("/jobs?enabled=false").List("items.*.cron"))
	require.Empty(t, s.Admin.Get("/jobs?task=files.clean").List("items"))
	require.Contains(t, s.Admin.Get("/tasks").List("items.*.name"), "files.clean")
}

func TestFailedJobPausesAndTellsByMailAndWebhook(t *testing.T) {
	t.Parallel()
	hook, smtp := apitest.NewWebhookMock(t), apitest.NewSMTPMock(t)
	s := apitest.Start(t, apitest.Real(t), smtp.Settings(), apitest.Settings{"webhook.allow_networks": "127.0.0.0/8"})
	dropTable(t, s, "error_logs")
	path := s.Admin.Post("/jobs", apitest.Object{
		"name": "doomed", "task": "logs.clean", "cron": "* * * * * *", "pauseOnFailure": true,
		"notifyEmails": []string{"duty@example.com"}, "notifyUrl": hook.URL, "notifySecret": "hush-hush",
	}).Path("/jobs")

	require.True(t, hook.Next().SignedWith("hush-hush"))
	require.Equal(t, 1, smtp.Waiting())
	require.False(t, s.Admin.Get(path).Bool("enabled"))
	require.Contains(t, s.Admin.Get(path+"/runs?status=failed").Text("items.0.error"), "error_logs")
	for _, read := range []string{path, "/jobs/export", "/logs/operations"} {
		require.NotContains(t, string(s.Admin.Get(read).Body), "hush-hush")
	}
}

func TestWebhookAddressIsShownWithoutItsKeyAndSurvivesAnEdit(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Real(t))
	const address, masked = "https://chat.example.com/hooks/hush?key=hush", "https://chat.example.com/…"
	for _, c := range []struct {
		list, field, stored string
		body                apitest.Object
	}{
		{"/jobs", "notify", "SELECT notify_url FROM jobs WHERE name = 'told'", apitest.Object{"task": "logs.clean", "cron": "@yearly"}},
		{"/alarm-rules", "webhook", "SELECT webhook_url FROM alarm_rules", apitest.Object{"kind": "offline"}},
	} {
		field, keyed := c.field+"Url", s.Admin.WithHeader("Idempotency-Key", c.list)
		c.body["name"], c.body[field] = "told", address
		created := keyed.Post(c.list, c.body)
		require.Equal(t, masked, created.Text(field))
		s.Admin.Do(http.MethodPatch, created.Path(c.list), apitest.Object{field: "https://other.example.com/…"}).Refused(422, "webhook_masked")
		for _, reply := range []apitest.Reply{
			keyed.Post(c.list, c.body), s.Admin.Patch(created.Path(c.list), apitest.Object{field: masked}),
			s.Admin.Get(c.list), s.Admin.Get(c.list + "/export"), s.Admin.Get("/logs/operations"),
		} {
			require.NotContains(t, string(reply.Body), "hush")
			require.NotContains(t, string(reply.Body), created.Text(c.field+"Secret"))
		}
		var stored string
		require.NoError(t, s.SQL().QueryRow(c.stored).Scan(&stored))
		require.Equal(t, address, stored)
	}
}

func dropTable(t *testing.T, s *apitest.Server, table string) {
	db, err := sql.Open("mysql", s.Settings["mysql.dsn"])
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), "DROP TABLE "+table)
	require.NoError(t, err)
}
