package convert

import (
	"bytes"
	"math"
	"time"

	"example.com/schedulerd/ingest/records"
)

// The ranges of MySQL's YEAR and TIME.
const (
	firstYear, lastYear = 1901, 2155
	maxHours            = 838
)

func parseDate(c *converter, text []byte, cell *records.Cell) ([]byte, Reason) {
	if c.isStored(text) {
		return text, accepted
	}
	var m moment
	if reason := c.readMoment(&m, text, cell); reason != accepted {
		return nil, reason
	}
	if !m.exists() {
		return nil, NoSuchDate
	}
	if reason := c.place(&m); reason != accepted {
		return nil, reason
	}
	if m.year < 1 || m.year > 9999 {
		return nil, OutOfRange
	}
	out := append(c.out[:0], digit(m.year/1000), digit(m.year/100), digit(m.year/10), digit(m.year),
		'-', digit(m.month/10), digit(m.month), '-', digit(m.day/10), digit(m.day))
	if c.Type != Date {
		out = m.append(append(out, ' '), c.Scale)
	} else if m.clock != (clock{}) {
		return nil, HasTime
	}
	return c.keep(out)
}

// isStored is a short cut for the commonest case: a date that is in stored form already.
func (c *converter) isStored(text []byte) bool {
	withTime := c.Type == DateTime && c.Scale == 0 && len(text) == len(time.DateTime)
	if !withTime && (c.Type != Date || len(text) != len(time.DateOnly)) || c.format.kind != usualSpellings {
		return false
	}
	ok := text[4] == '-' && text[7] == '-'
	pair := func(at int) int {
		ok = ok && isDigit(text[at]) && isDigit(text[at+1])
		return int(text[at]-'0')*10 + int(text[at+1]-'0')
	}
	m := moment{year: pair(0)*100 + pair(2), month: pair(5), day: pair(8)}
	if withTime {
		m.hour, m.minute, m.second = pair(11), pair(14), pair(17)
		ok = ok && text[10] == ' ' && text[13] == ':' && text[16] == ':'
	}
	return ok && m.year > 0 && m.hour < 24 && m.exists()
}

func (c *converter) readMoment(m *moment, text []byte, cell *records.Cell) Reason {
	f := &c.format
	if cell.Kind == records.Date {
		f = &format{}
	}
	if f.kind != usualSpellings && c.readFormatted(m, text) {
		return accepted
	}
	// A pattern such as ddMMyyyy or yyyy/dd/MM must not fall back on another order.
	if f.isUnix() || f.kind == byPattern && !f.allowsUsual(text) {
		return NotInFormat
	}
	s := scanner{text}
	reason := s.moment(m, f)
	if reason == NotDate {
		*m, s = moment{}, scanner{c.fold(text)}
		reason = s.moment(m, f)
	}
	if reason != accepted && f.kind == byPattern {
		return NotInFormat
	}
	return reason
}

// place rounds the moment, and moves it to the clock that the column keeps.
func (c *converter) place(m *moment) Reason {
	if c.Type == Date && m.clock == (clock{}) && !c.format.isUnix() {
		return accepted // midnight names its own day, in any zone
	}
	if m.hasOffset && c.zone == nil {
		return NotDate
	}
	if m.hour == 24 {
		next := momentOf(time.Date(m.year, time.Month(m.month), m.day+1, 0, 0, 0, 0, time.UTC))
		m.year, m.month, m.day, m.hour = next.year, next.month, next.day, 0
	}
	if c.Type == Timestamp {
		return c.placeInstant(m)
	}
	if m.hasOffset {
		*m = momentOf(m.instant(c.zone).In(c.zone))
	}
	if c.Type != Date {
		c.roundClock(&m.clock)
	}
	return accepted
}

func (c *converter) placeInstant(m *moment) Reason {
	c.roundClock(&m.clock)
	t := m.instant(c.zone)
	if !m.hasOffset && momentOf(t) != *m {
		return NoSuchDate // the clocks skipped it
	}
	if !c.Loose && (t.Unix() < 1 || t.Unix() > math.MaxInt32) {
		return OutOfRange
	}
	*m = momentOf(t.UTC())
	return accepted
}

func (c *converter) roundClock(t *clock) {
	// SQLite keeps any fraction, unless the column's type states how much.
	if t.nanos != 0 && (!c.Loose || c.Scale > 0) && t.round(c.Scale) {
		c.rounded++
	}
}

func parseTime(c *converter, text []byte, cell *records.Cell) ([]byte, Reason) {
	var m moment
	negative := false
	if c.format.kind != byPattern || cell.Kind == records.Time || !c.readFormatted(&m, text) {
		s := scanner{c.fold(text)}
		negative = s.char('-')
		// Four bare digits could be hours and minutes or, as MySQL has it, minutes and seconds.
		if s.digitsAhead() == len("1504") || !s.clock(&m.clock) || !s.done() || m.minute > 59 || m.second > 59 {
			return nil, NotTime
		}
	}
	c.roundClock(&m.clock)
	if m.hour > maxHours || m.hour == maxHours && m.minute == 59 && m.second == 59 && m.nanos > 0 {
		return nil, OutOfRange
	}
	out := c.out[:0]
	if negative && m.clock != (clock{}) {
		out = append(out, '-')
	}
	return c.keep(m.append(out, c.Scale))
}

func parseYear(c *converter, text []byte, cell *records.Cell) ([]byte, Reason) {
	var n number
	if c.readNumber(&n, bytes.TrimSuffix(text, []byte("年")), cell) != accepted || len(n.fraction) > 0 {
		return nil, NotInteger
	}
	if year, ok := n.magnitude(); !ok || n.negative || year < firstYear || year > lastYear {
		return nil, OutOfRange
	}
	return c.keep(n.append(c.out[:0], 0))
}
