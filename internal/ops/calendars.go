package ops

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/schedulerd/internal/store"
)

// Calendar sums up one calendar.
type Calendar struct {
	Name     string `json:"name"`
	Holidays int    `json:"holidays"`
	Workdays int    `json:"workdays"`
	First    string `json:"first" format:"date"`
	Last     string `json:"last" format:"date"`
}

// CalendarDay is a date that a calendar removes, or makes a working day.
type CalendarDay struct {
	Calendar string `json:"-"`
	Day      string `json:"day" format:"date"`
	Working  bool   `json:"working"`
	Note     string `json:"note"`
}

// Calendars lists the calendars by name.
func (s *Service) Calendars(ctx context.Context, a Actor) ([]Calendar, error) {
	if err := a.Need(Read); err != nil {
		return nil, err
	}
	days, err := s.store().CalendarDays(ctx)
	return sumCalendars(days), err
}

// sumCalendars takes days in order of calendar and date.
func sumCalendars(days []store.CalendarDay) []Calendar {
	var calendars []Calendar
	for i, day := range days {
		if i == 0 || day.Calendar != days[i-1].Calendar {
			calendars = append(calendars, Calendar{Name: day.Calendar, First: day.Day})
		}
		c := &calendars[len(calendars)-1]
		c.Last = day.Day
		if day.Working {
			c.Workdays++
		} else {
			c.Holidays++
		}
	}
	return calendars
}

// CalendarDays lists a calendar's days in order.
func (s *Service) CalendarDays(ctx context.Context, a Actor, name string) ([]CalendarDay, error) {
	if err := a.Need(Read); err != nil {
		return nil, err
	}
	rows, err := s.daysOf(ctx, name)
	if err == nil && len(rows) == 0 {
		return nil, refuse(ErrNotFound, "there is no calendar named %q", name)
	}
	days := make([]CalendarDay, len(rows))
	for i, row := range rows {
		days[i] = CalendarDay(row)
	}
	return days, err
}

func (s *Service) daysOf(ctx context.Context, name string) ([]store.CalendarDay, error) {
	days, err := s.store().CalendarDays(ctx)
	return slices.DeleteFunc(days, func(day store.CalendarDay) bool { return day.Calendar != name }), err
}

// LoadCalendar loads a CSV file or workbook of dates. Holidays are announced a year at a time, so
// the file replaces only the years that it covers, unless replace is set.
func (s *Service) LoadCalendar(ctx context.Context, a Actor, name string, file io.Reader, replace bool) (Calendar, error) {
	if err := a.Need(Change); err != nil {
		return Calendar{}, err
	}
	if err := checkName("calendar", name); err != nil {
		return Calendar{}, err
	}
	if name == store.NoCalendar {
		return Calendar{}, refuse(ErrInvalid, "calendar: %q means no calendar; pick another name", name)
	}
	days, err := readCalendar(ctx, name, file)
	if err != nil {
		return Calendar{}, err
	}
	detail := fmt.Sprintf("%d days, %s to %s", len(days), days[0].Day, days[len(days)-1].Day)
	if !replace {
		old, err := s.daysOf(ctx, name)
		if err != nil {
			return Calendar{}, err
		}
		days = withOtherYears(days, old)
	}
	return sumCalendars(days)[0], s.record(ctx, a, "calendar.load", name, func(tx *sql.Tx) (string, error) {
		return detail, s.store().ReplaceCalendar(ctx, tx, name, days)
	})
}

// withOtherYears adds the old days that are outside the years that days covers. A year's notice
// often starts with the last days of the year before: those add to that year, and do not replace it.
func withOtherYears(days, old []store.CalendarDay) []store.CalendarDay {
	covered := map[string]bool{} // years, and dates
	for _, day := range days {
		covered[day.Day] = true
		if year, monthDay, _ := strings.Cut(day.Day, "-"); monthDay > "01-07" && monthDay < "12-20" {
			covered[year] = true
		}
	}
	for _, day := range old {
		if year, _, _ := strings.Cut(day.Day, "-"); !covered[year] && !covered[day.Day] {
			days = append(days, day)
		}
	}
	slices.SortFunc(days, byDate)
	return days
}

func byDate(a, b store.CalendarDay) int { return strings.Compare(a.Day, b.Day) }

// DeleteCalendar removes a calendar that nothing uses.
func (s *Service) DeleteCalendar(ctx context.Context, a Actor, name string) error {
	if err := a.Need(Change); err != nil {
		return err
	}
	days, err := s.CalendarDays(ctx, a, name)
	if err != nil {
		return err
	}
	switch users, err := s.store().CountOnCalendar(ctx, name); {
	case err != nil:
		return err
	case users > 0:
		return refuse(ErrConflict, "the calendar %q is named by schedules (%d), which would stop running; change them first", name, users)
	case name == s.deps().Planning.Calendar:
		return refuse(ErrConflict, "the calendar %q is the config's; change that first", name)
	}
	return s.record(ctx, a, "calendar.delete", name, func(tx *sql.Tx) (string, error) {
		return fmt.Sprintf("%d days", len(days)), s.store().ReplaceCalendar(ctx, tx, name, nil)
	})
}
