package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"odograph/api/mqtt"
	"odograph/service/fleet/ingest"
	"odograph/service/fleet/journal"
)

// Devices reads the MQTT endpoint, ingest, the journal and its consumers.
func Devices(endpoint *mqtt.Server, reports *ingest.Service, log *journal.Journal) prometheus.Collector {
	return collector(func(s scrape) {
		open, gateways := endpoint.Connections()
		s.gauge("mqtt_connections", "Open MQTT connections.", float64(open))
		s.gauge("mqtt_gateways", "Those of them that are gateways.", float64(gateways))

		taken := reports.Stats()
		byReason := func(name, help string, counts map[string]int64) {
			for reason, count := range counts {
				s.counter(name, help, count, "reason", reason)
			}
		}
		s.counter("reports", "Reports that this node has taken.", taken.Reports)
		s.counter("mqtt_connects", "Sign-ins that were accepted.", taken.Connected)
		byReason("reports_set_aside", "Reports that could not be used.", taken.SetAside)
		byReason("mqtt_refusals", "Sign-ins and topics that were refused.", taken.Refused)
		byReason("mqtt_disconnects", "Connections that have ended.", taken.Disconnected)

		stats := log.Stats()
		s.gauge("journal_bytes", "The journal's size.", float64(stats.Bytes))
		s.gauge("journal_limit_bytes", "The size at which it refuses reports.", float64(stats.Limit))
		s.gauge("journal_queued_batches", "Batches that wait to be written.", float64(stats.Queued))
		s.flag("journal_failing", "Whether the journal cannot be written.", stats.Failing)
		for consumer, batches := range stats.Behind {
			s.gauge("consumer_lag_batches", "Batches that a consumer has yet to reach.", float64(batches), "consumer", consumer)
		}
	})
}
