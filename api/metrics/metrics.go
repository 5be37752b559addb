// Package metrics serves a node's figures to Prometheus. It reads the parts' own counters when it
// is scraped, does no I/O for that, and promises that no label holds a VIN or a user.
package metrics

import (
	"context"
	"io"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"odograph/api/rest"
	"odograph/model"
)

// Register adds GET /metrics.
func Register(api *rest.API, registry prometheus.Gatherer) {
	rest.Download(api, model.Operation{
		ID: "getMetrics", Method: http.MethodGet, Path: "/metrics", Access: "metrics:list", Unaudited: true, Summary: "Get this node's Prometheus metrics",
	}, func(context.Context, *rest.None) (rest.File, error) {
		families, err := registry.Gather()
		format := expfmt.NewFormat(expfmt.TypeTextPlain)
		return rest.File{Name: "metrics.txt", ContentType: string(format), Inline: true, Write: func(w io.Writer) error {
			for _, family := range families {
				if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
					return err
				}
			}
			return nil
		}}, err
	})
}

// scrape takes the samples of one reading. Labels are pairs of a name and a value.
type scrape chan<- prometheus.Metric

func collector(read func(scrape)) prometheus.Collector { return unchecked(read) }

// unchecked describes nothing beforehand, since reasons and consumers appear as they occur.
type unchecked func(scrape)

func (unchecked) Describe(chan<- *prometheus.Desc)      {}
func (u unchecked) Collect(to chan<- prometheus.Metric) { u(to) }

func (s scrape) sample(kind prometheus.ValueType, name, help string, value float64, labels []string) {
	var names, values []string
	for i := 0; i < len(labels); i += 2 {
		names, values = append(names, labels[i]), append(values, labels[i+1])
	}
	s <- prometheus.MustNewConstMetric(prometheus.NewDesc("odograph_"+name, help, names, nil), kind, value, values...)
}

func (s scrape) gauge(name, help string, value float64, labels ...string) {
	s.sample(prometheus.GaugeValue, name, help, value, labels)
}

func (s scrape) counter(name, help string, value int64, labels ...string) {
	s.sample(prometheus.CounterValue, name+"_total", help, float64(value), labels)
}

func (s scrape) flag(name, help string, set bool, labels ...string) {
	value := 0.0
	if set {
		value = 1
	}
	s.gauge(name, help, value, labels...)
}
