package datefmt

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Template is text with dates in it, such as /export/HW4G_{date-1d:yyyyMMdd}.csv.
// Braces that do not start with "date" are text.
type Template struct {
	source string
	parts  []part
}

// A part is literal text followed by at most one date.
type part struct {
	before string
	shifts []shift
	pieces []piece
}

type shift struct {
	amount int
	unit   byte
}

var (
	placeholderStart = regexp.MustCompile(`\{\s*(?i:date)\b`)
	placeholder      = regexp.MustCompile(`^\{date((?:[+-]\d{1,5}[yMwdhm])*):([^{}]+)\}`)
	shiftPattern     = regexp.MustCompile(`[+-]\d+.`)
)

// ParseTemplate reads each {date:PATTERN} in text. Offsets such as -1d may follow
// "date", in years (y), months (M), weeks (w), days (d), hours (h) and minutes (m).
func ParseTemplate(text string) (Template, error) {
	template := Template{source: text}
	for rest := text; rest != ""; {
		start := placeholderStart.FindStringIndex(rest)
		if start == nil {
			template.parts = append(template.parts, part{before: rest})
			break
		}
		p := part{before: rest[:start[0]]}
		rest = rest[start[0]:]
		match := placeholder.FindStringSubmatch(rest)
		if match == nil {
			return Template{}, fmt.Errorf("cannot read the date at %.30q; write it like {date:yyyyMMdd} or {date-1d:yyyyMMdd}, with offsets in y, M, w, d, h or m", rest)
		}
		for _, offset := range shiftPattern.FindAllString(match[1], -1) {
			amount, _ := strconv.Atoi(offset[:len(offset)-1]) // the pattern allows only digits
			p.shifts = append(p.shifts, shift{amount, offset[len(offset)-1]})
		}
		var err error
		if p.pieces, err = split(match[2]); err != nil {
			return Template{}, err
		}
		template.parts, rest = append(template.parts, p), rest[len(match[0]):]
	}
	return template, nil
}

// UnmarshalText is [ParseTemplate].
func (t *Template) UnmarshalText(text []byte) (err error) {
	*t, err = ParseTemplate(string(text))
	return err
}

// String is the text as it was written.
func (t Template) String() string { return t.source }

// HasDate reports whether the text depends on the time.
func (t Template) HasDate() bool { return len(t.parts) > 0 && t.parts[0].pieces != nil }

// Expand fills in the dates, counting from at, in its zone.
func (t Template) Expand(at time.Time) string {
	var out []byte
	for _, p := range t.parts {
		out = appendFormat(append(out, p.before...), p.pieces, p.time(at))
	}
	return string(out)
}

// Date is the time that Expand writes, less the fields finer than any that it shows, so
// two times that give the same text have the same Date. It is zero if there is no date.
func (t Template) Date(at time.Time) time.Time {
	const coarseToFine = "yMdHms"
	finest, shown := -1, time.Time{}
	for _, p := range t.parts {
		for _, field := range p.pieces {
			if field.literal {
				continue
			}
			letter := strings.NewReplacer("u", "y", "h", "H", "E", "d").Replace(field.letters[:1])
			if rank := strings.Index(coarseToFine, letter); rank > finest {
				finest, shown = rank, p.time(at)
			}
		}
	}
	if finest < 0 {
		return time.Time{}
	}
	fields := []int{0, 1, 1, 0, 0, 0}
	copy(fields[:finest+1], []int{shown.Year(), int(shown.Month()), shown.Day(), shown.Hour(), shown.Minute(), shown.Second()})
	return date(fields[0], time.Month(fields[1]), fields[2], fields[3], fields[4], fields[5], at.Location())
}

func (p part) time(t time.Time) time.Time {
	for _, s := range p.shifts {
		t = s.apply(t)
	}
	return t
}

// apply moves by the calendar for days and longer, and by elapsed time for less.
func (s shift) apply(t time.Time) time.Time {
	year, month, day := t.Date()
	switch s.unit {
	case 'h':
		return t.Add(time.Duration(s.amount) * time.Hour)
	case 'm':
		return t.Add(time.Duration(s.amount) * time.Minute)
	case 'd':
		day += s.amount
	case 'w':
		day += 7 * s.amount
	case 'y':
		year += s.amount
	case 'M':
		month += time.Month(s.amount)
	}
	if s.unit == 'y' || s.unit == 'M' { // a month before 31 March is in February
		day = min(day, time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day())
	}
	return date(year, month, day, t.Hour(), t.Minute(), t.Second(), t.Location())
}

// date is time.Date, but a time that a clock change skips moves forward. Go may move it
// back, which at midnight is the day before.
func date(year int, month time.Month, day, hour, minute, second int, zone *time.Location) time.Time {
	t := time.Date(year, month, day, hour, minute, second, 0, zone)
	_, offset := t.Zone()
	wanted := time.Date(year, month, day, hour, minute, second, 0, time.UTC).Unix()
	return t.Add(time.Duration(max(0, wanted-t.Unix()-int64(offset))) * time.Second)
}
