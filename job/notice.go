package job

import (
	"context"
	"errors"
	"fmt"
	"time"

	"odograph/service/notify"
	"odograph/service/store"
)

const (
	// noticeGap keeps a job that fails each second from flooding anyone. A pause is told regardless.
	noticeGap      = 10 * time.Minute
	noticeAttempts = 3
	noticePause    = 2 * time.Second
)

// notice is the body of a job's webhook.
type notice struct {
	Event  string `json:"event"`
	Job    string `json:"job"`
	Task   string `json:"task"`
	Paused bool   `json:"paused"`
	Run    Run    `json:"run"`
}

// tell sends the notices of a failed run, and adds to its error if they do not get through.
func (s *Scheduler) tell(ctx context.Context, job Job, run Run) {
	var mailed, posted error
	if len(job.NotifyEmails) > 0 {
		mailed = insist(ctx, notify.ErrMailFailed, func() error { return s.Notify.SendMail(ctx, failureMail(job, run)) })
	}
	if job.NotifyURL != "" {
		body := notice{Event: "job.failed", Job: job.Name, Task: job.Task, Paused: !job.Enabled, Run: run}
		posted = insist(ctx, notify.ErrWebhookFailed, func() error { return s.Notify.SendWebhook(ctx, job.NotifyURL, job.NotifySecret, body) })
	}
	if err := errors.Join(mailed, posted); err != nil {
		s.Log.Warn("the notice of a failed job was not delivered", "job", job.Name, "error", err)
		s.amend(ctx, run.ID, "error", run.Error+"\nIts notice was not delivered: "+err.Error())
	}
}

// insist tries again after an error that may pass.
func insist(ctx context.Context, passing error, send func() error) error {
	for attempt := 1; ; attempt++ {
		if err := send(); !errors.Is(err, passing) || attempt == noticeAttempts || !store.Pause(ctx, noticePause) {
			return err
		}
	}
}

func failureMail(job Job, run Run) notify.Mail {
	text := fmt.Sprintf("Job / 任务: %s (%s)\nScheduled / 计划时间: %s\nNode / 节点: %s\nError / 错误: %s\n",
		job.Name, job.Task, run.ScheduledAt.Format(time.RFC3339), run.Node, run.Error)
	if !job.Enabled {
		text += "\nThe job is paused. / 任务已暂停。\n"
	}
	return notify.Mail{To: job.NotifyEmails, Subject: "Job failed / 定时任务失败: " + job.Name, Text: text}
}
