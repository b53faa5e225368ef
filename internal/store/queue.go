package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// Enqueue queues a run in the caller's transaction.
func (s *Store) Enqueue(ctx context.Context, tx *sql.Tx, run NewRun) (int64, error) {
	id, err := s.insertOne(ctx, tx, Run{NewRun: run, Attempt: 1})
	if err != nil {
		return 0, err
	}
	return id, s.admit(ctx, tx, run.Lane)
}

// QueueRuns queues a run of a schedule for each time, or one for now if none is given.
// The runs wait their turn, in order, whether or not the schedule is enabled.
func (s *Store) QueueRuns(ctx context.Context, tx *sql.Tx, schedule Schedule, cause Cause, times ...time.Time) ([]int64, error) {
	if len(times) == 0 {
		times = []time.Time{s.Now()}
	}
	if schedule.Edited {
		schedule.Entry = "" // stale; any node with the job may try
	}
	run := Run{NewRun: schedule.newRun(cause, time.Time{}), Attempt: 1}
	ids := make([]int64, len(times))
	for i, at := range times {
		run.ScheduledAt = at
		var err error
		if ids[i], err = s.insertOne(ctx, tx, run); err != nil {
			return nil, err
		}
	}
	return ids, s.admit(ctx, tx, run.Lane)
}

func (s *Store) insertOne(ctx context.Context, tx *sql.Tx, run Run) (int64, error) {
	values := run.values(s.Now())
	result, err := tx.ExecContext(ctx, insertRun+" VALUES ("+sqldb.Marks(len(values))+")", values...) //nolint:gosec // only placeholders are joined
	if err != nil {
		return 0, fmt.Errorf("queue a run: %w", err)
	}
	return result.LastInsertId()
}

const cancelledInQueue = "cancelled before it started"

// Cancel ends a queued run, or asks a running one's node to stop it.
// It returns [ErrNotFound] or [ErrOver] if there is nothing to cancel.
func (s *Store) Cancel(ctx context.Context, tx *sql.Tx, id int64) error {
	runs, err := selectRuns(ctx, tx, "WHERE id = ?"+s.dialect.ForUpdate(), id)
	switch {
	case err != nil:
		return err
	case len(runs) == 0:
		return fmt.Errorf("run %d: %w", id, ErrNotFound)
	case runs[0].state == Over:
		return fmt.Errorf("run %d: %w", id, ErrOver)
	}
	if _, err := tx.ExecContext(ctx, "UPDATE job_instance SET cancel_requested = 1 WHERE id = ?", id); err != nil || runs[0].state != Queued {
		return err
	}
	runs[0].cancelled = true
	return s.end(ctx, tx, []ending{s.endingOf(runs[0], Interrupted, cancelledInQueue)})
}

// EndCancelled ends a batch of the queued runs whose cancel_requested was set by hand,
// and returns how many.
func (s *Store) EndCancelled(ctx context.Context) (ended int, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		runs, err := selectRuns(ctx, tx, s.using("job_instance_queue")+
			" WHERE state = 'queued' AND cancel_requested > 0 LIMIT ?"+s.dialect.SkipLocked(), endBatch)
		if err != nil {
			return err
		}
		endings := make([]ending, len(runs))
		for i, run := range runs {
			endings[i] = s.endingOf(run, Interrupted, cancelledInQueue)
		}
		ended = len(runs)
		return s.end(ctx, tx, endings)
	})
	return ended, err
}

// Stranded lists the runs that are ready, and that no node with these abilities can claim.
func (s *Store) Stranded(ctx context.Context, live Abilities) ([]int64, error) {
	can, args := live.condition()
	return sqldb.Collect(ctx, s.db, sqldb.Column[int64], "SELECT id FROM job_instance"+s.using("job_instance_queue")+
		" WHERE "+claimable+" AND NOT "+can+" LIMIT ?", slices.Concat([]any{sqldb.At(s.Now())}, args, []any{endBatch})...)
}

// EndStranded aborts those of the runs that are still queued.
func (s *Store) EndStranded(ctx context.Context, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	return s.transact(ctx, func(tx *sql.Tx) error {
		runs, err := s.lockRuns(ctx, tx, ids, "state = 'queued'")
		if err != nil {
			return err
		}
		endings := make([]ending, len(runs))
		for i, run := range runs {
			endings[i] = s.endingOf(run, Aborted, noNodeFor(run.NewRun))
		}
		return s.end(ctx, tx, endings)
	})
}

func noNodeFor(run NewRun) string {
	if run.Entry == "" {
		return fmt.Sprintf("no live node has the job %q", run.JobKey)
	}
	return fmt.Sprintf("no live node has the job %q with %q in its config", run.JobKey, run.Entry)
}

// NextAttempt finds the retry or repeat of a run that has ended, or returns 0.
func (s *Store) NextAttempt(ctx context.Context, id int64) (next int64, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT later.id FROM job_instance earlier JOIN job_instance later"+s.using("job_instance_fire")+
		` ON later.schedule_name = earlier.schedule_name AND later.scheduled_at = earlier.scheduled_at AND later.attempt = earlier.attempt + 1
		WHERE earlier.id = ? AND later.retry_of = earlier.id`, id).Scan(&next)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return next, err
}
