package cli

import (
	"context"
	"fmt"

	"odograph/api/fleet"
	"odograph/service/fleet/event"
	"odograph/service/fleet/history"
	"odograph/service/fleet/lastknown"
	"odograph/service/fleet/live"
	"odograph/service/fleet/onlinerate"
)

// telemetry is the parts that read the journal.
type telemetry struct {
	live         *live.View
	historyStore history.Store
	history      *history.Service
	lastKnown    *lastknown.Table
	events       *event.Service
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

func (n *Node) wireTelemetry(context.Context) error { return nil }
