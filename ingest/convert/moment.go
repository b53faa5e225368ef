package convert

import "time"

// moment is a date and a time of day as a file spells them.
type moment struct {
	year, month, day int
	clock
	// offset is the seconds east of UTC, if hasOffset.
	offset    int
	hasOffset bool
}

func momentOf(t time.Time) moment {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	return moment{year: year, month: int(month), day: day, clock: clock{hour, minute, second, t.Nanosecond()}}
}

// instant reads the moment in its own zone if it has one, else in zone.
func (m *moment) instant(zone *time.Location) time.Time {
	if m.hasOffset {
		zone = time.UTC
	}
	return time.Date(m.year, time.Month(m.month), m.day, m.hour, m.minute, m.second-m.offset, m.nanos, zone)
}

func (m *moment) exists() bool {
	if m.month < 1 || m.month > 12 || m.day < 1 || m.minute > 59 || m.second > 59 {
		return false
	}
	days := 30 + (m.month+m.month/8)%2
	if m.month == 2 {
		if days = 28; m.year%4 == 0 && (m.year%100 != 0 || m.year%400 == 0) {
			days = 29
		}
	}
	return m.day <= days && (m.hour < 24 || m.clock == clock{hour: 24})
}

// moment reads a date in a usual spelling, with any time and zone after it.
func (s *scanner) moment(m *moment, f *format) Reason {
	if len(s.rest) > 0 && !isDigit(s.rest[0]) && s.name(weekdayNames) > 0 {
		s.separator()
	}
	reason := s.date(m, f)
	if reason == NotDate || s.done() {
		return reason
	}
	s.char(',')
	if !s.char('T') && !s.char('_') && !s.char('-') {
		s.spaces()
	}
	if !s.clock(&m.clock) || !s.zone(m) || !s.done() {
		return NotDate
	}
	return reason
}

func (s *scanner) date(m *moment, f *format) Reason {
	switch digits := s.digitsAhead(); digits {
	case len("20060102"), len("200601021504"), len("20060102150405"), len("20060102150405000"):
		m.year, _ = s.upTo(4)
		m.month, _ = s.upTo(2)
		m.day, _ = s.upTo(2)
		// Any other year is likelier a day and month, or no date at all.
		return unless(NotDate, m.year >= 1900 && m.year < 2200 || m.year == 2999 || m.year == 9999)
	case len("2006"):
		return s.yearFirstDate(m)
	case 0, 1, 2:
		return s.yearLastDate(m, f)
	}
	return NotDate
}

func unless(reason Reason, ok bool) Reason {
	if ok {
		return accepted
	}
	return reason
}

func (s *scanner) yearFirstDate(m *moment) Reason {
	m.year, _ = s.upTo(4)
	if !s.after("年") {
		return NotDate
	}
	var digits int
	if m.month, digits = s.upTo(2); digits == 0 {
		m.month = s.monthName()
	}
	if !s.after("月") {
		return NotDate
	}
	m.day, digits = s.upTo(2)
	if len(s.rest) > 0 && s.rest[0] > '~' {
		s.word("日", "号")
	} else if s.digitsAhead() > 0 {
		return NotDate
	} else {
		s.word(" 日")
	}
	return unless(NotDate, digits > 0)
}

// after takes what follows a field: a separator, or its Chinese unit.
func (s *scanner) after(unit string) bool {
	if len(s.rest) > 1 && isDigit(s.rest[1]) && (s.char('-') || s.char('/')) {
		return true
	}
	separated := s.separator()
	if len(s.rest) > 0 && s.rest[0] == unit[0] && s.word(unit) {
		s.spaces()
		return true
	}
	return separated
}

// yearLastDate reads 4 Mar 2026, March 4th, 2026 and 13/3/2026. Where the
// order or the century is open, only a format can settle it.
func (s *scanner) yearLastDate(m *moment, f *format) Reason {
	first, firstNamed := s.dayOrMonth()
	s.separator()
	second, secondNamed := s.dayOrMonth()
	s.separator()
	var digits int
	if m.year, digits = s.number(); first < 0 || second < 0 || firstNamed && secondNamed || digits == 0 || digits == 3 || digits > 4 {
		return NotDate
	}
	order := f.order
	switch {
	case firstNamed:
		order = monthFirst
	case secondNamed:
		order = dayFirst
	case order == unknownOrder && (first > 12 || first == second):
		order = dayFirst
	case order == unknownOrder && second > 12:
		order = monthFirst
	}
	if m.day, m.month = first, second; order == monthFirst {
		m.day, m.month = second, first
	}
	if digits == 2 && f.shortYear() {
		m.year = 1969 + (m.year+31)%100 // as time.Parse has it
		digits = 4
	}
	return unless(AmbiguousDate, digits == 4 && (order == dayFirst || order == monthFirst))
}

// dayOrMonth returns -1 if neither comes next.
func (s *scanner) dayOrMonth() (value int, named bool) {
	if value, digits := s.number(); digits > 0 {
		if s.word("st", "nd", "rd", "th"); digits > 2 {
			return -1, false
		}
		return value, false
	}
	if month := s.monthName(); month > 0 {
		return month, true
	}
	return -1, false
}
