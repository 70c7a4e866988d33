// Package telemetry is what a running Footfall tells its operator: logs and Prometheus metrics.
// Every label comes from a fixed list in the program, never from a request, a project or its data.
package telemetry

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var (
	seconds = []float64{0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60}

	requests = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "footfall_http_requests_total", Help: "Requests answered.",
	}, []string{"method", "route", "status"})
	requestTime = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name: "footfall_http_request_duration_seconds", Help: "Time taken to answer a request.", Buckets: seconds,
	}, []string{"route"})
	collected = counterWithZero(prometheus.CounterOpts{
		Name: "footfall_collect_requests_total", Help: "Requests that brought live events.",
	}, "outcome", "unavailable")
	reportTime = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name: "footfall_report_duration_seconds", Help: "Time taken to compute a report.", Buckets: seconds,
	}, []string{"report"})
	logLines = counterWithZero(prometheus.CounterOpts{
		Name: "footfall_log_lines_total", Help: "Lines logged.",
	}, "level", "error")
)

// counterWithZero starts one series at zero. An alert on a counter's increase would miss the first
// failure if the series began with it.
func counterWithZero(options prometheus.CounterOpts, label, value string) *prometheus.CounterVec {
	counter := promauto.NewCounterVec(options, []string{label})
	counter.WithLabelValues(value)
	return counter
}

// CountRequest records an answer. The route is a pattern such as /p/:project.
func CountRequest(method, route string, status int, took time.Duration) {
	requests.WithLabelValues(method, route, strconv.Itoa(status)).Inc()
	requestTime.WithLabelValues(route).Observe(took.Seconds())
}

// CountCollection records the answer to a request that brought live events.
func CountCollection(status int) {
	outcome := "accepted"
	if status >= 500 {
		outcome = "unavailable"
	} else if status >= 400 {
		outcome = "refused"
	}
	collected.WithLabelValues(outcome).Inc()
}

// TimeReport records a report that began at start. Defer it.
func TimeReport(name string, start time.Time) {
	reportTime.WithLabelValues(name).Observe(time.Since(start).Seconds())
}
