// Package cron reads Unix, Spring and Quartz cron expressions and works out when they fire.
package cron

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Schedule is a parsed expression in a time zone. It never changes, so goroutines may share it.
type Schedule interface {
	// Next returns the first fire strictly after the given time, on a whole second and in the
	// schedule's zone, or the zero time if there is none.
	Next(after time.Time) time.Time
	// On returns the same schedule under a calendar. A nil calendar changes nothing.
	On(cal *Calendar) Schedule
}

// ErrNever marks an expression that no date can match, such as 30 February.
var ErrNever = errors.New("never fires")

// maxLength is well above the longest useful expression, which lists every value of every field.
const maxLength = 2048

// Parse reads an expression that fires in zone. Five fields are Unix and seven are Quartz; the
// dialect settles six. An expression whose years have run out is valid, and has no next fire.
func Parse(expr string, dialect Dialect, zone *time.Location) (Schedule, error) {
	if len(expr) > maxLength {
		return nil, fmt.Errorf("cron is %d bytes long; the limit is %d", len(expr), maxLength)
	}
	schedule, err := parse(split(expr), dialect, zone)
	if err != nil {
		return nil, fmt.Errorf("cron %q: %w", strings.TrimSpace(expr), err)
	}
	return schedule, nil
}

func parse(fields []string, dialect Dialect, zone *time.Location) (Schedule, error) {
	switch {
	case len(fields) == 0:
		return nil, errors.New(`is empty; write, for example, "0 30 2 * * ?" for 02:30 each day`)
	case strings.Contains(fields[0], "TZ="):
		return nil, errors.New("a zone does not go in the expression; set the schedule's timezone")
	case strings.HasPrefix(fields[0], "@EVERY"):
		return parseEvery(strings.TrimPrefix(strings.Join(fields, ""), "@EVERY"), zone)
	case strings.HasPrefix(fields[0], "@"):
		return parseMacro(strings.Join(fields, " "), zone)
	}
	p, err := readFields(fields, dialect)
	if err != nil {
		return nil, err
	}
	if !p.everFires() {
		return nil, fmt.Errorf("%w: no date has that day in that month and year", ErrNever)
	}
	return &clockSchedule{pattern: p, zone: zone}, nil
}

func parseMacro(name string, zone *time.Location) (Schedule, error) {
	var expr string
	switch name {
	case "@HOURLY":
		expr = "0 * * * *"
	case "@DAILY", "@MIDNIGHT":
		expr = "0 0 * * *"
	case "@WEEKLY":
		expr = "0 0 * * SUN"
	case "@MONTHLY":
		expr = "0 0 1 * *"
	case "@YEARLY", "@ANNUALLY":
		expr = "0 0 1 1 *"
	default:
		return nil, errors.New("is not a macro; use @hourly, @daily, @weekly, @monthly, @yearly or @every 90s")
	}
	return parse(strings.Fields(expr), Unix, zone)
}

// Upcoming returns the next n fires after the given time, or fewer if the schedule ends.
func Upcoming(s Schedule, after time.Time, n int) []time.Time {
	var fires []time.Time
	for len(fires) < n {
		if after = s.Next(after); after.IsZero() {
			break
		}
		fires = append(fires, after)
	}
	return fires
}

// Latest returns the last fire in (after, until], or the zero time if there is none.
// It bisects, so a year's downtime of an every-second schedule costs about 25 calls of Next.
func Latest(s Schedule, after, until time.Time) time.Time {
	var latest time.Time
	for low, high := after.Unix(), until.Unix(); low < high; {
		middle := low + (high-low)/2
		if fire := s.Next(time.Unix(middle, 0)); fire.IsZero() || fire.Unix() > high {
			high = middle
		} else {
			latest, low = fire, fire.Unix()
		}
	}
	return latest
}
