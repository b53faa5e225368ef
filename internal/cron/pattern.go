package cron

import "time"

const (
	firstYear = 1970
	lastYear  = 2199
	// patience is how many years ahead an expression with no year is searched.
	// The longest wait is 40 years, for 29 February on a given weekday across 2100.
	patience = 50

	secondsPerDay = 24 * 60 * 60
	allHours      = 1<<24 - 1
)

// pattern matches readings of a wall clock. It knows nothing of zones.
type pattern struct {
	seconds, minutes, hours, months set
	monthDays                       monthDays
	weekdays                        weekdays
	eitherDay                       bool
	years                           years
}

// years is the year field. Empty means every year.
type years [(lastYear-firstYear)/64 + 1]set

func (y *years) add(year int) { y[(year-firstYear)/64].add((year - firstYear) % 64) }

func (y *years) has(year int) bool {
	return *y == years{} || year >= firstYear && year <= lastYear && y[(year-firstYear)/64].has((year-firstYear)%64)
}

func (p *pattern) everFires() bool {
	_, ok := p.nextDate(time.Unix(0, 0).UTC(), nil)
	return ok
}

// next returns the first match at or after wall. Both are wall-clock readings, as seconds since 1970.
func (p *pattern) next(wall int64, cal *Calendar) (int64, bool) {
	now := time.Unix(wall, 0).UTC()
	second, ok := p.nextTimeOfDay(now.Clock())
	if !ok {
		now = now.Add(secondsPerDay * time.Second)
	}
	midnight, found := p.nextDate(now, cal)
	if midnight > wall {
		second, _ = p.nextTimeOfDay(0, 0, 0)
	}
	return midnight + int64(second), found
}

// nextTimeOfDay returns the first match on the same day, in seconds since midnight.
func (p *pattern) nextTimeOfDay(hour, minute, second int) (int, bool) {
	if second = p.seconds.from(second); second > 59 {
		minute, second = minute+1, p.seconds.from(0)
	}
	if next := p.minutes.from(minute); next > 59 {
		hour, minute, second = hour+1, p.minutes.from(0), p.seconds.from(0)
	} else if next > minute {
		minute, second = next, p.seconds.from(0)
	}
	if next := p.hours.from(hour); next > hour {
		hour, minute, second = next, p.minutes.from(0), p.seconds.from(0)
	}
	return hour*3600 + minute*60 + second, hour < 24
}

// nextDate returns the midnight of the first matching date that is not before from's.
func (p *pattern) nextDate(from time.Time, cal *Calendar) (int64, bool) {
	year, fromMonth, day := from.Date()
	limit := lastYear
	if p.years == (years{}) {
		limit = year + patience
	}
	for number := int(fromMonth); year <= limit; year, number, day = year+1, 1, 1 {
		if !p.years.has(year) {
			continue
		}
		for ; number <= 12; number, day = number+1, 1 {
			if !p.months.has(number) {
				continue
			}
			if found := p.daysIn(monthOf(year, number, cal)).from(day); found <= 31 {
				return time.Date(year, time.Month(number), found, 0, 0, 0, 0, time.UTC).Unix(), true
			}
		}
	}
	return 0, false
}

func (p *pattern) daysIn(m month) set {
	byDate, byWeekday := p.monthDays.in(m), p.weekdays.in(m)
	if p.eitherDay {
		return (byDate | byWeekday) &^ m.removed
	}
	return byDate & byWeekday &^ m.removed
}
