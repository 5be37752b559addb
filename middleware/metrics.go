package middleware

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"

	"odograph/model"
)

func newRequestsMetric() *prometheus.HistogramVec {
	return prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "odograph_http_request_duration_seconds", Help: "Time to answer a REST request, streams of events left out.",
		Buckets: []float64{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10},
	}, []string{"operation", "status"})
}

func (g *Guards) measure(op *model.Operation) gin.HandlerFunc {
	byStatus := func(status int) prometheus.Observer { return g.Requests.WithLabelValues(op.ID, strconv.Itoa(status)) }
	succeeded := sync.OnceValue(func() prometheus.Observer { return byStatus(http.StatusOK) })
	return func(c *gin.Context) {
		began := time.Now()
		c.Next()
		switch status := c.Writer.Status(); {
		case status != http.StatusOK:
			byStatus(status).Observe(time.Since(began).Seconds())
		case c.Writer.Header().Get("Content-Type") != "text/event-stream":
			succeeded().Observe(time.Since(began).Seconds())
		}
	}
}
