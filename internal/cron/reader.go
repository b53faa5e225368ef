package cron

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	weekdayField = "day of week"
	yearField    = "year"
)

// reader turns fields into a pattern by one dialect's rules.
type reader struct {
	dialect Dialect
	// extended is set when the text has a clear meaning, though the dialect's own parser would refuse it.
	extended bool
}

// quartzOnly notes syntax that Spring's own parser lacks.
func (r *reader) quartzOnly(used bool) {
	r.extended = r.extended || used && r.dialect != Quartz
}

// read takes six fields, or seven with the year.
func (r *reader) read(fields []string) (p pattern, err error) {
	err = cmp.Or(
		r.list(field{name: "second", max: 59}, fields[0], p.seconds.add),
		r.list(field{name: "minute", max: 59}, fields[1], p.minutes.add),
		r.list(field{name: "hour", max: 23}, fields[2], p.hours.add),
		r.monthDays(fields[3], &p.monthDays),
		r.list(field{name: "month", min: 1, max: 12, nameOf: monthName}, fields[4], p.months.add),
		r.weekdays(fields[5], &p.weekdays),
	)
	if err == nil && len(fields) == 7 && fields[6] != "*" {
		err = r.list(field{name: yearField, min: firstYear, max: lastYear}, fields[6], p.years.add)
	}
	if err == nil {
		p.eitherDay, err = r.joinDays(fields[3], fields[5])
	}
	return p, err
}

// joinDays reports whether a date needs only one of the two day fields to match.
func (r *reader) joinDays(monthDay, weekday string) (either bool, err error) {
	if r.dialect == Unix {
		// As in Vixie cron, a field that starts with a star does not count as a choice of days, even */2.
		return !strings.ContainsAny(monthDay[:1]+weekday[:1], "*?"), nil
	}
	if r.dialect == Quartz {
		if !isAny(monthDay) && !isAny(weekday) {
			return false, errors.New("Quartz takes a day of month or a day of week, not both; put ? in one of them") //nolint:staticcheck // Quartz is a name
		}
		r.extended = r.extended || (monthDay == "?") == (weekday == "?")
	}
	return false, nil
}

func isAny(text string) bool { return text == "*" || text == "?" }

func (r *reader) monthDays(text string, days *monthDays) error {
	f := field{name: "day of month", min: 1, max: 31}
	if isAny(text) {
		days.dates = allDays
		return nil
	}
	for term := range strings.SplitSeq(text, ",") {
		day, nearest := strings.CutSuffix(term, "W")
		var n int
		var err error
		switch {
		case strings.HasPrefix(day, "L") && nearest:
			n, err = r.daysBeforeLast(day)
			days.nearFromEnd.add(n)
			r.quartzOnly(n > 0)
		case strings.HasPrefix(day, "L"):
			n, err = r.daysBeforeLast(day)
			days.fromEnd.add(n)
		case nearest:
			n, err = r.value(f, day)
			days.near.add(n)
		default:
			err = r.term(f, term, days.dates.add)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) daysBeforeLast(text string) (int, error) {
	if text == "L" {
		return 0, nil
	}
	if n, ok := number(strings.TrimPrefix(text, "L-")); ok && n <= 30 {
		return n, nil
	}
	return 0, fmt.Errorf("day of month %q is not L, LW, or L-1 to L-30", text)
}

func (r *reader) weekdays(text string, days *weekdays) error {
	if isAny(text) {
		days.every = allWeek
		return nil
	}
	f := field{name: weekdayField, max: 7, nameOf: func(n int) string { return time.Weekday(n % 7).String() }}
	if r.dialect == Quartz {
		f.min, f.nameOf = 1, func(n int) string { return time.Weekday(n - 1).String() }
		r.extended = r.extended || strings.Contains(text, ",") && (strings.Contains(text, "L") || strings.Count(text, "#") > 1)
	}
	for term := range strings.SplitSeq(text, ",") {
		if err := r.weekday(f, term, days); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) weekday(f field, term string, days *weekdays) error {
	if term == "L" && r.dialect == Quartz {
		term = "SAT" // the last day of Quartz's week
	}
	into := &days.every
	day, ordinal, numbered := strings.Cut(term, "#")
	if numbered {
		n, ok := number(ordinal)
		if !ok || n == 0 {
			return fmt.Errorf("%s %q needs 1 to 5 after the #", f.name, term)
		}
		if n > len(days.nth) {
			return fmt.Errorf("%w: no month has %d of one weekday", ErrNever, n)
		}
		into = &days.nth[n-1]
	} else if name, last := strings.CutSuffix(term, "L"); last && name != "" {
		day, into = name, &days.last
	}
	add := func(n int) { into.add((n - f.min) % 7) }
	if into == &days.every {
		return r.term(f, term, add)
	}
	n, err := r.value(f, day)
	if err == nil {
		add(n)
	}
	return err
}
