package cron

import (
	"math/bits"
	"strings"
	"time"
)

const (
	allDays  set = 1<<32 - 2 // 1 to 31
	allWeek  set = 1<<7 - 1  // by time.Weekday
	workWeek set = allWeek &^ (1<<time.Saturday | 1<<time.Sunday)
)

// month is one month of one year, with a calendar's changes to it. Sets of its days count from 1.
type month struct {
	length       int
	firstWeekday int
	marks
}

func monthOf(year, number int, cal *Calendar) month {
	last := time.Date(year, time.Month(number+1), 0, 0, 0, 0, 0, time.UTC)
	length := last.Day()
	return month{length: length, firstWeekday: (int(last.Weekday()) + 36 - length) % 7, marks: cal.marksOf(year, number)}
}

func (m month) days() set { return 1<<(m.length+1) - 2 }

// on returns the days that fall on the given weekdays.
func (m month) on(weekdays set) set {
	const fiveWeeks = 1 | 1<<7 | 1<<14 | 1<<21 | 1<<28
	firstWeek := (weekdays | weekdays<<7) >> m.firstWeekday & allWeek
	return firstWeek * fiveWeeks << 1 & m.days()
}

// nearestWorkingDays moves each day to the nearest working day of the month; the earlier wins a tie.
func (m month) nearestWorkingDays(days set) (nearest set) {
	working := (m.on(workWeek) | m.working) &^ m.removed
	for day := days.from(1); day <= m.length; day = days.from(day + 1) {
		for distance := range m.length {
			if found := working & (1<<day>>distance | 1<<day<<distance); found != 0 {
				nearest.add(found.from(0))
				break
			}
		}
	}
	return nearest
}

// backFromLast turns counts of days before the last into days.
func (m month) backFromLast(counts set) set {
	return set(bits.Reverse64(uint64(counts))) >> (63 - m.length) & m.days()
}

// monthDays is the day-of-month field.
type monthDays struct {
	dates       set // 15
	fromEnd     set // L, L-3
	near        set // 15W
	nearFromEnd set // LW, L-3W
}

func (d *monthDays) in(m month) set {
	days := d.dates&m.days() | m.backFromLast(d.fromEnd)
	if near := d.near | m.backFromLast(d.nearFromEnd); near != 0 {
		days |= m.nearestWorkingDays(near)
	}
	return days
}

// weekdays is the day-of-week field. Its sets are by time.Weekday.
type weekdays struct {
	every set    // FRI
	last  set    // FRIL
	nth   [5]set // FRI#3
}

func (w *weekdays) in(m month) set {
	days := m.on(w.every) | m.on(w.last)&(allWeek<<(m.length-6))
	for week, chosen := range w.nth {
		days |= m.on(chosen) & (allWeek << (7*week + 1))
	}
	if w.every&workWeek == workWeek {
		days |= m.working
	}
	return days
}

// String words the field for a person.
func (w weekdays) String() string {
	var words []string
	name := func(prefix string, days set) {
		for day := days.from(0); day < 7; day = days.from(day + 1) {
			words = append(words, prefix+time.Weekday(day).String()[:3])
		}
	}
	name("", w.every)
	for week, ordinal := range []string{"first", "second", "third", "fourth", "fifth"} {
		name("the "+ordinal+" ", w.nth[week])
	}
	name("the last ", w.last)
	return strings.Join(words, "+")
}
