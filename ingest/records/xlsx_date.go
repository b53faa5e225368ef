package records

import (
	"bytes"
	"math"
	"strconv"
	"time"
)

// Days are counted from 30 December 1899, which is right from March 1900 on.
const (
	daySeconds     = 24 * 60 * 60
	serialOf1904   = 1462
	serialOf1970   = 25569
	firstSerial    = -693593 // 1 January of the year 1
	serialPastLast = 2958466 // 1 January 10000
	// falseLeapDay is 29 February 1900, which only Excel's calendar has.
	falseLeapDay = 60
)

// appendSerial spells a count of days, to the second. It gives the kind Number, and appends nothing,
// for a count that no date has, such as 20260304 typed into a date cell.
func appendSerial(dst []byte, serial float64, shows shownAs, from1904 bool) ([]byte, Kind) {
	if math.Abs(serial) >= serialPastLast {
		return dst, Number
	}
	seconds := int64(math.Round(serial * daySeconds))
	day := seconds / daySeconds
	switch {
	case shows == asDuration, shows == asClock && day <= falseLeapDay, seconds >= 0 && day == 0:
		return appendDuration(dst, seconds), Time
	case from1904:
		seconds += serialOf1904 * daySeconds
	case day == falseLeapDay:
		return append(dst, "1900-02-29"...), Error
	case day > 0 && day < falseLeapDay:
		seconds += daySeconds
	}
	if seconds < firstSerial*daySeconds || seconds >= serialPastLast*daySeconds {
		return dst, Number
	}
	return appendMoment(dst, time.Unix(seconds-serialOf1970*daySeconds, 0).UTC()), Date
}

// appendMoment is AppendFormat without its cost of reading a layout for every cell.
func appendMoment(dst []byte, moment time.Time) []byte {
	year, month, day := moment.Date()
	dst = appendPair(appendPair(dst, year/100), year%100)
	dst = appendPair(append(dst, '-'), int(month))
	dst = appendPair(append(dst, '-'), day)
	if hour, minute, second := moment.Clock(); hour+minute+second > 0 {
		return appendDuration(append(dst, ' '), int64(hour*3600+minute*60+second))
	}
	return dst
}

func appendDuration(dst []byte, seconds int64) []byte {
	if seconds < 0 {
		dst, seconds = append(dst, '-'), -seconds
	}
	if seconds < 10*3600 {
		dst = append(dst, '0')
	}
	dst = strconv.AppendInt(dst, seconds/3600, 10)
	dst = appendPair(append(dst, ':'), int(seconds/60%60))
	return appendPair(append(dst, ':'), int(seconds%60))
}

func appendPair(dst []byte, n int) []byte {
	const digits = "0123456789"
	return append(dst, digits[n/10%10], digits[n%10])
}

// appendISODate spells a date that a strict workbook stores as ISO 8601 text. Excel ignores a
// trailing Z, so we do too. Any other spelling stays text, for the converter to judge.
func appendISODate(dst, value []byte) ([]byte, Kind) {
	text := string(bytes.TrimSuffix(value, []byte("Z")))
	for _, layout := range [...]string{"2006-01-02T15:04:05", time.DateOnly, "2006-01-02T15:04"} {
		if moment, err := time.Parse(layout, text); err == nil {
			return appendMoment(dst, moment.Round(time.Second)), Date
		}
	}
	if clock, err := time.Parse(time.TimeOnly, text); err == nil {
		midnight := time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)
		return appendDuration(dst, int64(clock.Sub(midnight).Round(time.Second).Seconds())), Time
	}
	if units, ok := bytes.CutPrefix(value, []byte("PT")); ok {
		if duration, err := time.ParseDuration(string(bytes.ToLower(units))); err == nil {
			return appendDuration(dst, int64(duration.Round(time.Second).Seconds())), Time
		}
	}
	return append(dst, value...), Text
}
