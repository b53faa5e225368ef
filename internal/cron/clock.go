package cron

import (
	"math"
	"time"
)

// clockSchedule fires when a zone's wall clock matches a pattern.
//
// Across a clock change, a fixed time of day that is skipped fires once, at the end of the gap, and
// one that repeats fires on the first pass. A pattern for every hour just follows the clock.
type clockSchedule struct {
	pattern
	zone     *time.Location
	calendar *Calendar
}

func (s *clockSchedule) On(cal *Calendar) Schedule {
	under := *s
	under.calendar = cal
	return &under
}

func (s *clockSchedule) Next(after time.Time) time.Time {
	fixed := s.hours != allHours
	from := after.Unix() + 1
	for current := periodAt(after.Unix(), s.zone); ; {
		if fixed && from-secondsPerDay < current.start {
			repeated := periodAt(current.start-1, s.zone).offset - current.offset
			from = max(from, current.start+repeated)
		}
		wall, found := s.next(from+current.offset, s.calendar)
		if found && wall-current.offset < current.end {
			return time.Unix(wall-current.offset, 0).In(s.zone)
		}
		// With no match ahead, only a clock that is about to go back can bring one.
		if !found && current.end > from+secondsPerDay {
			return time.Time{}
		}
		following := periodAt(current.end, s.zone)
		if found && fixed && wall < current.end+following.offset {
			return time.Unix(current.end, 0).In(s.zone)
		}
		from, current = current.end, following
	}
}

// period is a stretch [start, end) of Unix time in which a zone's offset does not change.
type period struct{ start, end, offset int64 }

func periodAt(instant int64, zone *time.Location) period {
	t := time.Unix(instant, 0).In(zone)
	_, offset := t.Zone()
	p := period{start: math.MinInt64, end: math.MaxInt64, offset: int64(offset)}
	start, end := t.ZoneBounds()
	if !start.IsZero() {
		p.start = start.Unix()
	}
	if !end.IsZero() {
		p.end = end.Unix()
	}
	if p.end <= instant {
		p.end += secondsPerDay // past its table of changes, ZoneBounds ends a leap year a day early
	}
	return p
}
