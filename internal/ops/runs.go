package ops

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/internal/store"
)

type (
	// Run is one attempt at a job.
	Run = store.RunView
	// RunFilter picks runs.
	RunFilter = store.RunFilter
	// LogLine is a line of a run's log.
	LogLine = store.LogLineView
	// Reject is a row that a feed did not load.
	Reject = ingest.Reject
)

// RunPage is a page of runs, newest first.
type RunPage struct {
	Items []Run `json:"items" nullable:"false"`
	Next  int64 `json:"next,omitempty" doc:"Pass it as before; absent on the last page"`
}

// Runs lists history.
func (s *Service) Runs(ctx context.Context, a Actor, f RunFilter) (page RunPage, err error) {
	if err := cmp.Or(
		a.Need(Read),
		oneOf("state", f.State, store.Queued, store.Running, store.Over),
		oneOf("result", f.Result, store.Completed, store.Aborted, store.Interrupted, store.Skipped),
		checkYears(f.Since, f.Until),
	); err != nil {
		return page, err
	}
	size := pageSize(f.Limit)
	f.Limit = size + 1
	runs, err := s.store().ListRuns(ctx, f)
	for i := range runs {
		runs[i] = a.view(runs[i])
	}
	page.Items, page.Next = cutPage(runs, size, func(last Run) int64 { return last.ID })
	return page, err
}

// Run returns one run.
func (s *Service) Run(ctx context.Context, a Actor, id int64) (Run, error) {
	if err := a.Need(Read); err != nil {
		return Run{}, err
	}
	run, err := s.store().GetRun(ctx, id)
	return a.view(run), runError(err, id)
}

// view leaves out what a file task's run may tell of its owner's data.
func (a Actor) view(run Run) Run {
	if (run.TaskID != "" || run.Cause == string(store.CauseTask)) && !a.Can(Inspect) {
		run.TaskID, run.Params, run.Summary, run.Message, run.ProgressMessage = "", nil, nil, "", ""
	}
	return run
}

// NextAttempt returns the id of the run that tries an ended run again, or 0 if none does.
func (s *Service) NextAttempt(ctx context.Context, a Actor, id int64) (int64, error) {
	if err := a.Need(Read); err != nil {
		return 0, err
	}
	next, err := s.store().NextAttempt(ctx, id)
	return next, runError(err, id)
}

// CancelRun ends a queued run, and asks a running one to stop.
func (s *Service) CancelRun(ctx context.Context, a Actor, id int64) error {
	if err := a.Need(Change); err != nil {
		return err
	}
	run, err := s.Run(ctx, a, id)
	if err != nil {
		return err
	}
	return runError(s.record(ctx, a, "run.cancel", cmp.Or(run.ScheduleName, run.TaskID, run.JobKey), func(tx *sql.Tx) (string, error) {
		return fmt.Sprintf("run %d", id), s.store().Cancel(ctx, tx, id)
	}), id)
}

// RecordOwnRun notes who started a run that this process carries out itself, in the transaction that inserts it.
func (s *Service) RecordOwnRun(ctx context.Context, a Actor, tx *sql.Tx, id int64, run store.NewRun) error {
	if err := a.Need(Change); err != nil {
		return err
	}
	return s.audit(ctx, a, tx, "run.start", cmp.Or(run.TaskID, run.Entry, run.JobKey), fmt.Sprintf("run %d of %s, with %s", id, run.JobKey, run.Params))
}

func runError(err error, id int64) error {
	switch {
	case errors.Is(err, store.ErrNotFound):
		return refuse(ErrNotFound, "there is no run %d", id)
	case errors.Is(err, store.ErrOver):
		return refuse(ErrConflict, "run %d is already over", id)
	}
	return err
}

// mayInspect refuses unless the run exists and the actor may see inside it.
func (s *Service) mayInspect(ctx context.Context, a Actor, id int64) error {
	if err := a.Need(Inspect); err != nil {
		return err
	}
	_, err := s.Run(ctx, a, id)
	return err
}

// Logs returns a run's lines after the one whose ID is after, oldest first.
func (s *Service) Logs(ctx context.Context, a Actor, id, after int64, limit int) ([]LogLine, error) {
	if err := s.mayInspect(ctx, a, id); err != nil {
		return nil, err
	}
	return s.store().ListLogs(ctx, id, after, pageSize(limit))
}

// Rejects returns a run's bad rows after the one whose ID is after.
func (s *Service) Rejects(ctx context.Context, a Actor, id, after int64, limit int) ([]Reject, error) {
	if err := s.mayInspect(ctx, a, id); err != nil {
		return nil, err
	}
	return ingest.Rejects(ctx, s.store().DB(), id, after, pageSize(limit))
}

// WriteRejects writes all of a run's bad rows as CSV. If it refuses, it writes nothing.
func (s *Service) WriteRejects(ctx context.Context, a Actor, id int64, w io.Writer) error {
	if err := s.mayInspect(ctx, a, id); err != nil {
		return err
	}
	return ingest.WriteRejects(ctx, s.store().DB(), id, w)
}

// Timing is how long one run took.
type Timing struct {
	RunID     int64     `json:"id"`
	StartedAt time.Time `json:"started_at"`
	Seconds   float64   `json:"seconds"`
	Result    string    `json:"result"`
}

// Durations times the last n ended runs of a schedule, or of any if that is "", oldest first.
// It leaves out those that never started.
func (s *Service) Durations(ctx context.Context, a Actor, schedule string, n int) ([]Timing, error) {
	page, err := s.Runs(ctx, a, RunFilter{Schedule: schedule, State: string(store.Over), Limit: n})
	var timings []Timing
	for _, run := range page.Items {
		if !run.StartedAt.IsZero() {
			timings = append(timings, Timing{run.ID, run.StartedAt, run.Duration().Seconds(), run.Result})
		}
	}
	slices.Reverse(timings)
	slices.SortStableFunc(timings, func(a, b Timing) int { return a.StartedAt.Compare(b.StartedAt) })
	return timings, err
}
