package cli

import (
	"context"

	"odograph/api/fleet"
	"odograph/api/metrics"
	"odograph/service/fleet/alarm"
	"odograph/service/fleet/sink"
)

func (n *Node) wireSinks(ctx context.Context, alarms *alarm.Service) error {
	parts := sink.Parts{DB: n.db, Journal: n.journal, Alarms: alarms, Kafka: n.cfg.Kafka, Now: n.clock, Log: n.log}
	sinks, err := sink.New(ctx, parts)
	if err != nil {
		return err
	}
	n.run("sinks", sinks.Run)
	n.check(sinks.CheckLag)
	n.check(sinks.CheckGaps)
	n.metrics.MustRegister(metrics.Sinks(sinks))
	fleet.RegisterSinks(n.api, sinks)
	return nil
}
