package sheet

import (
	"bytes"
	"time"
)

const (
	secondsPerDay = 24 * 60 * 60
	unixEpochDay  = 25569
	// Excel believes in 29 February 1900, so programs disagree on every day before this one.
	firstSafeDay = 61
)

// parseDate turns a date, a time or both into days since Excel's epoch.
func parseDate(value []byte) (serial float64, format numberFormat, ok bool) {
	const dateLength = len(time.DateOnly)
	if len(value) < dateLength || value[4] != '-' {
		seconds, fine, ok := parseClock(value)
		if fine {
			return seconds / secondsPerDay, formatFineTime, ok
		}
		return seconds / secondsPerDay, formatTime, ok
	}
	day, ok := parseDay(value[:dateLength])
	if !ok || len(value) == dateLength {
		return day, formatDate, ok
	}
	seconds, fine, ok := parseClock(value[dateLength+1:])
	ok = ok && value[dateLength] == ' ' && seconds < secondsPerDay
	// The last instant of 9999, a common "never", would round into a year that Excel does not have.
	const lastSerial = 2958466 - 0.5/secondsPerDay
	serial = day + seconds/secondsPerDay
	if fine {
		return serial, formatFineDateTime, ok && serial < lastSerial
	}
	return serial, formatDateTime, ok
}

func parseDay(text []byte) (serial float64, ok bool) {
	year, month, day := atoi(text[:4]), atoi(text[5:7]), atoi(text[8:])
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	days := date.Unix()/secondsPerDay + unixEpochDay
	ok = text[7] == '-' && month >= 1 && month <= 12 && date.Day() == day && days >= firstSafeDay
	return float64(days), ok
}

// parseClock reads h:mm:ss with any number of hours; fine says that a fraction of a second follows.
func parseClock(text []byte) (seconds float64, fine, ok bool) {
	hours, rest := cutDigits(text)
	if len(hours) == 0 || len(hours) > 4 || len(rest) < len(":00:00") || rest[0] != ':' || rest[3] != ':' {
		return 0, false, false
	}
	minute, second := atoi(rest[1:3]), atoi(rest[4:6])
	seconds = float64(atoi(hours)*3600 + minute*60 + second)
	ok = minute >= 0 && minute < 60 && second >= 0 && second < 60
	if len(rest) == len(":00:00") {
		return seconds, false, ok
	}
	fraction, dotted := bytes.CutPrefix(rest[6:], []byte("."))
	fraction, rest = cutDigits(fraction)
	unit := 1.0
	for _, digit := range fraction {
		unit /= 10
		seconds += float64(digit-'0') * unit
	}
	return seconds, true, ok && dotted && len(fraction) > 0 && len(rest) == 0
}

// atoi reads a few digits, and gives -1 for anything else.
func atoi(digits []byte) int {
	n := 0
	for _, b := range digits {
		if b-'0' > 9 {
			return -1
		}
		n = n*10 + int(b-'0')
	}
	return n
}
