package job

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"gorm.io/gorm"

	"odograph/cache"
	"odograph/model"
	"odograph/service/store"
)

const maxRunText = 8000 // bytes of a result or an error

// execute carries out a claimed run and logs its end.
func (s *Scheduler) execute(ctx context.Context, c claimed) {
	beating, stopBeating := context.WithCancel(ctx)
	var heart sync.WaitGroup
	defer heart.Wait()
	defer stopBeating()
	heart.Go(func() { s.beat(beating, c.run.ID) })

	timeout := time.Duration(c.job.TimeoutSeconds) * time.Second
	limited, cancel := context.WithTimeout(model.AsSystem(ctx), timeout)
	defer cancel()
	run, began := c.run, time.Now()
	err := s.Cache.WithLock(limited, cache.LockKey("task", c.job.Task+":"+strconv.FormatInt(c.job.ID, 10)), func(ctx context.Context) (err error) {
		run.Result, err = s.call(ctx, c.job.Task)
		return err
	})
	run.DurationMs, run.Result = time.Since(began).Milliseconds(), model.Clip(run.Result, maxRunText)
	switch {
	case err == nil:
		run.Status = Succeeded
	case errors.Is(err, cache.ErrLocked):
		run.Status = Skipped
	case ctx.Err() != nil:
		run.Status = Interrupted
	case limited.Err() != nil:
		run.Status, run.Error = TimedOut, "it was stopped after its timeout of "+timeout.String()
	default:
		run.Status, run.Error = Failed, model.Clip(err.Error(), maxRunText)
	}
	s.end(ctx, run)
}

func (s *Scheduler) call(ctx context.Context, name string) (result string, err error) {
	at, known := s.Tasks.search(name)
	if !known {
		return "", errUnknownTask.With(name)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
			s.Log.Error("a task panicked", "task", name, "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	return s.Tasks.all[at].Run(ctx)
}

// beat vouches for a run until ctx ends. The next beat makes up for one that fails.
func (s *Scheduler) beat(ctx context.Context, id int64) {
	for store.Pause(ctx, beatEvery) {
		s.amend(ctx, id, "alive_at", gorm.Expr(s.DB.EpochNow()))
	}
}

// amend sets one column of a run, if the database can be reached.
func (s *Scheduler) amend(ctx context.Context, id int64, column string, value any) {
	_ = s.DB.Write(ctx, func(query *gorm.DB) error { return query.Model(&Run{ID: id}).UpdateColumn(column, value).Error })
}

// end stores how a run ended, waiting for the database if need be, and does what its job asks for after a failure.
func (s *Scheduler) end(ctx context.Context, run Run) {
	for {
		job, tell, err := s.storeEnd(ctx, run)
		if errors.Is(err, gorm.ErrRecordNotFound) {
			return // the job was deleted, or another node found the loss first
		}
		if err == nil {
			s.Ended(job.Task, run.Status, time.Duration(run.DurationMs)*time.Millisecond)
			if run.failed() {
				s.Log.Warn("a job failed", "job", job.Name, "status", run.Status, "error", run.Error, "paused", !job.Enabled)
			}
			if tell {
				s.tell(ctx, job, run)
			}
			return
		}
		if !store.Pause(ctx, time.Second) {
			s.Log.Warn("the end of a job's run could not be logged", "run", run.ID, "status", run.Status, "error", err)
			return
		}
	}
}

func (r Run) failed() bool { return r.Status == Failed || r.Status == TimedOut || r.Status == Lost }

// storeEnd returns the job as it is afterwards, and whether a notice is due.
func (s *Scheduler) storeEnd(ctx context.Context, run Run) (job Job, tell bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), databaseTimeout)
	defer cancel()
	// A pause needs no new version: a node that still plans the job is refused its claim.
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		if err := tx.Locked().Take(&job, run.JobID).Error; err != nil {
			return err
		}
		if run.Status == Lost {
			if err := tx.Take(&Run{}, "id = ? AND status = ? AND alive_at = ?", run.ID, Running, run.AliveAt).Error; err != nil {
				return err
			}
		}
		if err := tx.Select("Status", "DurationMs", "Result", "Error").Updates(&run).Error; err != nil || run.Status == Skipped {
			return err
		}
		pause := run.failed() && job.PauseOnFailure && job.Enabled
		tell = pause || run.failed() && (job.NotifiedAt == nil || s.now().Sub(*job.NotifiedAt) >= noticeGap)
		job.LastStatus, job.LastRunAt, job.Enabled = run.Status, &run.StartedAt, job.Enabled && !pause
		if tell = tell && (job.NotifyURL != "" || len(job.NotifyEmails) > 0); tell {
			job.NotifiedAt = new(s.now())
		}
		return tx.Model(&job).Select("LastStatus", "LastRunAt", "Enabled", "NotifiedAt").UpdateColumns(&job).Error
	})
	return job, tell, err
}
