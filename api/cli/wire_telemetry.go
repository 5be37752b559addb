package cli

import (
	"context"
	"fmt"

	"odograph/api/fleet"
	"odograph/job"
	"odograph/service/fleet/event"
	"odograph/service/fleet/history"
	"odograph/service/fleet/lastknown"
	"odograph/service/fleet/live"
	"odograph/service/fleet/onlinerate"
	"odograph/service/fleet/state"
)

// telemetry is the parts that read the journal.
type telemetry struct {
	live         *live.View
	historyStore history.Store
}

func (n *Node) wireLive(ctx context.Context) error {
	n.live = live.New(n.db, n.journal, n.clock, n.cfg.Telemetry.OnlineTimeout)
	if err := n.live.Load(ctx); err != nil {
		return err
	}
	rate := onlinerate.New(n.db, n.live, n.clock, n.cfg.Telemetry.OnlineTimeout)
	if err := rate.Load(ctx); err != nil {
		return fmt.Errorf("loading the online rate: %w", err)
	}
	n.run("live view", func(ctx context.Context) error { return n.live.Run(ctx, n.log) })
	n.run("online rate", func(ctx context.Context) error { return rate.Run(ctx, n.log) })
	fleet.RegisterLive(n.api, n.live, rate)
	return nil
}

func (n *Node) wireTelemetry(ctx context.Context) (err error) {
	lastKnown := lastknown.NewTable(n.db)
	n.run("state consumer", state.NewConsumer(n.journal, lastKnown, n.cache, n.live, n.clock, n.log).Run)
	fleet.RegisterStates(n.api, state.NewReader(n.journal, lastKnown, n.cache, n.live, n.vehicles))

	if n.historyStore, err = n.openHistory(ctx); err != nil {
		return err
	}
	reports := history.New(n.historyStore, n.vehicles, n.cfg.History.Retention, n.clock)
	if err := reports.Prepare(ctx); err != nil {
		// Another node may be at it, and the last partition takes any row meanwhile.
		n.log.Warn("history's partitions were not added; the task history.retain tries again", "error", err)
	}
	n.run("history consumer", func(ctx context.Context) error { return history.Consume(ctx, n.journal, n.historyStore) })
	fleet.RegisterHistory(n.api, reports)

	events := event.New(n.db, n.journal, n.vehicles, n.clock)
	n.run("event consumer", events.Run)
	fleet.RegisterEvents(n.api, events)

	n.tasks.Register(job.RetainHistory(reports))
	n.tasks.Register(job.PruneTelemetry(events, lastKnown))
	return nil
}
