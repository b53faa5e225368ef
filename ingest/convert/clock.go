package convert

// clock is a time of day, or a length of time.
type clock struct{ hour, minute, second, nanos int }

// clock reads 15:04, 15:04:05.123, 3:04 PM, 下午3:04, 15时04分05秒 or 150405.
func (s *scanner) clock(c *clock) bool {
	morning, afternoon := s.half()
	if s.spaces(); !s.compactClock(c) && !s.separatedClock(c) {
		return false
	}
	if s.spaces(); !morning && !afternoon {
		morning, afternoon = s.half()
	}
	switch {
	case morning && c.hour > 12:
		return false
	case morning:
		c.hour %= 12
	case afternoon && c.hour < 12:
		c.hour += 12
	}
	return true
}

func (s *scanner) half() (morning, afternoon bool) {
	if s.done() || isDigit(s.rest[0]) {
		return false, false
	}
	morning = s.word("AM", "a.m.", "上午")
	return morning, !morning && s.word("PM", "p.m.", "下午")
}

func (s *scanner) compactClock(c *clock) bool {
	digits := s.digitsAhead()
	if digits != len("1504") && digits != len("150405") && digits != len("150405000") {
		return false
	}
	c.hour, _ = s.upTo(2)
	c.minute, _ = s.upTo(2)
	c.second, _ = s.upTo(2)
	if digits == len("150405000") || digits == len("150405") && s.char('.') {
		return s.fraction(c)
	}
	return true
}

func (s *scanner) separatedClock(c *clock) bool {
	var digits int
	if c.hour, digits = s.upTo(3); digits == 0 || !s.char(':') && !s.word("时", "点") {
		return false
	}
	if c.minute, digits = s.upTo(2); digits == 0 {
		return false
	}
	if !s.char(':') && (!s.word("分") || s.digitsAhead() == 0) {
		return true
	}
	if c.second, digits = s.upTo(2); digits == 0 {
		return false
	}
	if s.char('.') || s.char(',') {
		return s.fraction(c)
	}
	s.word("秒")
	return true
}

func (s *scanner) fraction(c *clock) bool {
	nanos, digits := s.number()
	c.nanos = nanos * pow10[9-digits]
	return digits > 0
}

var pow10 = [...]int{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// zone reads Z, UTC, +08, +0800, +08:00 or GMT+8, if one comes next. It knows
// no other abbreviation: CST is both China's and Chicago's.
func (s *scanner) zone(m *moment) bool {
	if s.spaces(); s.done() {
		return true
	}
	m.hasOffset = true
	named := s.word("Z", "UTC", "GMT")
	west := s.char('-')
	if !west && !s.char('+') {
		return named
	}
	hours, digits := s.upTo(2)
	s.char(':')
	minutes, _ := s.upTo(2)
	if m.offset = hours*3600 + minutes*60; west {
		m.offset = -m.offset
	}
	return digits > 0 && hours <= 14 && minutes < 60
}

// round keeps scale decimals of the second, and reports whether it dropped any.
// It never rounds into the next day, where 23:59:59.7 would change a row's date.
func (c *clock) round(scale int) bool {
	unit := pow10[9-scale]
	extra := c.nanos % unit
	if extra == 0 {
		return false
	}
	c.nanos -= extra
	lastOfDay := c.hour == 23 && c.minute == 59 && c.second == 59 && c.nanos+unit == 1e9
	if 2*extra >= unit && !lastOfDay {
		c.nanos += unit
		seconds := c.hour*3600 + c.minute*60 + c.second + c.nanos/1e9
		*c = clock{seconds / 3600, seconds / 60 % 60, seconds % 60, c.nanos % 1e9}
	}
	return true
}

// append spells the clock with scale decimals, or more if it has more.
func (c *clock) append(dst []byte, scale int) []byte {
	if c.hour > 99 {
		dst = append(dst, digit(c.hour/100))
	}
	dst = append(dst, digit(c.hour/10), digit(c.hour), ':', digit(c.minute/10), digit(c.minute), ':', digit(c.second/10), digit(c.second))
	for place := 0; place < scale || c.nanos != 0 && c.nanos%pow10[9-place] != 0; place++ {
		if place == 0 {
			dst = append(dst, '.')
		}
		dst = append(dst, digit(c.nanos/pow10[8-place]))
	}
	return dst
}

// digit spells the last digit of n.
func digit(n int) byte { return '0' + byte(uint(n)%10) }
