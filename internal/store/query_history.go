package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// RunFilter picks runs. Zero fields do not filter.
type RunFilter struct {
	Schedule     string
	State        string
	Result       string
	Since, Until time.Time // on scheduled_at; Until is left out
	Before       int64     // the id of the last run of the page before
	Limit        int
}

// The indexes of job_instance that history is read by. Each query names its own: left to guess,
// an optimizer that sees ORDER BY and LIMIT will now and then walk millions of rows.
const (
	byID       = ""
	bySchedule = "job_instance_fire"
	byTime     = "job_instance_time"
	byQueue    = "job_instance_queue"
	byResult   = "job_instance_result"
)

// fewRuns is how many rows can be fetched in a few tens of milliseconds.
const fewRuns = 10_000

func (s *Store) runsBy(index string) string {
	if index == byID {
		return "job_instance" + s.byID()
	}
	return "job_instance" + s.using(index)
}

func (f RunFilter) live() bool { return f.State == string(Queued) || f.State == string(Running) }

func (f RunFilter) condition() condition {
	return condition{}.
		andIf(f.Schedule != "", "schedule_name = ?", f.Schedule).
		andIf(f.live() || f.State != "" && f.Result == "", "state = ?", f.State). // A result says that it is over.
		andIf(f.Result != "", "result = ?", f.Result).
		andIf(!f.Since.IsZero(), "scheduled_at >= ?", sqldb.At(f.Since)).
		andIf(!f.Until.IsZero(), "scheduled_at < ?", sqldb.At(f.Until))
}

// ListRuns returns runs, newest first: by scheduled time given a schedule, a result or a time, else as they were queued.
func (s *Store) ListRuns(ctx context.Context, f RunFilter) ([]RunView, error) {
	find := s.runIDsAsScheduled
	if f.Schedule == "" && f.Result == "" && f.Since.IsZero() && f.Until.IsZero() {
		find = s.runIDsAsQueued
	}
	ids, err := find(ctx, f)
	if err != nil {
		return nil, err
	}
	return s.viewRuns(ctx, ids)
}

func (s *Store) runIDs(ctx context.Context, index string, c condition, order string, limit int) ([]int64, error) {
	return sqldb.Collect(ctx, s.db, sqldb.Column[int64],
		"SELECT id FROM "+s.runsBy(index)+c.where()+" ORDER BY "+order+" LIMIT ?", c.then(limit)...)
}

// timeBehind is the scheduled time of the run that is n behind the newest, or zero if there are not that many.
func (s *Store) timeBehind(ctx context.Context, index string, c condition, n int) (at sqldb.Time, err error) {
	err = s.db.QueryRowContext(ctx,
		"SELECT scheduled_at FROM "+s.runsBy(index)+c.where()+" ORDER BY scheduled_at DESC LIMIT 1 OFFSET ?", c.then(n)...).Scan(&at)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return at, err
}

func (s *Store) runIDsAsQueued(ctx context.Context, f RunFilter) ([]int64, error) {
	index := byID
	if f.live() {
		index = byQueue
	}
	return s.runIDs(ctx, index, f.condition().andIf(f.Before > 0, "id < ?", f.Before), "id DESC", f.Limit)
}

func (s *Store) runIDsAsScheduled(ctx context.Context, f RunFilter) ([]int64, error) {
	c := f.condition()
	if f.Before > 0 {
		last, err := s.GetRun(ctx, f.Before)
		if errors.Is(err, ErrNotFound) { // Purged, and so is what came before it.
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		at := sqldb.At(last.ScheduledAt)
		c = c.and("scheduled_at <= ? AND (scheduled_at < ? OR id < ?)", at, at, last.ID)
	}
	index, err := s.indexFor(ctx, f)
	if err != nil {
		return nil, err
	}
	if index == bySchedule || index == byResult {
		// These order by time and not by id, so find where the page ends and sort only that far.
		end, err := s.timeBehind(ctx, index, c, f.Limit)
		if err != nil {
			return nil, err
		}
		c = c.andIf(!end.IsZero(), "scheduled_at >= ?", end)
	}
	return s.runIDs(ctx, index, c, "scheduled_at DESC, id DESC", f.Limit)
}

// indexFor picks how to find runs in time order.
func (s *Store) indexFor(ctx context.Context, f RunFilter) (string, error) {
	switch {
	case f.live():
		return byQueue, nil
	case f.Schedule == "" && f.Result == "":
		return byTime, nil
	case f.Schedule == "":
		return byResult, nil
	case f.Result == "":
		return bySchedule, nil
	}
	// A schedule's index must fetch each row to see its result. That of results holds the name, but of every schedule.
	beyond, err := s.timeBehind(ctx, bySchedule, condition{}.and("schedule_name = ?", f.Schedule), fewRuns)
	if beyond.IsZero() {
		return bySchedule, err
	}
	return byResult, err
}
