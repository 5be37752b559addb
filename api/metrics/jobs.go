package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"odograph/job"
)

// Jobs registers the metrics of runs, and returns what the scheduler calls when one ends.
func Jobs(registry prometheus.Registerer, tasks []job.Task) func(task, status string, took time.Duration) {
	runs := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "odograph_job_runs_total", Help: "Runs that this node has ended, by task and status.",
	}, []string{"task", "status"})
	seconds := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "odograph_job_run_seconds_total", Help: "Time spent in runs, by task.",
	}, []string{"task"})
	registry.MustRegister(runs, seconds)
	// A series must exist at 0, or increase() misses the first failure.
	for _, task := range tasks {
		seconds.WithLabelValues(task.Name)
		for _, status := range []string{job.Succeeded, job.Failed, job.TimedOut, job.Lost} {
			runs.WithLabelValues(task.Name, status)
		}
	}
	return func(task, status string, took time.Duration) {
		runs.WithLabelValues(task, status).Inc()
		seconds.WithLabelValues(task).Add(took.Seconds())
	}
}
