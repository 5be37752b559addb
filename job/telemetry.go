package job

import (
	"context"
	"errors"
	"fmt"
	"time"

	"odograph/service/fleet/alarm"
	"odograph/service/fleet/event"
	"odograph/service/fleet/history"
	"odograph/service/fleet/lastknown"
	"odograph/service/setting"
)

// RetainHistory is the task that adds history's partitions ahead and removes what is past its retention.
func RetainHistory(reports *history.Service) Task {
	return Task{
		Name: "history.retain", Cron: "20 * * * *",
		Description:   "Makes room for the coming days of history, and removes reports older than history.retention",
		DescriptionZh: "为未来几天的历史数据预建分区，并删除超过 history.retention 的报文",
		Run: func(ctx context.Context) (string, error) {
			// Removing comes first, and regardless of the other: on a full disk it is what makes room.
			cutoff, err := reports.Expire(ctx)
			if err = errors.Join(err, reports.Prepare(ctx)); err != nil {
				return "", err
			}
			if cutoff.IsZero() {
				return "all history is kept", nil
			}
			return "removed the reports before " + cutoff.Format(time.RFC3339), nil
		},
	}
}

// PruneTelemetry is the task that deletes old events, and the last known rows of deleted vehicles.
func PruneTelemetry(events *event.Service, lastKnown *lastknown.Table) Task {
	return Task{
		Name: "telemetry.prune", Cron: "40 3 * * *",
		Description:   "Deletes connection events and set-aside reports after 30 days, and the states of deleted vehicles",
		DescriptionZh: "删除 30 天前的连接事件和搁置报文，以及已删除车辆的状态",
		Run: func(ctx context.Context) (string, error) {
			old, eventsErr := events.Prune(ctx)
			states, statesErr := lastKnown.DropDeleted(ctx)
			return fmt.Sprintf("deleted %d events and %d states", old, states), errors.Join(eventsErr, statesErr)
		},
	}
}

// CleanAlarms is the task that deletes the alarms which are past keeping.
func CleanAlarms(alarms *alarm.Service, settings *setting.Service) Task {
	return Task{
		Name: "alarms.clean", Cron: "50 * * * *",
		Description: "Deletes alarms that were cleared longer ago than the system settings keep", DescriptionZh: "删除解除后超过保留期限的告警",
		Run: func(ctx context.Context) (string, error) {
			kept, err := settings.Settings(ctx)
			if err != nil {
				return "", err
			}
			if kept.AlarmDays == 0 {
				return "all alarms are kept", nil
			}
			deleted, err := alarms.Prune(ctx, kept.AlarmDays)
			return fmt.Sprintf("deleted %d alarms", deleted), err
		},
	}
}
