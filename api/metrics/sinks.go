package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"odograph/service/fleet/journal"
	"odograph/service/fleet/sink"
)

// Sinks reads Kafka and the raw archive. One that is off shows zeros, but for its gaps.
func Sinks(sinks *sink.Service) prometheus.Collector {
	return collector(func(s scrape) {
		status := sinks.Status()
		all := map[string]sink.Consumer{journal.Kafka: {}, journal.Archive: {}}
		for _, c := range status.Sinks {
			all[c.Name] = c
		}
		for name, c := range all {
			s.flag("sink_failing", "Whether a sink cannot deliver.", c.Failure != "", "sink", name)
			s.gauge("sink_lag_seconds", "How long the oldest batch has waited for a sink.", c.LagSeconds, "sink", name)
			s.gauge("sink_open_gaps", "Times that a sink was skipped forward, which nobody has acknowledged.", float64(status.OpenGaps[name]), "sink", name)
		}
	})
}
