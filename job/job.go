package job

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"odograph/cache"
	"odograph/model"
	"odograph/service/notify"
	"odograph/service/setting"
	"odograph/service/store"
)

const previewLength = 5

var errNoJob = model.NotFound("job_not_found", "there is no such job", "定时任务不存在")

// Job is a task on a schedule.
type Job struct {
	ID             int64            `json:"id"`
	Name           string           `json:"name"`
	Task           string           `json:"task"`
	Cron           string           `json:"cron"`
	TimeZone       string           `json:"timeZone"`
	TimeoutSeconds int              `json:"timeoutSeconds"`
	Enabled        bool             `json:"enabled"`
	PauseOnFailure bool             `json:"pauseOnFailure"`
	NotifyEmails   []string         `json:"notifyEmails" gorm:"serializer:json"`
	NotifyURL      model.WebhookURL `json:"notifyUrl" export:"-" doc:"Only its host is shown."`
	NotifySecret   string           `json:"-"`
	NewSecret      string           `json:"notifySecret,omitempty" gorm:"-" doc:"Only in the reply that generated it."`
	LastStatus     string           `json:"lastStatus,omitempty" doc:"Of the last run that ended."`
	LastRunAt      *time.Time       `json:"lastRunAt,omitempty"`
	NextRunAt      *time.Time       `json:"nextRunAt,omitempty" gorm:"-"`
	CreatedAt      time.Time        `json:"createdAt"`
	UpdatedAt      time.Time        `json:"updatedAt"`

	NotifiedAt     *time.Time `json:"-"`
	TrimmedThrough *time.Time `json:"-"` // the latest claim that has left the run log; none up to it is granted again
}

// Parts is what a Scheduler works with.
type Parts struct {
	DB       *store.DB
	Cache    *cache.Client
	Settings *setting.Service
	Notify   *notify.Sender
	Tasks    *Tasks
	Node     string
	Clock    model.Clock
	Log      *slog.Logger
	Ended    func(task, status string, took time.Duration) // hears of each run that this node ends
}

// Scheduler keeps the jobs, and runs this node's share of them.
type Scheduler struct {
	Parts
	asked chan claimed // runs that a person has started
}

// New makes a node's scheduler.
func New(parts Parts) *Scheduler { return &Scheduler{Parts: parts, asked: make(chan claimed, maxJobs)} }

// Query filters the list of jobs.
type Query struct {
	model.ListQuery
	Task    string `query:"task" maxLength:"64"`
	Enabled string `query:"enabled" enum:"true,false"`
}

// Jobs lists jobs.
func (s *Scheduler) Jobs(ctx context.Context, q Query) (model.Page[Job], error) {
	query := store.FilterFlag(store.Filter(s.DB.Query(ctx), "task = ?", q.Task), "enabled", q.Enabled)
	page, err := store.List[Job](query, q.ListQuery, store.Listing{
		Search: []string{"name", "task"}, Default: "name",
		Sorts: map[string]string{"name": "name", "task": "task", "lastRunAt": "last_run_at", "createdAt": "id"},
	})
	return model.MapPage(page, s.withNextRun), err
}

// Job reads one job.
func (s *Scheduler) Job(ctx context.Context, id int64) (job Job, err error) {
	err = store.Found(s.DB.Query(ctx).Take(&job, id).Error, errNoJob)
	return s.withNextRun(job), err
}

func (s *Scheduler) withNextRun(job Job) Job {
	if schedule, err := ParseSchedule(job.Cron, job.TimeZone); err == nil && job.Enabled {
		job.NextRunAt = new(schedule.Next(s.Clock()).UTC())
	}
	return job
}

// PreviewQuery is a schedule to try.
type PreviewQuery struct {
	Cron     string    `query:"cron" required:"true" maxLength:"255"`
	TimeZone string    `query:"timeZone" maxLength:"64" doc:"By default the system's."`
	After    time.Time `query:"after" doc:"By default now."`
}

// Preview is a schedule's next times, with its zone's offsets.
type Preview struct {
	Times []time.Time `json:"times"`
}

// Preview returns a schedule's next five times.
func (s *Scheduler) Preview(ctx context.Context, q PreviewQuery) (Preview, error) {
	settings, err := s.Settings.Settings(ctx)
	if err != nil {
		return Preview{}, err
	}
	schedule, err := ParseSchedule(q.Cron, cmp.Or(q.TimeZone, settings.TimeZone))
	if err != nil {
		return Preview{}, err
	}
	preview := Preview{Times: []time.Time{}}
	for at := cmp.Or(q.After, s.Clock()); len(preview.Times) < previewLength; {
		if at = schedule.Next(at); at.IsZero() || at.Year() > 9999 {
			break
		}
		preview.Times = append(preview.Times, at)
	}
	return preview, nil
}
