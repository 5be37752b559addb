package middleware

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
)

// RequestMeter counts and times requests by route, never by path, which may hold a VIN.
// It is a prometheus.Collector, and its zero value is ready.
type RequestMeter struct {
	once     sync.Once
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

func (m *RequestMeter) prepare() {
	m.once.Do(func() {
		m.requests = prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "odograph_http_requests_total", Help: "Requests answered, by route and status.",
		}, []string{"method", "route", "status"})
		m.seconds = prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "odograph_http_request_duration_seconds", Help: "Time to answer a request. Streams are left out.",
			Buckets: []float64{.001, .005, .025, .1, .25, 1, 2.5, 10},
		}, []string{"method", "route"})
	})
}

// Observe is the Gin handler.
func (m *RequestMeter) Observe(c *gin.Context) {
	m.prepare()
	began, status := time.Now(), http.StatusInternalServerError // what a panic leaves
	defer func() {
		method, route := c.Request.Method, c.FullPath()
		if route == "" {
			method, route = "other", "other"
		}
		m.requests.WithLabelValues(method, route, strconv.Itoa(status)).Inc()
		if c.Writer.Header().Get("Content-Type") != "text/event-stream" {
			m.seconds.WithLabelValues(method, route).Observe(time.Since(began).Seconds())
		}
	}()
	c.Next()
	status = c.Writer.Status()
}

// Describe is part of prometheus.Collector.
func (m *RequestMeter) Describe(to chan<- *prometheus.Desc) {
	m.prepare()
	m.requests.Describe(to)
	m.seconds.Describe(to)
}

// Collect is part of prometheus.Collector.
func (m *RequestMeter) Collect(to chan<- prometheus.Metric) {
	m.prepare()
	m.requests.Collect(to)
	m.seconds.Collect(to)
}
