package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// A fire is overdue once it is this late, which no busy node explains.
const overdueShownAfter = time.Minute

// ScheduleView is a schedule with how it stands.
type ScheduleView struct {
	ID int64 `json:"id"`
	ScheduleSpec
	NextFireAt  time.Time `json:"next_fire_at,omitzero"`
	Error       string    `json:"error" doc:"Why the row is invalid and does not run"`
	LastRun     *RunBrief `json:"last_run,omitempty" doc:"The run in progress, else the last that ended"`
	Failure     *RunBrief `json:"failure,omitempty" doc:"The last run that failed, until one completes"`
	LastSuccess time.Time `json:"last_success_at,omitzero"`
	Edited      bool      `json:"-"` // since a planner wrote NextFireAt and Error
}

// RunBrief is what a list of schedules shows of a run.
type RunBrief struct {
	ID          int64     `json:"id"`
	State       string    `json:"state"`
	Result      string    `json:"result"`
	Message     string    `json:"message"`
	ScheduledAt time.Time `json:"scheduled_at,omitzero"`
	StartedAt   time.Time `json:"started_at,omitzero"`
	FinishedAt  time.Time `json:"finished_at,omitzero"`
}

// The states that schedules can be listed by.
const (
	ListEnabled = "enabled"
	ListPaused  = "paused"
	ListInvalid = "invalid"
	ListFailing = "failing"
	ListOverdue = "overdue"
)

// ScheduleFilter picks schedules. Zero fields do not filter.
type ScheduleFilter struct {
	Search string // in the name, job key or description, in any case
	State  string
	After  string // a name
	Limit  int
}

// inState is the condition for a state; any other text is every schedule.
func (s *Store) inState(state string) (c condition) {
	switch state {
	case ListEnabled:
		return c.and("enabled <> 0")
	case ListPaused:
		return c.and("enabled = 0")
	case ListInvalid:
		return c.and("invalid = 1")
	case ListFailing:
		return c.and("enabled <> 0 AND name IN (SELECT schedule_name FROM schedule_status WHERE failed_run_id IS NOT NULL)")
	case ListOverdue:
		return c.and("edited = 0 AND next_fire_at < ?", sqldb.At(s.Now().Add(-overdueShownAfter)))
	}
	return c
}

// ListSchedules returns schedules in name order.
func (s *Store) ListSchedules(ctx context.Context, f ScheduleFilter) ([]ScheduleView, error) {
	c, order := s.inState(f.State).andIf(f.After != "", "name > ?", f.After), "name"
	if f.Search != "" {
		like := "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(f.Search) + "%"
		term := s.dialect.Pick("LOWER(%s) LIKE LOWER(?) ESCAPE '!'", "%s LIKE ? ESCAPE '!'")
		c = c.and(fmt.Sprintf("("+term+" OR "+term+" OR "+term+")", "name", "job_key", "description"), like, like, like)
	}
	if f.Search != "" || f.State != "" && f.State != ListEnabled {
		// Few rows match, so sorting them beats looking up every row in name order.
		order = s.dialect.Pick("CONCAT(name)", "+name")
	}
	ids, err := sqldb.Collect(ctx, s.db, sqldb.Column[int64],
		"SELECT id FROM schedule"+c.where()+" ORDER BY "+order+" LIMIT ?", c.then(f.Limit)...)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	marks, args := in(ids)
	return s.viewSchedules(ctx, "id IN "+marks, args...)
}

// GetSchedule returns one schedule, or ErrNotFound.
func (s *Store) GetSchedule(ctx context.Context, name string) (ScheduleView, error) {
	return onlyRow(s.viewSchedules(ctx, "name = ?", name))
}

func (s *Store) viewSchedules(ctx context.Context, where string, args ...any) ([]ScheduleView, error) {
	views, err := sqldb.Collect(ctx, s.db, scanScheduleView, `
		SELECT id, name, cron, job_key, params, enabled <> 0, description, timezone, cron_dialect,
		       CASE WHEN calendar = '' THEN '`+NoCalendar+`' ELSE calendar END, overlap, misfire, timeout_s, max_attempts,
		       COALESCE(retry_delay_s, ?), run_after, next_fire_at, error, edited,
		       last_run_id, last_result, last_finished_at, last_success_at, failed_run_id
		FROM schedule LEFT JOIN schedule_status ON schedule_name = name
		WHERE `+where+` ORDER BY name`, append([]any{DefaultRetryDelayS}, args...)...)
	if err != nil || len(views) == 0 {
		return nil, err
	}
	return views, s.fillBriefs(ctx, views)
}

func scanScheduleView(row sqldb.Row) (v ScheduleView, err error) {
	var params string
	last, failure := RunBrief{State: string(Over)}, RunBrief{State: string(Over)}
	err = row.Scan(&v.ID, &v.Name, zeroIfNull(&v.Cron), &v.JobKey, zeroIfNull(&params), &v.Enabled, zeroIfNull(&v.Description),
		zeroIfNull(&v.Timezone), zeroIfNull(&v.CronDialect), zeroIfNull(&v.Calendar), &v.Overlap, &v.Misfire,
		zeroIfNull(&v.TimeoutS), &v.MaxAttempts, &v.RetryDelayS, zeroIfNull(&v.RunAfter), sqldb.Into(&v.NextFireAt), zeroIfNull(&v.Error),
		&v.Edited, zeroIfNull(&last.ID), zeroIfNull(&last.Result), sqldb.Into(&last.FinishedAt), sqldb.Into(&v.LastSuccess), zeroIfNull(&failure.ID))
	v.Params = ShownJSON(params)
	if last.ID != 0 {
		v.LastRun = &last
	}
	if failure.ID != 0 {
		v.Failure = &failure
	}
	return v, err
}

// fillBriefs completes each schedule's runs from their rows. One that has been purged keeps what schedule_status knows.
func (s *Store) fillBriefs(ctx context.Context, views []ScheduleView) error {
	running, err := s.runningBySchedule(ctx)
	if err != nil {
		return err
	}
	briefs := map[int64][]*RunBrief{}
	var ids []int64
	for i := range views {
		if id, ok := running[views[i].Name]; ok {
			views[i].LastRun = &RunBrief{ID: id}
		}
		for _, brief := range []*RunBrief{views[i].LastRun, views[i].Failure} {
			if brief != nil {
				ids, briefs[brief.ID] = append(ids, brief.ID), append(briefs[brief.ID], brief)
			}
		}
	}
	runs, err := s.viewRuns(ctx, ids)
	for _, r := range runs {
		for _, brief := range briefs[r.ID] {
			*brief = RunBrief{r.ID, r.State, r.Result, r.Message, r.ScheduledAt, r.StartedAt, r.FinishedAt}
		}
	}
	return err
}

func (s *Store) runningBySchedule(ctx context.Context) (map[string]int64, error) {
	runs, err := sqldb.Collect(ctx, s.db, func(row sqldb.Row) (r RunView, err error) {
		err = row.Scan(&r.ScheduleName, &r.ID)
		return r, err
	}, "SELECT schedule_name, id FROM "+s.runsBy(byQueue)+" WHERE state = 'running'")
	newest := make(map[string]int64, len(runs))
	for _, r := range runs {
		newest[r.ScheduleName] = max(newest[r.ScheduleName], r.ID)
	}
	return newest, err
}

// ListFollowers names the schedules whose run_after names this one.
func (s *Store) ListFollowers(ctx context.Context, name string) ([]string, error) {
	// schedule_parent knows only the rows that a planner has checked.
	rows, err := selectSchedules(ctx, s.db, "WHERE INSTR(run_after, ?) > 0 AND name <> ?", name, name)
	var names []string
	for _, row := range rows {
		if slices.Contains(row.Parents(), name) {
			names = append(names, row.Name)
		}
	}
	return names, err
}

// CountOnCalendar counts the schedules that name a calendar.
func (s *Store) CountOnCalendar(ctx context.Context, calendar string) (n int, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT COUNT(*) FROM schedule WHERE calendar = ?", calendar).Scan(&n)
	return n, err
}
