package ops

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/schedulerd/internal/planner"
	"example.com/schedulerd/internal/store"
)

// What MySQL's columns hold. SQLite is held to the same, so that a schedule can move.
const (
	maxNameChars = 190
	maxTextBytes = 65535
)

func maxChars(column string) int {
	switch column {
	case "params", "description", "run_after":
		return maxTextBytes
	case "cron":
		return 500
	case "timezone":
		return 64
	case "cron_dialect", "overlap", "misfire":
		return 32
	}
	return maxNameChars
}

// checkColumns refuses the edits that the table would not take.
func checkColumns(spec ScheduleSpec, edits []store.ColumnEdit) error {
	if spec.Name == "" || spec.JobKey == "" {
		return refuse(ErrInvalid, "a schedule needs a name and a job_key")
	}
	for _, e := range edits {
		if n, ok := e.To.(int); ok && (n < 0 || n > math.MaxInt32) {
			return refuse(ErrInvalid, "%s: %d is not between 0 and %d", e.Column, n, math.MaxInt32)
		}
		text, _ := e.To.(string)
		switch {
		case e.Column == "name":
			if err := checkName("name", text); err != nil {
				return err
			}
		case !utf8.ValidString(text):
			return refuse(ErrInvalid, "%s: is not UTF-8", e.Column)
		case len(text) > maxTextBytes:
			return refuse(ErrInvalid, "%s: is longer than %d bytes", e.Column, maxTextBytes)
		case utf8.RuneCountInString(text) > maxChars(e.Column):
			return refuse(ErrInvalid, "%s: is longer than %d characters", e.Column, maxChars(e.Column))
		}
	}
	return nil
}

// checkName refuses a name that a URL, run_after or a reader could not tell from another.
func checkName(field, name string) error {
	switch {
	case name == "" || utf8.RuneCountInString(name) > maxNameChars || !utf8.ValidString(name):
		return refuse(ErrInvalid, "%s: must be 1 to %d characters of UTF-8", field, maxNameChars)
	case name != strings.TrimSpace(name) || strings.ContainsFunc(name, unicode.IsControl):
		return refuse(ErrInvalid, "%s: %q has a control character, or a space at one end", field, name)
	case strings.ContainsAny(name, ",，"):
		return refuse(ErrInvalid, "%s: %q has a comma, which separates names in a list", field, name)
	case strings.Trim(name, "./") == "":
		return refuse(ErrInvalid, "%s: %q cannot stand in a URL", field, name)
	}
	return nil
}

// checkYears refuses a time that no run can have, and that a database may not read.
func checkYears(times ...time.Time) error {
	for _, t := range times {
		if year := t.UTC().Year(); !t.IsZero() && (year < 1970 || year > 9999) {
			return refuse(ErrInvalid, "%s is not between the years 1970 and 9999", t.Format(time.RFC3339))
		}
	}
	return nil
}

func (s *Service) checker(ctx context.Context) (*planner.Checker, error) {
	d := s.deps()
	return planner.NewChecker(ctx, d.Store, d.Jobs, d.Planning)
}

// checkRow refuses a row that the planner would mark invalid, in the same words.
func (s *Service) checkRow(ctx context.Context, row store.Schedule) (planner.Plan, error) {
	checker, err := s.checker(ctx)
	if err != nil {
		return planner.Plan{}, err
	}
	plan, err := checker.Check(ctx, row)
	return plan, invalidRow(err)
}

func invalidRow(err error) error {
	if _, ok := errors.AsType[*planner.Invalid](err); ok {
		return refuse(ErrInvalid, "%v", err)
	}
	return err
}

// foresee gives edited schedules the error and next fire that a planner is about to write, so that
// the answer to an edit, or a list with no node serving, does not show those of the old row.
func (s *Service) foresee(ctx context.Context, schedules []Schedule) error {
	edited := map[int64]*Schedule{}
	for i, schedule := range schedules {
		if schedule.Edited {
			edited[schedule.ID] = &schedules[i]
		}
	}
	if len(edited) == 0 {
		return nil
	}
	checker, err := s.checker(ctx)
	if err != nil {
		return err
	}
	rows, err := s.store().SchedulesByID(ctx, slices.Collect(maps.Keys(edited)))
	for _, row := range rows {
		view := edited[row.ID]
		view.Error, view.NextFireAt = "", time.Time{}
		plan, err := checker.Check(ctx, row)
		if invalid, ok := errors.AsType[*planner.Invalid](err); ok {
			view.Error = invalid.Error()
		} else if err != nil {
			return err
		} else if row.Enabled {
			view.NextFireAt = plan.Next(s.store().Now()).UTC()
		}
	}
	return err
}
