package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"example.com/schedulerd/internal/sqldb"
)

// byHand is the default of ready_at, which only a row inserted by hand keeps.
const byHand = "'9999-01-01 00:00:00.000'"

// FillInserted completes up to limit runs that were inserted by hand from their
// schedules, and aborts those that cannot run. It returns how many it dealt with.
func (s *Store) FillInserted(ctx context.Context, live Abilities, limit int) (filled int, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		runs, err := selectRuns(ctx, tx, s.using("job_instance_queue")+
			" WHERE state = 'queued' AND cancel_requested = 0 AND ready_at = "+byHand+" ORDER BY id LIMIT ?"+s.dialect.SkipLocked(), limit)
		if err != nil {
			return err
		}
		filled = 0
		for _, run := range runs {
			done, err := s.fill(ctx, tx, run, live)
			if err != nil {
				return err
			}
			if done {
				filled++
			}
		}
		return nil
	})
	return filled, err
}

// fill completes one run, unless its schedule has yet to be validated.
func (s *Store) fill(ctx context.Context, tx *sql.Tx, run Run, live Abilities) (done bool, err error) {
	var refusal string
	if run.Schedule != "" || run.JobKey == "" {
		schedule, err := scheduleNamed(ctx, tx, run.Schedule)
		switch {
		case errors.Is(err, ErrNotFound):
			refusal = fmt.Sprintf("no schedule is named %q", run.Schedule)
		case err != nil || schedule.Edited:
			return false, err
		case schedule.Error != "":
			refusal = invalidSchedule + schedule.Error
		default:
			run.NewRun = overlay(schedule, run.NewRun)
		}
	}
	if refusal == "" && !live.Has(run.JobKey, run.Entry) {
		refusal = noNodeFor(run.NewRun)
	}
	if refusal != "" {
		return true, s.end(ctx, tx, []ending{s.endingOf(run, Aborted, refusal)})
	}
	var readyAt sqldb.Time
	if run.Lane == "" {
		readyAt = sqldb.At(s.Now())
	}
	// On SQLite the time is text, and must be spelt as the daemon spells it.
	_, err = tx.ExecContext(ctx, `UPDATE job_instance SET scheduled_at = ?, job_key = ?, entry = ?, params = ?, timezone = ?, timeout_s = ?,
		max_attempts = ?, retry_delay_s = ?, lane = ?, ready_at = ?, node = NULL WHERE id = ?`,
		sqldb.At(run.ScheduledAt), run.JobKey, run.Entry, orNull(run.Params), run.Timezone, run.TimeoutS,
		run.MaxAttempts, run.RetryDelayS, orNull(run.Lane), readyAt, run.ID)
	if err != nil {
		return false, err
	}
	return true, s.admit(ctx, tx, run.Lane)
}

// overlay is a run of the schedule with the job and params that the row was given, if any.
func overlay(schedule Schedule, given NewRun) NewRun {
	run := schedule.newRun(given.Cause, given.ScheduledAt)
	if given.JobKey != "" && given.JobKey != run.JobKey {
		run.JobKey, run.Params, run.Entry = given.JobKey, "", ""
	}
	if given.Params != "" && given.Params != run.Params {
		run.Params, run.Entry = given.Params, ""
	}
	return run
}
