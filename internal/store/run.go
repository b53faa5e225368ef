package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// A State is how far a run has got.
type State string

// The states.
const (
	Queued  State = "queued"
	Running State = "running"
	Over    State = "over"
)

// A Result is how a run ended.
type Result string

// The results.
const (
	Completed   Result = "completed"
	Aborted     Result = "aborted"     // an error, a panic or a timeout
	Interrupted Result = "interrupted" // a cancel, a shutdown or a lost node
	Skipped     Result = "skipped"
)

// A Cause is what asked for a run. Every attempt has the first one's.
type Cause string

// The causes.
const (
	CauseCron     Cause = "cron"
	CauseCatchUp  Cause = "catch_up"
	CauseAfter    Cause = "run_after"
	CauseManual   Cause = "manual"
	CauseBackfill Cause = "backfill"
	CauseTask     Cause = "task"
	CauseCLI      Cause = "cli"
)

// A NewRun is a request to run a job. It needs only JobKey and Cause.
type NewRun struct {
	Schedule    string
	JobKey      string
	Entry       string // only a node whose config has this entry claims the run
	Params      string
	Cause       Cause
	TaskID      string
	ScheduledAt time.Time // zero is now
	Timezone    string    // empty is the config's
	TimeoutS    int
	MaxAttempts int
	RetryDelayS int
	// At most LaneLimit runs of one Lane are live at once, across nodes, in order of arrival.
	Lane      string
	LaneLimit int
}

// A Run is one attempt, as the queue knows it.
type Run struct {
	NewRun
	ID      int64
	Attempt int
	Node    string

	state      State
	message    string
	cancelled  bool
	repeatable bool
	losses     int // earlier attempts that were repeated, and so do not count towards MaxAttempts
	retryOf    int64
	planned    bool
	slot       int
	notBefore  time.Time
}

const runColumns = `id, schedule_name, job_key, entry, COALESCE(params, ''), cause, COALESCE(task_id, ''), scheduled_at, timezone,
	timeout_s, max_attempts, retry_delay_s, COALESCE(lane, ''), lane_limit, attempt, COALESCE(node, ''), state,
	COALESCE(message, ''), cancel_requested <> 0, repeatable <> 0, losses, planned IS NOT NULL, COALESCE(lane_slot, 0)`

// selectRuns reads the runs that the rest of a query picks.
func selectRuns(ctx context.Context, q sqldb.Querier, rest string, args ...any) ([]Run, error) {
	return sqldb.Collect(ctx, q, func(row sqldb.Row) (r Run, err error) {
		err = row.Scan(&r.ID, &r.Schedule, &r.JobKey, &r.Entry, &r.Params, &r.Cause, &r.TaskID, sqldb.Into(&r.ScheduledAt), &r.Timezone,
			&r.TimeoutS, &r.MaxAttempts, &r.RetryDelayS, &r.Lane, &r.LaneLimit, &r.Attempt, &r.Node, &r.state,
			&r.message, &r.cancelled, &r.repeatable, &r.losses, &r.planned, &r.slot)
		return r, err
	}, "SELECT "+runColumns+" FROM job_instance "+rest, args...)
}

// lockRuns locks those of the runs that nobody else holds and that meet a condition.
func (s *Store) lockRuns(ctx context.Context, tx *sql.Tx, ids []int64, condition string) ([]Run, error) {
	marks, args := in(ids)
	return selectRuns(ctx, tx, s.byID()+" WHERE id IN "+marks+" AND "+condition+s.dialect.SkipLocked(), args...)
}

// byID pins a table to its primary key, so that a statement touches only the rows that it names.
func (s *Store) byID() string { return s.dialect.Pick(" FORCE INDEX (PRIMARY)", " NOT INDEXED") }

func idsOf(runs []Run) []int64 {
	ids := make([]int64, len(runs))
	for i, run := range runs {
		ids[i] = run.ID
	}
	return ids
}

const insertRun = `INSERT INTO job_instance (schedule_name, job_key, entry, params, cause, task_id, scheduled_at, timezone,
	timeout_s, max_attempts, retry_delay_s, lane, lane_limit, lane_slot, attempt, node, state, message, repeatable, losses,
	retry_of, planned, not_before, ready_at)`

// values are the arguments of insertRun.
func (r Run) values(now time.Time) []any {
	var readyAt time.Time
	if r.Lane == "" || r.slot != 0 {
		readyAt = cmp.Or(r.notBefore, now)
	}
	return []any{
		r.Schedule, r.JobKey, r.Entry, orNull(r.Params), string(r.Cause), orNull(r.TaskID), sqldb.At(cmp.Or(r.ScheduledAt, now)), r.Timezone,
		r.TimeoutS, max(r.MaxAttempts, 1), r.RetryDelayS, orNull(r.Lane), max(r.LaneLimit, 1), orNull(r.slot), r.Attempt, orNull(r.Node),
		string(cmp.Or(r.state, Queued)), orNull(r.message), r.repeatable, r.losses, orNull(r.retryOf), orNull(r.planned),
		sqldb.At(r.notBefore), sqldb.At(readyAt),
	}
}

// insertRuns inserts runs in order. A run whose slot was taken meanwhile waits for its
// turn instead, and a fire that already has a row keeps that one.
func (s *Store) insertRuns(ctx context.Context, tx *sql.Tx, runs []Run) error {
	now := s.Now()
	for chunk := range slices.Chunk(runs, s.rowsPerInsert()) {
		rows := make([][]any, len(chunk))
		for i, run := range chunk {
			rows[i] = run.values(now)
		}
		err := s.insertRows(ctx, tx, insertRun, "", rows)
		if sqldb.IsDuplicate(err) {
			for i, run := range chunk {
				run.slot = 0
				rows[i] = run.values(now)
			}
			err = s.insertRows(ctx, tx, insertRun, s.unlessPresent("id"), rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
