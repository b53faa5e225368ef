package convert

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/schedulerd/internal/datefmt"
)

// format is one entry of Settings.Formats.
type format struct {
	name string
	kind formatKind
	// layout is a date pattern as Go spells it, and order that of its day and month.
	layout string
	order  dateOrder
}

type formatKind uint8

const (
	usualSpellings formatKind = iota
	byPattern
	unixSeconds
	unixMillis
	excelDays
	asFraction
	asPercent
)

type dateOrder uint8

const (
	unknownOrder dateOrder = iota
	yearFirst
	dayFirst
	monthFirst
)

var namedFormats = map[string]formatKind{
	"unix": unixSeconds, "unix_ms": unixMillis, "excel": excelDays, "fraction": asFraction, "percent": asPercent,
}

func parseFormat(name string) (format, error) {
	if kind, ok := namedFormats[name]; ok {
		return format{name: name, kind: kind}, nil
	}
	layout, err := datefmt.Layout(name)
	f := format{name: name, kind: byPattern, layout: layout}
	switch year, month, day := strings.IndexAny(name, "yu"), strings.Index(name, "M"), strings.Index(name, "d"); {
	case year < 0 || month < 0:
	case year < month:
		f.order = yearFirst
	case day >= 0 && day < month:
		f.order = dayFirst
	default:
		f.order = monthFirst
	}
	return f, err
}

func (f *format) isUnix() bool { return f.kind == unixSeconds || f.kind == unixMillis }

// shortYear reports whether the format ends its dates with a year of two digits.
func (f *format) shortYear() bool {
	return f.order > yearFirst && !strings.Contains(f.layout, "2006")
}

func (c *converter) setFormat(name string) (err error) {
	if c.format, err = parseFormat(name); err != nil {
		return err
	}
	switch kind := c.format.kind; {
	case kind == asFraction || kind == asPercent:
		if !c.Type.isNumber() {
			return errors.New("the column does not hold numbers")
		}
	case !c.Type.isTemporal():
		return errors.New("the column does not hold dates or times")
	case c.Type == Time && (kind != byPattern || c.format.order != unknownOrder):
		return errors.New("the column holds a time of day, with no date")
	case c.Type != Time && kind == byPattern && c.format.order == unknownOrder:
		return errors.New("the pattern needs a year and a month")
	}
	return nil
}

// allowsUsual reports whether text, which the pattern does not match, may be
// read in a usual spelling without going against the pattern's order.
func (f *format) allowsUsual(text []byte) bool {
	if f.order == yearFirst {
		return strings.Index(f.name, "M") < strings.Index(f.name, "d")
	}
	digits, _ := cutDigits(text)
	return len(digits) <= len("2006")
}

func (c *converter) readFormatted(m *moment, text []byte) bool {
	if c.format.kind == excelDays {
		return c.readExcelDays(m, text)
	}
	if c.format.isUnix() {
		n, err := strconv.ParseInt(string(text), 10, 48)
		if c.format.kind == unixSeconds {
			n *= 1000
		}
		*m = momentOf(time.UnixMilli(n).UTC())
		m.hasOffset = true
		return err == nil
	}
	t, err := time.ParseInLocation(c.format.layout, string(text), time.UTC)
	if err != nil {
		return false
	}
	*m = momentOf(t)
	_, m.offset = t.Zone()
	m.hasOffset = strings.Contains(c.format.layout, "07")
	return true
}

// readExcelDays reads a date as Excel counts it, to the second. Before March
// 1900 that count is off by a day, and is refused.
func (c *converter) readExcelDays(m *moment, text []byte) bool {
	const march1900, year10000, unixEpoch, secondsPerDay = 61, 2958466, 25569, 86400
	days, err := strconv.ParseFloat(strings.Replace(string(text), ",", ".", 1), 64)
	if err != nil || math.IsNaN(days) || days < march1900 || days >= year10000 || c.decimalMark != ',' && slices.Contains(text, ',') {
		return false
	}
	*m = momentOf(time.Unix(int64(math.Round((days-unixEpoch)*secondsPerDay)), 0).UTC())
	return true
}

// likelyPattern suggests a format for an ambiguous date such as 3/4/26.
func likelyPattern(text string) string {
	s := scanner{rest: []byte(text)}
	first, _ := s.number()
	separator := "/"
	if len(s.rest) > 0 && strings.IndexByte("-. ", s.rest[0]) >= 0 {
		separator = string(s.rest[0])
	}
	s.separator()
	fields := []string{"M", "d", "yyyy"}
	if s.monthName() > 0 {
		fields[0], fields[1] = "d", "MMM"
	} else if _, _ = s.number(); separator == "." || first > 12 {
		fields[0], fields[1] = "d", "M"
	}
	s.separator()
	if _, digits := s.number(); digits <= 2 {
		fields[2] = "yy"
	}
	return strings.Join(fields, separator)
}
