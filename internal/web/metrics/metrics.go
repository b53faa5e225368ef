// Package metrics exposes runs, schedules and sources to Prometheus.
package metrics

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/internal/worker"
)

const prefix = "schedulerd_"

// Metrics counts this node's runs, and reads the rest from the database at each scrape.
type Metrics struct {
	http.Handler
	runs     *prometheus.CounterVec
	duration *prometheus.HistogramVec
	lag      prometheus.Histogram
}

// New returns the metrics of one node.
func New(service *ops.Service, version string, log *slog.Logger) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), newState(service, log))
	add := promauto.With(registry)
	add.NewGauge(prometheus.GaugeOpts{
		Name: prefix + "build_info", Help: "The version of this node.", ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	return &Metrics{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}),
		runs: add.NewCounterVec(prometheus.CounterOpts{
			Name: prefix + "runs_total", Help: "Runs that this node has finished.",
		}, []string{"job_key", "result"}),
		duration: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: prefix + "run_duration_seconds", Help: "How long this node's runs took.",
			Buckets: []float64{.01, .1, 1, 5, 15, 60, 300, 900, time.Hour.Seconds(), 4 * time.Hour.Seconds()},
		}, []string{"job_key"}),
		lag: add.NewHistogram(prometheus.HistogramOpts{
			Name: prefix + "start_lag_seconds", Help: "How long after their cron time this node's runs started.",
			Buckets: []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 60, 300},
		}),
	}
}

// Expect starts each job's counters at zero: increase() cannot see a series' first step otherwise.
func (m *Metrics) Expect(jobKeys []string) {
	for _, key := range jobKeys {
		for _, result := range []store.Result{store.Completed, store.Aborted, store.Interrupted} {
			m.runs.WithLabelValues(key, string(result))
		}
	}
}

// Finished counts a run. It does not block.
func (m *Metrics) Finished(run worker.Finished) {
	m.runs.WithLabelValues(run.JobKey, string(run.Result)).Inc()
	m.duration.WithLabelValues(run.JobKey).Observe(run.Duration.Seconds())
	if run.Cause == store.CauseCron && run.Attempt == 1 { // A backfill or a retry is late by design.
		m.lag.Observe(max(0, run.Lag.Seconds()))
	}
}
