package job_test

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/cache"
	"odograph/job"
	"odograph/model"
	"odograph/service/notify"
	"odograph/service/setting"
	"odograph/service/store"
)

// These tests need tasks that hang, fail and panic, which no server has. Those through REST are in api/admin.
type rig struct {
	*job.Scheduler
	t    *testing.T
	skew atomic.Int64
	stop func()
}

func newRig(t *testing.T, work func(context.Context) (string, error)) *rig {
	t.Parallel()
	r, log, tasks := &rig{t: t}, slog.New(slog.DiscardHandler), &job.Tasks{}
	clock := func() time.Time { return time.Now().Add(time.Duration(r.skew.Load())) }
	var cfg model.Config
	cfg.Data.Dir, cfg.MySQL.MaxConnections = t.TempDir(), 8
	caches, err := cache.Open(t.Context(), cfg.Redis, log)
	require.NoError(t, err)
	t.Cleanup(caches.Close)
	db, err := store.Open(t.Context(), cfg, caches, clock, log)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	tasks.Register(job.Task{Name: "test.work", Description: "Works", DescriptionZh: "工作", Run: work})
	r.Scheduler = job.New(job.Parts{
		DB: db, Cache: caches, Settings: setting.New(db, caches), Notify: notify.New(cfg, clock), Tasks: tasks,
		Node: "one", Clock: clock, Log: log, Ended: func(string, string, time.Duration) {},
	})
	r.start()
	t.Cleanup(func() { r.stop() })
	return r
}

func (r *rig) start() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = r.Run(ctx) })
	r.stop = func() { cancel(); running.Wait() }
}

func (r *rig) everySecond(options job.Options) int64 {
	created, err := r.Create(r.t.Context(), job.Input{Name: "work", Task: "test.work", Cron: "* * * * * *", Options: options})
	require.NoError(r.t, err)
	return created.ID
}

func (r *rig) runs(id int64, status string) model.Page[job.Run] {
	page, err := r.Runs(r.t.Context(), job.RunQuery{ListQuery: model.ListQuery{Page: 1, Size: 20}, ID: id, Status: status})
	require.NoError(r.t, err)
	return page
}

func (r *rig) await(id int64, status string) job.Run {
	require.Eventually(r.t, func() bool { return r.runs(id, status).Total > 0 }, time.Minute, 20*time.Millisecond, status)
	return r.runs(id, status).Items[0]
}

func hang(ctx context.Context) (string, error) {
	<-ctx.Done()
	return "", ctx.Err()
}

func TestSlowJobNeverOverlapsAndStopsWithItsNode(t *testing.T) {
	r := newRig(t, hang)
	id := r.everySecond(job.Options{PauseOnFailure: new(true)})
	r.await(id, job.Skipped)
	require.EqualValues(t, 1, r.runs(id, job.Running).Total)
	_, err := r.RunNow(t.Context(), id)
	require.Equal(t, "job_running", model.ErrorOf(err).Code)

	r.stop()
	require.NotZero(t, r.runs(id, job.Interrupted).Total)
	stored, err := r.Job(t.Context(), id)
	require.NoError(t, err)
	require.True(t, stored.Enabled, "a restart is no failure")
}

func TestTimeoutStopsARunAndPausesItsJob(t *testing.T) {
	r := newRig(t, hang)
	id := r.everySecond(job.Options{TimeoutSeconds: new(1), PauseOnFailure: new(true)})
	require.GreaterOrEqual(t, r.await(id, job.TimedOut).DurationMs, int64(900))
	stored, err := r.Job(t.Context(), id)
	require.NoError(t, err)
	require.False(t, stored.Enabled)
	require.Equal(t, job.TimedOut, stored.LastStatus)
}

func TestPanicFailsOnlyItsRun(t *testing.T) {
	var calls atomic.Int32
	r := newRig(t, func(context.Context) (string, error) {
		if calls.Add(1) == 1 {
			panic(errors.New("out of range"))
		}
		return "fine", nil
	})
	id := r.everySecond(job.Options{})
	require.Equal(t, "panic: out of range", r.await(id, job.Failed).Error)
	require.Equal(t, "fine", r.await(id, job.Succeeded).Result)
}

func TestRunOfADeadNodeIsShownAsLost(t *testing.T) {
	r := newRig(t, func(context.Context) (string, error) { return "", nil })
	id := r.everySecond(job.Options{Enabled: new(false)})
	orphan := job.Run{JobID: id, Node: "two", Status: job.Running, ScheduledAt: time.Now(), StartedAt: time.Now(), AliveAt: time.Now().Unix() - 31}
	require.NoError(t, r.DB.Query(t.Context()).Create(&orphan).Error)
	require.Contains(t, r.await(id, job.Lost).Error, "two")
	_, err := r.RunNow(t.Context(), id)
	require.NoError(t, err)
	r.await(id, job.Succeeded)
}

func TestRunLogIsBoundedAndATrimmedTimeIsNotRunAgain(t *testing.T) {
	r := newRig(t, func(context.Context) (string, error) { return "", nil })
	r.stop()
	id := r.everySecond(job.Options{})
	began := time.Now().UTC().Truncate(time.Second).Add(-2 * job.RunsKept * time.Second)
	past := make([]job.Run, 2*job.RunsKept)
	for i := range past {
		at := began.Add(time.Duration(i) * time.Second)
		past[i] = job.Run{JobID: id, Node: "two", Status: job.Skipped, ScheduledAt: at, StartedAt: at, Claim: &at}
	}
	require.NoError(t, r.DB.Query(t.Context()).CreateInBatches(past, 500).Error)
	r.start()
	r.await(id, job.Succeeded)
	r.stop()
	require.EqualValues(t, job.RunsKept, r.runs(id, "").Total)

	// A second job shows when this node, whose clock is now far behind, has had its turns.
	newest := r.runs(id, "").Items[0].ID
	r.skew.Store(int64(-1500 * time.Second))
	witness, err := r.Create(t.Context(), job.Input{Name: "witness", Task: "test.work", Cron: "* * * * * *"})
	require.NoError(t, err)
	r.start()
	require.Eventually(t, func() bool { return r.runs(witness.ID, "").Total >= 2 }, time.Minute, 20*time.Millisecond)
	require.Equal(t, newest, r.runs(id, "").Items[0].ID)
}
