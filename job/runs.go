package job

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

// RunsKept is the length of a job's run log.
const RunsKept = 1000

// The statuses of a run.
const (
	Running     = "running"
	Succeeded   = "succeeded"
	Failed      = "failed"
	TimedOut    = "timedOut"
	Skipped     = "skipped"     // the run before it had not ended
	Interrupted = "interrupted" // its node was stopped
	Lost        = "lost"        // its node died
)

var (
	errRunning = model.Conflict("job_running", "the job's previous run has not ended", "该任务的上一次执行尚未结束")
	// errNotDue means that another node has the scheduled time, or that the job no longer does.
	errNotDue = errors.New("the scheduled time is not this node's to run")
)

// Run is one run of a job. Its row is also the claim on its scheduled time.
type Run struct {
	ID          int64     `json:"id"`
	JobID       int64     `json:"jobId"`
	ScheduledAt time.Time `json:"scheduledAt"`
	StartedAt   time.Time `json:"startedAt"`
	StartedBy   string    `json:"startedBy,omitempty" doc:"The user who ran it by hand."`
	Node        string    `json:"node"`
	Status      string    `json:"status" enum:"running,succeeded,failed,timedOut,skipped,interrupted,lost" doc:"skipped: the run before had not ended; interrupted: its node was stopped; lost: its node died."`
	DurationMs  int64     `json:"durationMs"`
	Result      string    `json:"result,omitempty"`
	Error       string    `json:"error,omitempty"`

	Claim   *time.Time `json:"-"` // unique for the job; nil for a run by hand
	AliveAt int64      `json:"-"` // epoch seconds by the database's clock
}

// TableName is the table of runs.
func (Run) TableName() string { return "job_runs" }

// RunQuery filters a job's run log.
type RunQuery struct {
	model.ListQuery
	ID     int64  `path:"id" minimum:"1"`
	Status string `query:"status" enum:"running,succeeded,failed,timedOut,skipped,interrupted,lost"`
}

// Runs lists a job's runs.
func (s *Scheduler) Runs(ctx context.Context, q RunQuery) (model.Page[Run], error) {
	if _, err := s.Job(ctx, q.ID); err != nil {
		return model.Page[Run]{}, err
	}
	return store.List[Run](store.Filter(s.DB.Query(ctx).Where("job_id = ?", q.ID), "status = ?", q.Status), q.ListQuery, store.Listing{
		Search: []string{"node", "result", "error"},
		Sorts:  map[string]string{"scheduledAt": "scheduled_at", "startedAt": "started_at", "durationMs": "duration_ms"},
	})
}

// RunNow starts a job on this node, even a paused one, and returns without waiting for it.
func (s *Scheduler) RunNow(ctx context.Context, id int64) (Run, error) {
	c, err := s.claim(ctx, id, Run{ScheduledAt: s.now(), StartedBy: model.CallerOf(ctx).Username}, func(_ Job, busy bool) error {
		if busy {
			return errRunning
		}
		return nil
	})
	if err != nil {
		return Run{}, err
	}
	audit.Record(ctx, "job "+c.job.Name, nil, nil)
	s.asked <- c // it has room for every job, and a job has one run at a time
	return c.run, nil
}

// claimed is a run that this node may carry out.
type claimed struct {
	job Job
	run Run
}

// claimScheduled checks the stored job, so a node that has not yet heard of an edit runs nothing stale.
func (s *Scheduler) claimScheduled(ctx context.Context, known Job, at time.Time) (claimed, error) {
	at = at.UTC()
	return s.claim(ctx, known.ID, Run{ScheduledAt: at, Claim: &at}, func(job Job, _ bool) error {
		if !job.Enabled || !job.sameSchedule(known) || job.TrimmedThrough != nil && !at.After(*job.TrimmedThrough) {
			return errNotDue
		}
		return nil
	})
}

func (j Job) sameSchedule(other Job) bool {
	return j.Cron == other.Cron && j.TimeZone == other.TimeZone
}

// claim stores a run while it holds the job's row, so that nodes take their turns with or without Redis.
func (s *Scheduler) claim(ctx context.Context, id int64, run Run, admit func(job Job, busy bool) error) (claimed, error) {
	var job Job
	run.JobID, run.Node, run.StartedAt, run.Status = id, s.Node, s.now(), Running
	err := s.DB.Tx(ctx, func(tx *store.Tx) error {
		if err := tx.Locked().Take(&job, id).Error; err != nil {
			return store.Found(err, errNoJob)
		}
		var others int64
		err := tx.Raw("SELECT COUNT(*), "+s.DB.EpochNow()+" FROM job_runs WHERE status = ? AND job_id = ?", Running, id).Row().Scan(&others, &run.AliveAt)
		if err != nil {
			return err
		}
		if err := admit(job, others > 0); err != nil {
			return err
		}
		if others > 0 {
			run.Status = Skipped
		}
		if err := tx.Create(&run).Error; store.IsDuplicate(err) {
			return errNotDue
		} else if err != nil {
			return err
		}
		return trim(tx, job)
	})
	return claimed{job, run}, err
}

// trim drops the runs past RunsKept, and notes the latest claim among them in the job.
func trim(tx *store.Tx, job Job) error {
	var ids []int64
	if err := tx.Model(&Run{}).Where("job_id = ?", job.ID).Order("id DESC").Offset(RunsKept).Limit(1).Pluck("id", &ids).Error; err != nil || len(ids) == 0 {
		return err
	}
	old := tx.Where("job_id = ? AND id <= ? AND status <> ?", job.ID, ids[0], Running).Session(&gorm.Session{})
	var latest Run
	if err := old.Select("claim").Order("claim DESC").Limit(1).Find(&latest).Error; err != nil {
		return err
	}
	if latest.Claim != nil && (job.TrimmedThrough == nil || latest.Claim.After(*job.TrimmedThrough)) {
		if err := tx.Model(&job).UpdateColumn("trimmed_through", latest.Claim).Error; err != nil {
			return err
		}
	}
	return old.Delete(&Run{}).Error
}

func (s *Scheduler) now() time.Time { return s.Clock().UTC().Truncate(time.Millisecond) }
