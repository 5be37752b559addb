package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"odograph/service/fleet/sink"
)

// Sinks reads Kafka and the raw archive.
func Sinks(sinks *sink.Service) prometheus.Collector {
	return collector(func(s scrape) {
		status := sinks.Status()
		for _, c := range status.Sinks {
			s.flag("sink_failing", "Whether a sink cannot deliver.", c.Failure != "", "sink", c.Name)
			s.gauge("sink_lag_seconds", "How long the oldest batch has waited for a sink.", c.LagSeconds, "sink", c.Name)
			s.gauge("sink_open_gaps", "Times that a sink was skipped forward, which nobody has acknowledged.", float64(status.OpenGaps[c.Name]), "sink", c.Name)
		}
	})
}
