package store

import (
	"context"
	"encoding/json"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// RunView is a row of job_instance.
type RunView struct {
	ID              int64           `json:"id"`
	ScheduleName    string          `json:"schedule_name"`
	JobKey          string          `json:"job_key"`
	Params          json.RawMessage `json:"params"`
	Cause           string          `json:"cause"`
	TaskID          string          `json:"task_id"`
	ScheduledAt     time.Time       `json:"scheduled_at"`
	Timezone        string          `json:"-"`
	Attempt         int             `json:"attempt"`
	Node            string          `json:"node"`
	State           string          `json:"state" enum:"queued,running,over"`
	Result          string          `json:"result" doc:"completed, aborted, interrupted or skipped; empty until it is over"`
	StartedAt       time.Time       `json:"started_at,omitzero"`
	FinishedAt      time.Time       `json:"finished_at,omitzero"`
	Message         string          `json:"message"`
	Summary         json.RawMessage `json:"summary"`
	ProgressDone    int64           `json:"progress_done"`
	ProgressTotal   int64           `json:"progress_total" doc:"0 if unknown"`
	ProgressMessage string          `json:"progress_message"`
	CancelRequested bool            `json:"cancel_requested"`
}

// Duration is how long the run took, or 0 unless it started and finished.
func (r RunView) Duration() time.Duration {
	if r.StartedAt.IsZero() || r.FinishedAt.IsZero() {
		return 0
	}
	return r.FinishedAt.Sub(r.StartedAt)
}

// Over reports whether the run has ended.
func (r RunView) Over() bool { return r.State == string(Over) }

// GetRun returns one run, or ErrNotFound.
func (s *Store) GetRun(ctx context.Context, id int64) (RunView, error) {
	return onlyRow(s.viewRuns(ctx, []int64{id}))
}

// viewRuns returns those of the runs that still exist, in the order given.
func (s *Store) viewRuns(ctx context.Context, ids []int64) ([]RunView, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	marks, args := in(ids)
	found, err := sqldb.Collect(ctx, s.db, scanRunView, `
		SELECT id, schedule_name, job_key, params, cause, task_id, scheduled_at, timezone, attempt, node, state, result,
		       started_at, finished_at, message, summary, progress_done, progress_total, progress_message, cancel_requested <> 0
		FROM job_instance WHERE id IN `+marks, args...)
	at := make(map[int64]int, len(found))
	for i, run := range found {
		at[run.ID] = i
	}
	runs := make([]RunView, 0, len(found))
	for _, id := range ids {
		if i, ok := at[id]; ok {
			runs = append(runs, found[i])
		}
	}
	return runs, err
}

func scanRunView(row sqldb.Row) (r RunView, err error) {
	var params, summary string
	err = row.Scan(&r.ID, &r.ScheduleName, &r.JobKey, zeroIfNull(&params), &r.Cause, zeroIfNull(&r.TaskID),
		sqldb.Into(&r.ScheduledAt), &r.Timezone, &r.Attempt, zeroIfNull(&r.Node), &r.State, zeroIfNull(&r.Result),
		sqldb.Into(&r.StartedAt), sqldb.Into(&r.FinishedAt), zeroIfNull(&r.Message), zeroIfNull(&summary),
		zeroIfNull(&r.ProgressDone), zeroIfNull(&r.ProgressTotal), zeroIfNull(&r.ProgressMessage), &r.CancelRequested)
	r.Params, r.Summary = ShownJSON(params), ShownJSON(summary)
	return r, err
}

// LogLineView is a line of a run's log.
type LogLineView struct {
	ID      int64     `json:"id" doc:"The line's number, from 1"`
	At      time.Time `json:"logged_at"`
	Level   string    `json:"level"`
	Message string    `json:"message"`
}

// ListLogs returns a run's lines after the line numbered after.
func (s *Store) ListLogs(ctx context.Context, runID, after int64, limit int) ([]LogLineView, error) {
	return sqldb.Collect(ctx, s.db, func(row sqldb.Row) (l LogLineView, err error) {
		err = row.Scan(&l.ID, sqldb.Into(&l.At), &l.Level, &l.Message)
		return l, err
	}, "SELECT line, logged_at, level, message FROM job_log WHERE instance_id = ? AND line > ? ORDER BY line LIMIT ?", runID, after, limit)
}
