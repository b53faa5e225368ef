package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// A Schedule is a row of the schedule table as it was written, valid or not.
type Schedule struct {
	ID          int64
	Name        string
	Cron        string
	JobKey      string
	Params      string
	Enabled     bool
	Description string
	Timezone    string
	CronDialect string
	Calendar    *string // nil takes the config's; empty is none
	Overlap     string
	Misfire     string
	TimeoutS    int
	MaxAttempts int
	RetryDelayS *int // nil is DefaultRetryDelayS
	RunAfter    string

	NextFireAt time.Time
	Error      string
	Entry      string    // the entry of the config that Params pick
	ResumeAt   time.Time // the fire that was next when the row turned invalid with no edit
	Edited     bool      // written since it was last validated, so the four above are stale

	definition string
}

// The values of schedule.overlap.
const (
	OverlapSkip  = "skip"
	OverlapQueue = "queue"
	OverlapAllow = "allow"
)

// DefaultRetryDelayS is the first delay between attempts of a schedule that sets none.
const DefaultRetryDelayS = 10

// OverlapPolicy is Overlap without regard to case and blanks, or its default.
func (s Schedule) OverlapPolicy() string { return policy(s.Overlap, OverlapSkip) }

// The values of schedule.misfire.
const (
	MisfireRunOnce = "run_once"
	MisfireSkip    = "skip"
	MisfireRunAll  = "run_all"
)

// MisfirePolicy is Misfire without regard to case and blanks, or its default.
func (s Schedule) MisfirePolicy() string { return policy(s.Misfire, MisfireRunOnce) }

func policy(text, otherwise string) string {
	if text = strings.TrimSpace(text); text == "" {
		return otherwise
	}
	return strings.ToLower(text)
}

// Parents lists the names in RunAfter, each once.
func (s Schedule) Parents() []string {
	var names []string
	for name := range strings.FieldsFuncSeq(s.RunAfter, func(r rune) bool { return r == ',' || r == '，' }) {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// lane goes by id, so that a rename cannot start a second run beside a live one.
func (s Schedule) lane() string { return "#" + strconv.FormatInt(s.ID, 10) }

// newRun is a run of the schedule as it is now. Times that were missed or asked for
// again go in order even where overlap is allowed.
func (s Schedule) newRun(cause Cause, at time.Time) NewRun {
	run := NewRun{
		Schedule: s.Name, JobKey: s.JobKey, Entry: s.Entry, Params: s.Params, Cause: cause, ScheduledAt: at,
		Timezone: s.Timezone, TimeoutS: s.TimeoutS, MaxAttempts: s.MaxAttempts, RetryDelayS: DefaultRetryDelayS,
	}
	if s.RetryDelayS != nil {
		run.RetryDelayS = *s.RetryDelayS
	}
	if s.OverlapPolicy() != OverlapAllow || cause == CauseCatchUp || cause == CauseBackfill {
		run.Lane = s.lane()
	}
	return run
}

const scheduleColumns = `schedule.id, schedule.name, COALESCE(schedule.cron, ''), schedule.job_key, COALESCE(schedule.params, ''),
	schedule.enabled <> 0, COALESCE(schedule.description, ''), COALESCE(schedule.timezone, ''), COALESCE(schedule.cron_dialect, ''),
	schedule.calendar, schedule.overlap, schedule.misfire, COALESCE(schedule.timeout_s, 0), schedule.max_attempts,
	schedule.retry_delay_s, COALESCE(schedule.run_after, ''), schedule.next_fire_at, COALESCE(schedule.error, ''),
	schedule.entry, schedule.resume_at, schedule.edited, schedule.definition`

func scanSchedule(row sqldb.Row) (s Schedule, err error) {
	err = row.Scan(&s.ID, &s.Name, &s.Cron, &s.JobKey, &s.Params, &s.Enabled, &s.Description, &s.Timezone, &s.CronDialect,
		&s.Calendar, &s.Overlap, &s.Misfire, &s.TimeoutS, &s.MaxAttempts, &s.RetryDelayS, &s.RunAfter,
		sqldb.Into(&s.NextFireAt), &s.Error, &s.Entry, sqldb.Into(&s.ResumeAt), &s.Edited, &s.definition)
	return s, err
}

// selectSchedules reads the schedules that the rest of a query picks.
func selectSchedules(ctx context.Context, q sqldb.Querier, rest string, args ...any) ([]Schedule, error) {
	return sqldb.Collect(ctx, q, scanSchedule, "SELECT "+scheduleColumns+" FROM schedule "+rest, args...)
}

// Schedule finds a schedule by its name, or returns [ErrNotFound].
func (s *Store) Schedule(ctx context.Context, name string) (Schedule, error) {
	return scheduleNamed(ctx, s.db, name)
}

func scheduleNamed(ctx context.Context, q sqldb.Querier, name string) (Schedule, error) {
	schedule, err := scanSchedule(q.QueryRowContext(ctx, "SELECT "+scheduleColumns+" FROM schedule WHERE name = ?", name))
	if errors.Is(err, sql.ErrNoRows) {
		err = fmt.Errorf("schedule %q: %w", name, ErrNotFound)
	}
	return schedule, err
}

// SchedulesAfter pages through every schedule in id order.
func (s *Store) SchedulesAfter(ctx context.Context, afterID int64, limit int) ([]Schedule, error) {
	return selectSchedules(ctx, s.db, "WHERE id > ? ORDER BY id LIMIT ?", afterID, limit)
}

// SchedulesByID reads those of the schedules that still exist.
func (s *Store) SchedulesByID(ctx context.Context, ids []int64) ([]Schedule, error) {
	marks, args := in(ids)
	return selectSchedules(ctx, s.db, "WHERE id IN "+marks, args...)
}

// EditedSchedules lists the schedules that were written since they were last validated.
func (s *Store) EditedSchedules(ctx context.Context) ([]int64, error) {
	return sqldb.Collect(ctx, s.db, sqldb.Column[int64], "SELECT id FROM schedule"+s.using("schedule_due")+" WHERE edited = 1")
}
