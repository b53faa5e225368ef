package worker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/registry"
)

const (
	// maxLines ends a batch early, so that one run's flood of log lines is not in every run's way.
	maxLines = 2000
	// giveWay is how long records wait while a burst of runs is being started.
	giveWay = 600 * time.Millisecond
)

// recordLoop writes endings as they come, and starts, progress and logs at each poll.
// What it cannot write it keeps, for as long as that takes.
func (w *Worker) recordLoop(ctx context.Context) {
	ticker := time.NewTicker(poll)
	defer ticker.Stop()
	for news, last := w.pool.news, time.Now(); ; {
		var everything bool
		select {
		case <-ctx.Done():
			return
		case <-news:
		case <-ticker.C:
			everything = true
		}
		if w.rushing.Load() && time.Since(last) < giveWay {
			continue
		}
		if everything {
			last = time.Now()
		}
		if news = w.pool.news; !w.record(ctx, everything) {
			news = nil // no sooner than the next poll
		}
	}
}

// An update is a report, and the run that it came from.
type update struct {
	execution *execution
	report    store.Report
}

func (w *Worker) record(ctx context.Context, everything bool) bool {
	var updates []update
	for _, e := range w.pool.list() {
		if report, ok := e.report(); ok && (everything || report.Status.Result != "") {
			updates = append(updates, update{e, report})
		}
	}
	slices.SortFunc(updates, func(a, b update) int { return cmp.Compare(a.report.Run.ID, b.report.Run.ID) })
	for len(updates) > 0 {
		n, lines := 0, 0
		for ; n < min(batch, len(updates)) && lines < maxLines; n++ {
			lines += len(updates[n].report.Lines)
		}
		if !w.attempt(ctx, "record runs", func(ctx context.Context) error { return w.write(ctx, updates[:n]) }) {
			return false
		}
		updates = updates[n:]
	}
	return true
}

func (w *Worker) write(ctx context.Context, updates []update) error {
	reports := make([]store.Report, len(updates))
	for i, u := range updates {
		reports[i] = u.report
		if u.report.Status.Summary == u.execution.written.Summary {
			reports[i].Status.Summary = "" // it may be large, and progress changes more often
		}
	}
	locked, err := w.store.Record(ctx, reports)
	w.crowdedOut.Store(w.store.CrowdedOut(err))
	if err != nil {
		return err
	}
	var endings bool
	for _, u := range updates {
		if !slices.Contains(locked, u.report.Run.ID) {
			u.execution.wrote(u.report)
			endings = endings || u.report.Status.Result != ""
		}
	}
	if endings {
		w.announceEndings()
	}
	return nil
}

// announceEndings wakes whoever may be next: in a lane, after a parent, or as a retry.
func (w *Worker) announceEndings() {
	w.Wake()
	if w.options.Ended != nil {
		w.options.Ended()
	}
}

// report is what has changed since the run was last recorded, if anything has.
func (e *execution) report() (store.Report, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	lines := e.log.unwritten()
	report := store.Report{Run: e.run, Status: e.status, Lines: lines}
	report.Cancelled, report.ShutDown = errors.Is(e.stopped, registry.ErrCancelled), errors.Is(e.stopped, errShutdown)
	return report, e.status != e.written || len(lines) > 0
}

func (e *execution) wrote(report store.Report) {
	status := report.Status
	e.log.wrote(len(report.Lines))
	if status.Result != "" && !status.Lingers {
		e.worker.pool.remove(e)
	}
	if status.Result != "" && e.written.Result == "" {
		e.worker.pool.recorded()
	}
	e.written = status
}
