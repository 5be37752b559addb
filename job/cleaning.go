package job

import (
	"context"
	"fmt"
	"time"

	"odograph/model"
	"odograph/service/admin/files"
	"odograph/service/setting"
	"odograph/service/store"
)

// endedLoginsKeptFor is how long a browser that comes back is still told why its login ended.
const endedLoginsKeptFor = 7 * 24 * time.Hour

// Cleaner is the built-in tasks that look after the database: most delete what is past keeping.
type Cleaner struct {
	DB       *store.DB
	Settings *setting.Service
	Files    *files.Service
	Clock    model.Clock
}

// Register adds them.
func (c Cleaner) Register(tasks *Tasks) {
	tasks.Register(Task{
		Name: "logs.clean", Cron: "10 * * * *", Run: c.logs,
		Description: "Deletes operation, sign-in and error logs that are older than the system settings keep", DescriptionZh: "删除超过保留期限的操作、登录和异常日志",
	})
	tasks.Register(Task{
		Name: "logins.clean", Cron: "20 * * * *", Run: c.pruner("logins", "expires_at", endedLoginsKeptFor),
		Description: "Deletes logins that expired over a week ago", DescriptionZh: "删除过期超过一周的登录会话",
	})
	tasks.Register(Task{
		Name: "idempotency.clean", Cron: "30 * * * *", Run: c.pruner("idempotency", "created_at", store.IdempotencyKeptFor),
		Description: "Deletes the replies that were kept for an Idempotency-Key over a day ago", DescriptionZh: "删除超过一天的幂等请求记录",
	})
	tasks.Register(Task{
		Name: "files.clean", Cron: "40 * * * *", Run: c.files,
		Description: "Deletes abandoned uploads, and files that are older than the system settings keep", DescriptionZh: "删除未完成的上传和超过保留期限的文件",
	})
	tasks.Register(Task{
		Name: "lists.analyze", Cron: "55 * * * *", Run: c.analyze,
		Description: "On SQLite, samples the long lists, so that their pages use the best index", DescriptionZh: "在 SQLite 上为长列表采样统计，使分页查询选用最合适的索引",
	})
}

func (c Cleaner) analyze(ctx context.Context) (string, error) {
	tables, err := c.DB.Analyze(ctx, "operation_logs", "login_logs", "error_logs", "alarms", "commands", "connection_events")
	return fmt.Sprintf("sampled %d tables", tables), err
}

func (c Cleaner) pruner(table, column string, keptFor time.Duration) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		deleted, err := c.DB.Prune(ctx, table, column, c.Clock().UTC().Add(-keptFor))
		return fmt.Sprintf("deleted %d rows", deleted), err
	}
}

// daysAgo takes 0 days for a time before every row.
func (c Cleaner) daysAgo(days int) time.Time {
	if days == 0 {
		return time.Unix(0, 0).UTC()
	}
	return c.Clock().UTC().AddDate(0, 0, -days)
}

func (c Cleaner) logs(ctx context.Context) (string, error) {
	settings, err := c.Settings.Settings(ctx)
	prune := func(table string, days int) (deleted int64) {
		if err == nil {
			deleted, err = c.DB.Prune(ctx, table, "created_at", c.daysAgo(days))
		}
		return deleted
	}
	result := fmt.Sprintf("deleted %d operations, %d sign-ins and %d errors",
		prune("operation_logs", settings.OperationLogDays), prune("login_logs", settings.LoginLogDays), prune("error_logs", settings.ErrorLogDays))
	return result, err
}

func (c Cleaner) files(ctx context.Context) (string, error) {
	settings, err := c.Settings.Settings(ctx)
	if err != nil {
		return "", err
	}
	uploads, err := c.Files.DropAbandoned(ctx)
	if err != nil {
		return "", err
	}
	old, err := c.Files.DeleteBefore(ctx, c.daysAgo(settings.FileDays))
	return fmt.Sprintf("deleted %d abandoned uploads and %d files", uploads, old), err
}
