//go:build !race

package drills_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

// everySecond adds a job, and returns the check that it has run exactly once for each second since.
func everySecond(p *promises) func() {
	job := p.Admin.Post("/jobs", apitest.Object{"name": "each second", "task": "logins.clean", "cron": "* * * * * *"}).Path("/jobs")
	runs := func() apitest.Reply { return p.Admin.Get(job + "/runs?size=500&sort=scheduledAt") }
	p.until("the job runs", func() bool { return runs().Int("total") > 0 })
	return func() {
		before := runs().Int("total")
		p.until("the job goes on", func() bool { return runs().Int("total") > before+2 })
		var listed struct {
			Items []struct {
				ScheduledAt time.Time
				Status      string
			}
		}
		runs().Decode(&listed)
		statuses := map[string]int{}
		for i, run := range listed.Items {
			require.Equal(p.t, listed.Items[0].ScheduledAt.Add(time.Duration(i)*time.Second), run.ScheduledAt)
			statuses[run.Status]++
		}
		require.Zero(p.t, statuses["failed"])
		p.t.Logf("measured: one run for each of %d seconds: %v", len(listed.Items), statuses)
	}
}

// usesRedis waits until the node writes and reads states through Redis again, for every vehicle and so on every shard.
func (p *promises) usesRedis() {
	for i := range sceneVehicles {
		newest := p.acked[i].Load()
		p.until("states come from Redis", func() bool {
			state := p.Admin.Get("/vehicles/%s/state", vanVIN(i))
			return state.Text("source") == "redis" && state.Int("telemetry.n") > newest
		})
	}
	p.awaitHealth("redis_down", false)
}

func killMaster(p *promises, group *apitest.RedisGroup, victim *apitest.Redis) {
	masters, began := len(group.Masters()), time.Now()
	victim.Kill()
	p.hold()
	p.until("a replica is promoted", func() bool { return len(group.Masters()) == masters })
	p.usesRedis()
	p.t.Logf("measured: back on Redis %s after the kill", time.Since(began).Round(100*time.Millisecond))
	p.hold()
}

func TestDrillMasterIsKilledUnderSentinel(t *testing.T) {
	group := apitest.StartSentinel(t)
	p := startPromises(t, group.Settings)
	ranOnce := everySecond(p)
	killMaster(p, group, group.Masters()[0])
	ranOnce()
	p.finish()
}

func TestDrillMasterIsKilledAndSlotsMoveUnderCluster(t *testing.T) {
	group := apitest.StartCluster(t)
	p := startPromises(t, group.Settings)
	ranOnce := everySecond(p)

	ctx, from, to := t.Context(), group.Masters()[0], group.AddMaster(t)
	group.CLI(t, "reshard", from.Address, "--cluster-slots", "1500",
		"--cluster-from", fmt.Sprint(from.Client.Do(ctx, "CLUSTER", "MYID").Val()), "--cluster-to", fmt.Sprint(to.Client.Do(ctx, "CLUSTER", "MYID").Val()))
	require.Positive(t, to.Client.DBSize(ctx).Val())
	p.usesRedis()
	p.hold()

	// Every request reads the version, so its master is the worst one to lose. The new master has no replica.
	masters := slices.DeleteFunc(group.Masters(), func(r *apitest.Redis) bool { return r == to })
	holder := slices.IndexFunc(masters, func(r *apitest.Redis) bool { return r.Client.Exists(ctx, "sys:version").Val() == 1 })
	killMaster(p, group, masters[max(holder, 0)])
	ranOnce()
	p.finish()
}
