package console

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"example.com/schedulerd/internal/ops"
)

const chartedRuns = 60

type historyPage struct {
	Query url.Values
	Chart *chart
	Runs  []ops.Run
	Pager pager
}

func (v *visit) history() error {
	since, sinceErr := v.timeOf("from")
	until, untilErr := v.timeOf("to")
	if err := errors.Join(sinceErr, untilErr); err != nil {
		return err
	}
	if !until.IsZero() {
		until = until.AddDate(0, 0, 1) // the last day counts whole
	}
	filter := ops.RunFilter{Schedule: strings.TrimSpace(v.query.Get("schedule")), Since: since, Until: until, Before: v.cursor("before")}
	if status := v.query.Get("status"); status == "queued" || status == "running" {
		filter.State = status
	} else {
		filter.Result = status
	}
	runs, err := v.Ops.Runs(v.ctx, v.actor, filter)
	if err != nil {
		return err
	}
	durations, err := v.durationChart(filter.Schedule)
	if err != nil {
		return err
	}
	return v.render("history", historyPage{v.query, durations, runs.Items, pagerFor(v, "before", runs.Next)})
}

// durationChart draws the latest finished runs of one schedule, or of all.
func (v *visit) durationChart(schedule string) (*chart, error) {
	timings, err := v.Ops.Durations(v.ctx, v.actor, schedule, chartedRuns)
	if err != nil || len(timings) == 0 {
		return nil, err
	}
	started := func(timing ops.Timing) string {
		local := timing.StartedAt.In(v.Ops.Zone())
		return local.Format("01-02 15:04 ") + offset(local)
	}
	bars := make([]bar, len(timings))
	for i, timing := range timings {
		took := time.Duration(timing.Seconds * float64(time.Second))
		bars[i] = bar{
			Value: float64(took), Tone: tone(timing.Result), Link: v.link(runPath(timing.RunID)),
			Tip: fmt.Sprintf("#%d · %s · %s", timing.RunID, started(timing), duration(took)),
		}
	}
	c := newChart(bars, durationStep, func(value float64) string { return duration(time.Duration(value)) })
	c.First, c.Last = started(timings[0]), started(timings[len(timings)-1])
	return c, nil
}
