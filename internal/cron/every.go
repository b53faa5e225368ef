package cron

import (
	"errors"
	"strings"
	"time"
)

// intervalSchedule fires on multiples of an interval since 1970, so that every node and every
// backfill agrees on the times, whenever the schedule was made.
type intervalSchedule struct {
	seconds  int64
	zone     *time.Location
	calendar *Calendar
}

func parseEvery(text string, zone *time.Location) (Schedule, error) {
	interval, err := time.ParseDuration(strings.ToLower(text))
	if days, ok := number(strings.TrimSuffix(text, "D")); ok && strings.HasSuffix(text, "D") && days <= 366*patience {
		interval, err = time.Duration(days)*secondsPerDay*time.Second, nil
	}
	if err != nil || interval < time.Second || interval%time.Second != 0 {
		return nil, errors.New("@every takes a whole number of seconds, written like 90s, 15m, 1h30m or 2d")
	}
	return intervalSchedule{seconds: int64(interval / time.Second), zone: zone}, nil
}

func (s intervalSchedule) On(cal *Calendar) Schedule {
	s.calendar = cal
	return s
}

func (s intervalSchedule) Next(after time.Time) time.Time {
	for from := max(after.Unix(), 0); ; {
		fire := time.Unix(from-from%s.seconds+s.seconds, 0).In(s.zone)
		year, month, day := fire.Date()
		if !s.calendar.marksOf(year, int(month)).removed.has(day) {
			return fire
		}
		// Every zone's midnight is on a quarter hour, so no later day's fire is passed over.
		const quarter = 15 * 60
		from = fire.Unix() - fire.Unix()%quarter + quarter - 1
	}
}
