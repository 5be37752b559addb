package job

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/mail"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"odograph/model"
	"odograph/service/audit"
	"odograph/service/notify"
	"odograph/service/store"
)

const (
	maxJobs        = 200
	defaultTimeout = time.Hour
)

var (
	errNameTaken   = model.Conflict("job_name_taken", "a job has this name already", "任务名称已存在").At("name")
	errBlankName   = model.Invalid("blank_name", "the name cannot be blank", "名称不能为空").At("name")
	errUnknownTask = model.Invalid("unknown_task", "there is no task %q; GET /tasks lists them", "不存在任务 %q").At("task")
	errTooManyJobs = model.Conflict("too_many_jobs", "there can be %d jobs at most", "定时任务最多 %d 个").With(maxJobs)
	errNoMail      = model.Invalid("mail_off", "mail is off, so no notice would arrive; set mail.host first", "邮件功能未开启，通知无法送达，请先设置 mail.host")
)

// Options are the fields of a job that have defaults.
type Options struct {
	TimeZone       *string           `json:"timeZone,omitempty" maxLength:"64" doc:"By default the system's."`
	TimeoutSeconds *int              `json:"timeoutSeconds,omitempty" minimum:"1" maximum:"86400" doc:"By default 3600."`
	Enabled        *bool             `json:"enabled,omitempty" doc:"By default true. False pauses the job."`
	PauseOnFailure *bool             `json:"pauseOnFailure,omitempty"`
	NotifyEmails   []string          `json:"notifyEmails,omitempty" maxItems:"10" doc:"Who is told of a failure."`
	NotifyURL      *model.WebhookURL `json:"notifyUrl,omitempty" maxLength:"2048" doc:"A webhook that is told of a failure."`
	NotifySecret   *string           `json:"notifySecret,omitempty" maxLength:"255" doc:"Signs that webhook. If there is none, one is generated and shown once."`
}

// Input describes a new job.
type Input struct {
	Name string `json:"name" maxLength:"64"`
	Task string `json:"task" maxLength:"64"`
	Cron string `json:"cron" maxLength:"255" doc:"Five fields, or six with seconds first."`
	Options
}

// Patch changes a job.
type Patch struct {
	Name *string `json:"name,omitempty" maxLength:"64"`
	Task *string `json:"task,omitempty" maxLength:"64"`
	Cron *string `json:"cron,omitempty" maxLength:"255"`
	Options
}

// audited lets the operation log say that a hidden part of the webhook changed.
func audited(job Job) any {
	return struct {
		Job
		URLSecret string `json:"notifyUrlSecret"`
		Secret    string `json:"notifySecret"`
	}{Job: job, URLSecret: string(job.NotifyURL), Secret: job.NotifySecret}
}

func (s *Scheduler) newJob(ctx context.Context) (Job, error) {
	settings, err := s.Settings.Settings(ctx)
	return Job{TimeZone: settings.TimeZone, TimeoutSeconds: int(defaultTimeout.Seconds()), Enabled: true, NotifyEmails: []string{}}, err
}

// Create adds a job.
func (s *Scheduler) Create(ctx context.Context, in Input) (Job, error) {
	job, err := s.newJob(ctx)
	if err != nil {
		return job, err
	}
	model.Apply(&job, in)
	if err := s.check(&job, Job{}); err != nil {
		return job, err
	}
	err = s.DB.Change(ctx, func(tx *store.Tx) error {
		var count int64
		if err := tx.Model(&Job{}).Count(&count).Error; err != nil {
			return err
		}
		if count >= maxJobs {
			return errTooManyJobs
		}
		return store.Unique(tx.Create(&job).Error, errNameTaken)
	})
	audit.Record(ctx, "job "+job.Name, nil, audited(job))
	return s.withNextRun(job), err
}

// Update changes a job. A run that is under way goes on.
func (s *Scheduler) Update(ctx context.Context, id int64, patch Patch) (job Job, err error) {
	err = s.DB.Change(ctx, func(tx *store.Tx) error {
		if err := tx.Locked().Take(&job, id).Error; err != nil {
			return store.Found(err, errNoJob)
		}
		before := job
		model.Apply(&job, patch)
		if err := s.check(&job, before); err != nil {
			return err
		}
		if mark := job.TrimmedThrough; mark != nil && mark.After(s.Clock()) {
			job.TrimmedThrough = nil // a clock that was far ahead left it
		}
		audit.Record(ctx, "job "+job.Name, audited(before), audited(job))
		return store.Unique(tx.Rewrite(&job), errNameTaken)
	})
	return s.withNextRun(job), err
}

// Delete removes a job with its run log.
func (s *Scheduler) Delete(ctx context.Context, id int64) error {
	return s.DB.Change(ctx, func(tx *store.Tx) error {
		var job Job
		if err := tx.Locked().Take(&job, id).Error; err != nil {
			return store.Found(err, errNoJob)
		}
		audit.Record(ctx, "job "+job.Name, audited(job), nil)
		return tx.Delete(&job).Error
	})
}

// check passes over what has not changed, so that a job can still be paused after its task or the mail server has gone.
func (s *Scheduler) check(job *Job, before Job) error {
	if job.Name, job.Cron = strings.TrimSpace(job.Name), strings.Join(strings.Fields(job.Cron), " "); job.Name == "" {
		return errBlankName
	}
	if _, known := s.Tasks.search(job.Task); !known && (job.Task != before.Task || job.Task == "") {
		return errUnknownTask.With(job.Task)
	}
	if job.NotifyURL = job.NotifyURL.Replacing(before.NotifyURL); job.NotifyURL != "" && job.NotifyURL != before.NotifyURL {
		if refusal := s.Notify.CheckWebhookURL(job.NotifyURL); refusal != nil {
			return refusal.At("notifyUrl")
		}
	}
	if job.NotifyURL != "" && job.NotifySecret == "" {
		job.NewSecret = rand.Text()
		job.NotifySecret = job.NewSecret
	}
	for _, address := range job.NotifyEmails {
		if _, err := mail.ParseAddress(address); err != nil || len(address) > 254 {
			return notify.ErrMailAddress.With(model.Clip(address, 64)).At("notifyEmails")
		}
	}
	if len(job.NotifyEmails) > len(before.NotifyEmails) && !s.Notify.MailEnabled() {
		return errNoMail.At("notifyEmails")
	}
	_, err := ParseSchedule(job.Cron, job.TimeZone)
	return err
}

// Seed makes the built-in job of each task that has a schedule and has never had one, so one that was deleted stays away.
func (s *Scheduler) Seed(ctx context.Context) error {
	blank, err := s.newJob(ctx)
	if err != nil {
		return err
	}
	if tasks, err := s.unseeded(s.DB.Query(ctx)); err != nil || len(tasks) == 0 {
		return err
	}
	return s.DB.Change(ctx, func(tx *store.Tx) error {
		tasks, err := s.unseeded(tx.DB) // again, since nodes start together
		if err != nil {
			return err
		}
		for _, task := range tasks {
			job := blank
			job.Name, job.Task, job.Cron, job.TimeoutSeconds = task.Name, task.Name, task.Cron, int(cmp.Or(task.Timeout, defaultTimeout).Seconds())
			if err := cmp.Or(
				s.check(&job, Job{}),
				tx.Exec("INSERT INTO constants (name, value) VALUES (?, 'seeded')", seedPrefix+task.Name).Error,
				tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&job).Error,
			); err != nil {
				return err
			}
		}
		return nil
	})
}

const seedPrefix = "job."

func (s *Scheduler) unseeded(query *gorm.DB) ([]Task, error) {
	var seeded []string
	err := query.Table("constants").Where("name LIKE ?", seedPrefix+"%").Pluck("name", &seeded).Error
	return slices.DeleteFunc(slices.Clone(s.Tasks.All()), func(task Task) bool {
		return task.Cron == "" || slices.Contains(seeded, seedPrefix+task.Name)
	}), err
}
