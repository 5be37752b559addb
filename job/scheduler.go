package job

import (
	"context"
	"errors"
	"sync"
	"time"

	"odograph/service/store"
)

const (
	databaseTimeout = 10 * time.Second
	beatEvery       = 5 * time.Second
	lostAfter       = 30 * time.Second // without a beat; by then the dead node's lock has expired too
)

// planned is an enabled job and the next time at which this node will try to claim it.
type planned struct {
	job      Job
	schedule Schedule
	next     time.Time
}

// Run starts jobs when they are due, until ctx ends, and then waits for its runs to stop.
func (s *Scheduler) Run(ctx context.Context) error {
	ctx = store.Quietly(ctx)
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { s.watchForLost(ctx) })
	var plan map[int64]*planned
	var now time.Time
	for version := int64(-1); ; {
		// Edits raise the version of admin data, which reaches every node within a second.
		if seen := s.Cache.Version(); seen != version {
			if fresh, err := s.replan(ctx, plan); err == nil {
				plan, version = fresh, seen
			}
		}
		before := now
		now = s.Clock().Round(0)
		for _, p := range plan {
			if now.Before(before) { // the clock was set back; a time that has had its run is not claimed again
				p.next = p.schedule.Next(now)
			}
			// While the database is down a due job waits, and then runs once.
			if job, due := p.job, p.next; !due.IsZero() && !now.Before(due) && !s.DB.Down() {
				p.next = p.schedule.Next(now)
				work.Go(func() { s.runScheduled(ctx, job, due) })
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case c := <-s.asked:
			work.Go(func() { s.execute(ctx, c) })
		case <-time.After(now.Truncate(time.Second).Add(time.Second).Sub(now)):
		}
	}
}

// replan reads the enabled jobs. One whose schedule is unchanged keeps its place in it.
func (s *Scheduler) replan(ctx context.Context, old map[int64]*planned) (map[int64]*planned, error) {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	var jobs []Job
	if err := s.DB.Query(ctx).Select("id", "name", "task", "cron", "time_zone", "updated_at").Find(&jobs, "enabled = ?", true).Error; err != nil {
		return nil, err
	}
	plan := map[int64]*planned{}
	for _, job := range jobs {
		if kept := old[job.ID]; kept != nil && kept.job.sameSchedule(job) {
			plan[job.ID] = kept
			continue
		}
		schedule, err := ParseSchedule(job.Cron, job.TimeZone)
		if err != nil {
			s.Log.Warn("a job's stored schedule cannot be read", "job", job.Name, "error", err)
			continue
		}
		// A time that fell between an edit and this reading is still due.
		from := s.Clock()
		if old != nil && job.UpdatedAt.Before(from) && from.Sub(job.UpdatedAt) < databaseTimeout {
			from = job.UpdatedAt
		}
		plan[job.ID] = &planned{job: job, schedule: schedule, next: schedule.Next(from)}
	}
	return plan, nil
}

func (s *Scheduler) runScheduled(ctx context.Context, job Job, due time.Time) {
	claiming, cancel := context.WithTimeout(context.WithoutCancel(ctx), databaseTimeout)
	c, err := s.claimScheduled(claiming, job, due)
	cancel()
	switch {
	case errors.Is(err, errNotDue), errors.Is(err, errNoJob):
	case err != nil:
		s.Log.Warn("a job's run could not be claimed", "job", job.Name, "scheduled", due, "error", err)
	case c.run.Status == Skipped:
		s.Ended(c.job.Task, Skipped, 0)
	default:
		s.execute(ctx, c)
	}
}

// watchForLost ends the runs whose node has stopped vouching for them.
func (s *Scheduler) watchForLost(ctx context.Context) {
	var outage time.Time
	store.Every(ctx, beatEvery, func() {
		if time.Since(outage) < 2*beatEvery {
			return // no node could beat while the database was down
		}
		var runs []Run
		err := s.DB.Query(ctx).Find(&runs, "status = ? AND alive_at < "+s.DB.EpochNow()+" - ?", Running, int(lostAfter.Seconds())).Error
		if err != nil {
			outage = time.Now()
		}
		for _, run := range runs {
			run.Status, run.Error = Lost, "the node "+run.Node+" died or lost the database during the run"
			s.end(ctx, run)
		}
	})
}
