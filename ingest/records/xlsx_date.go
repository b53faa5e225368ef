package records

import (
	"bytes"
	"math"
	"strconv"
	"time"
)

// Days are counted from 30 December 1899, which is right from March 1900 on.
const (
	dayMillis      = 24 * 60 * 60 * 1000
	serialOf1904   = 1462
	serialOf1970   = 25569
	firstSerial    = -693593 // 1 January of the year 1
	serialPastLast = 2958466 // 1 January 10000
	// falseLeapDay is 29 February 1900, which only Excel's calendar has.
	falseLeapDay = 60
)

// appendSerial spells a count of days. It gives the kind Number, and appends nothing, for a count
// that no date has, such as 20260304 typed into a date cell.
func appendSerial(dst []byte, serial float64, format cellFormat, from1904 bool) ([]byte, Kind) {
	if math.Abs(serial) >= serialPastLast {
		return dst, Number
	}
	millis := format.round(int64(math.Round(serial * dayMillis)))
	day := millis / dayMillis
	switch {
	case format.shows == asDuration, format.shows == asClock && day <= falseLeapDay, millis >= 0 && day == 0:
		return appendDuration(dst, millis), Time
	case from1904:
		millis += serialOf1904 * dayMillis
	case day == falseLeapDay:
		return append(dst, "1900-02-29"...), Error
	case day > 0 && day < falseLeapDay:
		millis += dayMillis
	}
	if millis < firstSerial*dayMillis || millis >= serialPastLast*dayMillis {
		return dst, Number
	}
	return appendMoment(dst, millis-serialOf1970*dayMillis), Date
}

// round drops a fraction of a second that the format does not show: it is noise from arithmetic on days.
func (f cellFormat) round(millis int64) int64 {
	if f.fine {
		return millis
	}
	return int64(math.Round(float64(millis)/1000)) * 1000
}

// appendMoment is AppendFormat without its cost of reading a layout for every cell.
func appendMoment(dst []byte, unixMillis int64) []byte {
	year, month, day := time.UnixMilli(unixMillis).UTC().Date()
	dst = appendPair(appendPair(dst, year/100), year%100)
	dst = appendPair(append(dst, '-'), int(month))
	dst = appendPair(append(dst, '-'), day)
	if clock := (unixMillis%dayMillis + dayMillis) % dayMillis; clock > 0 {
		return appendDuration(append(dst, ' '), clock)
	}
	return dst
}

func appendDuration(dst []byte, millis int64) []byte {
	if millis < 0 {
		dst, millis = append(dst, '-'), -millis
	}
	seconds, fraction := millis/1000, int(millis%1000)
	if seconds < 10*3600 {
		dst = append(dst, '0')
	}
	dst = strconv.AppendInt(dst, seconds/3600, 10)
	dst = appendPair(append(dst, ':'), int(seconds/60%60))
	dst = appendPair(append(dst, ':'), int(seconds%60))
	if fraction == 0 {
		return dst
	}
	return appendPair(append(dst, '.', byte('0'+fraction/100)), fraction%100)
}

func appendPair(dst []byte, n int) []byte {
	const digits = "0123456789"
	return append(dst, digits[n/10%10], digits[n%10])
}

// appendISODate spells a date that a strict workbook stores as ISO 8601 text. Excel ignores a
// trailing Z, so we do too. Any other spelling stays text, for the converter to judge.
func appendISODate(dst, value []byte, format cellFormat) ([]byte, Kind) {
	text := string(bytes.TrimSuffix(value, []byte("Z")))
	for _, layout := range [...]string{"2006-01-02T15:04:05", time.DateOnly, "2006-01-02T15:04"} {
		if moment, err := time.Parse(layout, text); err == nil {
			return appendMoment(dst, format.round(moment.UnixMilli())), Date
		}
	}
	if clock, err := time.Parse(time.TimeOnly, text); err == nil {
		midnight := time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)
		return appendDuration(dst, format.round(clock.Sub(midnight).Milliseconds())), Time
	}
	if units, ok := bytes.CutPrefix(value, []byte("PT")); ok {
		if duration, err := time.ParseDuration(string(bytes.ToLower(units))); err == nil {
			return appendDuration(dst, format.round(duration.Milliseconds())), Time
		}
	}
	return append(dst, value...), Text
}
