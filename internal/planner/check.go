package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/schedulerd/internal/cron"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/registry"
)

// Invalid says why a schedule cannot run. Its text is what schedule.error holds.
type Invalid struct {
	Column string
	Reason string
}

func (e *Invalid) Error() string {
	if strings.HasPrefix(e.Reason, e.Column) {
		return e.Reason
	}
	return e.Column + ": " + e.Reason
}

func invalid(column, format string, args ...any) error {
	return &Invalid{Column: column, Reason: fmt.Sprintf(format, args...)}
}

// A Checker validates schedules against the calendars and the live nodes as they were
// when it was made. It is not safe for concurrent use.
type Checker struct {
	store     *store.Store
	jobs      *registry.Registry
	settings  Settings
	calendars map[string]*cron.Calendar
	live      store.Abilities
	zones     map[string]*time.Location
	named     map[string]*store.Schedule // nil for a name that no schedule has
}

// NewChecker reads the calendars and the live nodes.
func NewChecker(ctx context.Context, st *store.Store, jobs *registry.Registry, settings Settings) (*Checker, error) {
	zone, err := settings.Zone()
	if err != nil {
		return nil, err
	}
	calendars, err := readCalendars(ctx, st)
	if err != nil {
		return nil, fmt.Errorf("read the calendars: %w", err)
	}
	live, err := st.LiveAbilities(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the nodes: %w", err)
	}
	for _, job := range jobs.Jobs() {
		live[job.Key()] = append(live[job.Key()], job.Entries()...)
	}
	return &Checker{
		store: st, jobs: jobs, settings: settings, calendars: calendars, live: live,
		zones: map[string]*time.Location{"": zone}, named: map[string]*store.Schedule{},
	}, nil
}

func readCalendars(ctx context.Context, st *store.Store) (map[string]*cron.Calendar, error) {
	rows, err := st.CalendarDays(ctx)
	if err != nil {
		return nil, err
	}
	days, calendars := map[string][]cron.Day{}, map[string]*cron.Calendar{}
	for _, row := range rows {
		date, err := time.Parse(time.DateOnly, row.Day)
		if err != nil {
			return nil, err
		}
		days[row.Calendar] = append(days[row.Calendar], cron.Day{Date: date, Working: row.Working})
	}
	for name, list := range days {
		calendars[name] = cron.NewCalendar(list)
	}
	return calendars, nil
}

// Check validates a schedule. The error is an [*Invalid], or else the database's.
// The params of a job that only another node has are left for that node to check.
func (c *Checker) Check(ctx context.Context, row store.Schedule) (Plan, error) {
	plan, _, err := c.check(ctx, row)
	if errors.Is(err, errElsewhere) {
		err = nil
	}
	return plan, err
}

// errElsewhere is a row that only another node can judge.
var errElsewhere = errors.New("another node has the job")

func (c *Checker) check(ctx context.Context, row store.Schedule) (plan Plan, entry string, err error) {
	if plan, err = c.Plan(row); err != nil {
		return plan, "", err
	}
	if err := checkPolicies(row); err != nil {
		return plan, "", err
	}
	if err := c.checkParents(ctx, row); err != nil {
		return plan, "", err
	}
	entry, err = c.checkJob(row)
	return plan, entry, err
}

// Plan validates only when a schedule fires.
func (c *Checker) Plan(row store.Schedule) (Plan, error) {
	zone, err := c.zone(strings.TrimSpace(row.Timezone))
	if err != nil {
		return Plan{}, invalid("timezone", "%v", err)
	}
	dialect, err := cron.ParseDialect(cmp.Or(strings.TrimSpace(row.CronDialect), c.settings.CronDialect))
	if err != nil {
		return Plan{}, invalid("cron_dialect", "%v", err)
	}
	if len(row.Parents()) > 0 {
		if strings.TrimSpace(row.Cron) != "" {
			return Plan{}, invalid("run_after", "a schedule has either a cron or run_after; set one of them to NULL")
		}
		return Plan{Zone: zone}, nil
	}
	times, err := cron.Parse(row.Cron, dialect, zone)
	if err != nil {
		return Plan{}, invalid("cron", "%v", err)
	}
	calendar, err := c.calendar(row.Calendar)
	if err != nil {
		return Plan{}, err
	}
	return Plan{Zone: zone, times: times.On(calendar), hasCalendar: calendar != nil}, nil
}

func (c *Checker) zone(name string) (zone *time.Location, err error) {
	if zone = c.zones[name]; zone == nil {
		zone, err = cron.LoadZone(name)
		c.zones[name] = zone
	}
	return zone, err
}

func (c *Checker) calendar(own *string) (*cron.Calendar, error) {
	name := c.settings.Calendar
	if own != nil {
		name = strings.TrimSpace(*own)
	}
	if name == "" {
		return nil, nil
	}
	if calendar, found := c.calendars[name]; found {
		return calendar, nil
	}
	return nil, invalid("calendar", "calendar %q has no rows in calendar_day; load it, or correct the name", name)
}

// maxSeconds is ten years, far below where a Duration overflows.
const maxSeconds = 10 * 366 * 24 * 3600

func checkPolicies(row store.Schedule) error {
	switch {
	case strings.TrimSpace(row.Name) == "" || utf8.RuneCountInString(row.Name) > store.MaxName:
		return invalid("name", "must have 1 to %d characters", store.MaxName)
	case !slices.Contains([]string{store.OverlapSkip, store.OverlapQueue, store.OverlapAllow}, row.OverlapPolicy()):
		return invalid("overlap", "%q is not one of skip, queue, allow", row.Overlap)
	case !slices.Contains([]string{store.MisfireRunOnce, store.MisfireSkip, store.MisfireRunAll}, row.MisfirePolicy()):
		return invalid("misfire", "%q is not one of run_once, skip, run_all", row.Misfire)
	case row.TimeoutS < 0 || row.TimeoutS > maxSeconds:
		return invalid("timeout_s", "%d is not from 0 to %d seconds; NULL or 0 is no timeout", row.TimeoutS, maxSeconds)
	case row.MaxAttempts < 1:
		return invalid("max_attempts", "%d is less than 1; it counts the first attempt too", row.MaxAttempts)
	case row.RetryDelayS != nil && (*row.RetryDelayS < 0 || *row.RetryDelayS > maxSeconds):
		return invalid("retry_delay_s", "%d is not from 0 to %d seconds", *row.RetryDelayS, maxSeconds)
	}
	return nil
}

func (c *Checker) checkJob(row store.Schedule) (entry string, err error) {
	job, here := c.jobs.Job(row.JobKey)
	if !here {
		if c.live.Has(row.JobKey, "") {
			return "", errElsewhere
		}
		return "", invalid("job_key", "no live node has the job %q; the keys are %s", row.JobKey, strings.Join(c.jobs.Keys(), ", "))
	}
	entry = job.Entry([]byte(row.Params))
	if entry != "" && !slices.Contains(job.Entries(), entry) && c.live.Has(row.JobKey, entry) {
		return "", errElsewhere
	}
	defer func() {
		if reason := recover(); reason != nil { // in the job's own Validate
			err = invalid("params", "checking them panicked: %v", reason)
		}
	}()
	if _, err := job.Bind([]byte(row.Params)); err != nil {
		return "", invalid("params", "%v", err)
	}
	return entry, nil
}
