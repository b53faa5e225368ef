package metrics

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/internal/ops"
)

// scrapeWithin is below Prometheus's default timeout, so that an outage shows as database_up 0.
const scrapeWithin = 5 * time.Second

// state collects what the database knows, which is the same on every node.
type state struct {
	ops *ops.Service
	log *slog.Logger

	scheduleSuccess, sourceSuccess, sourceFailed *prometheus.Desc
}

func newState(service *ops.Service, log *slog.Logger) *state {
	return &state{
		ops: service, log: log,
		scheduleSuccess: describe("schedule_last_success_timestamp_seconds", "When an enabled schedule last completed; 0 if never.", "schedule"),
		sourceSuccess:   describe("source_last_success_timestamp_seconds", "When a source was last loaded or found unchanged; 0 if never.", "feed", "source"),
		sourceFailed:    describe("source_failed", "1 if a source's last attempt failed.", "feed", "source"),
	}
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(prefix+name, help, labels, nil)
}

// Describe names nothing, so that registering does not read the database.
func (*state) Describe(chan<- *prometheus.Desc) {}

// gauges sends one scrape's values.
type gauges chan<- prometheus.Metric

func (g gauges) set(desc *prometheus.Desc, value float64, labels ...string) {
	metric, err := prometheus.NewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	if err != nil {
		metric = prometheus.NewInvalidMetric(desc, err)
	}
	g <- metric
}

func (s *state) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeWithin)
	defer cancel()
	err := s.read(ctx, out)
	if err != nil {
		s.log.Warn("metrics could not read the database", "error", err)
	}
	gauges(out).set(describe("database_up", "1 if this scrape could read the database."), flag(err == nil))
}

func (s *state) read(ctx context.Context, out gauges) error {
	viewer := ops.Actor{Name: "metrics", Role: ops.RoleViewer}
	n, err := s.ops.Counts(ctx, viewer)
	if err != nil {
		return err
	}
	out.set(describe("queue_depth", "Runs that are queued."), float64(n.Queued))
	out.set(describe("runs_running", "Runs in progress, on every node."), float64(n.Running))
	out.set(describe("schedules_invalid", "Schedules that do not run because their row is invalid."), float64(n.Invalid))
	out.set(describe("schedules_failing", "Enabled schedules that have failed since they last completed."), float64(n.Failing))
	out.set(describe("schedules_overdue", "Schedules whose next fire is over a minute past."), float64(n.Overdue))
	out.set(describe("nodes_live", "Nodes that are serving."), float64(n.LiveNodes))

	successes, err := s.ops.Successes(ctx, viewer)
	if err != nil {
		return err
	}
	for _, success := range successes {
		out.set(s.scheduleSuccess, timestamp(success.At), success.Schedule)
	}
	sources, err := s.ops.Sources(ctx, viewer)
	for _, source := range sources {
		out.set(s.sourceSuccess, timestamp(source.LastSuccess), source.Feed, source.Source)
		out.set(s.sourceFailed, flag(source.Outcome == ingest.Failed), source.Feed, source.Source)
	}
	return err
}

func timestamp(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return float64(t.UnixMilli()) / 1000
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
