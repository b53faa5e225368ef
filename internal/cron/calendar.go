package cron

import "time"

// Day is one entry of a calendar.
type Day struct {
	// Date gives the year, month and day; its time and zone are ignored.
	Date time.Time
	// Working makes the date a working day. Otherwise the date is removed.
	Working bool
}

// Calendar holds holidays and make-up working days.
//
// No schedule fires on a removed date. A working day is added to the schedules that name all of
// Monday to Friday. W and LW count both, and so move to the nearest real working day.
type Calendar struct {
	months map[int]marks
}

// marks are a calendar's days in one month.
type marks struct{ removed, working set }

// NewCalendar builds a calendar. A date listed both ways is removed.
func NewCalendar(days []Day) *Calendar {
	cal := &Calendar{months: map[int]marks{}}
	for _, entry := range days {
		year, month, day := entry.Date.Date()
		m := cal.marksOf(year, int(month))
		if entry.Working {
			m.working.add(day)
		} else {
			m.removed.add(day)
		}
		cal.months[year*12+int(month)] = m
	}
	return cal
}

func (c *Calendar) marksOf(year, month int) marks {
	if c == nil {
		return marks{}
	}
	return c.months[year*12+month]
}
