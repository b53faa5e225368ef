package convert

import "bytes"

// scanner reads the parts of a date or a time from the front of a text.
type scanner struct{ rest []byte }

var (
	monthNames = []string{
		"january", "february", "march", "april", "may", "june",
		"july", "august", "september", "october", "november", "december",
	}
	weekdayNames = []string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}
)

func (s *scanner) done() bool { return len(s.rest) == 0 }

// number reads up to nine digits, and returns 0 of them if there are none.
func (s *scanner) number() (value, digits int) { return s.upTo(9) }

func (s *scanner) upTo(most int) (value, digits int) {
	for digits < most && digits < len(s.rest) && isDigit(s.rest[digits]) {
		value = value*10 + int(s.rest[digits]-'0')
		digits++
	}
	s.rest = s.rest[digits:]
	return value, digits
}

// digitsAhead counts the digits that come next, taking none.
func (s *scanner) digitsAhead() int {
	digits, _ := cutDigits(s.rest)
	return len(digits)
}

func (s *scanner) char(b byte) bool {
	if len(s.rest) == 0 || s.rest[0] != b {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

// word takes the first of the words that comes next, in any case.
func (s *scanner) word(words ...string) bool {
	for _, word := range words {
		if len(s.rest) >= len(word) && s.rest[0]|0x20 == word[0]|0x20 && bytes.EqualFold(s.rest[:len(word)], []byte(word)) {
			s.rest = s.rest[len(word):]
			return true
		}
	}
	return false
}

func (s *scanner) spaces() (some bool) {
	for s.char(' ') {
		some = true
	}
	return some
}

// separator takes what stands between the fields of a date.
func (s *scanner) separator() bool {
	some := s.char('-') || s.char('/') || s.char('.') || s.char(',')
	return s.spaces() || some
}

// name takes one of names, whole or cut to three letters or more, and returns
// its number from 1, or 0.
func (s *scanner) name(names []string) int {
	n := 0
	for n < len(s.rest) && s.rest[n]|0x20-'a' < 26 {
		n++
	}
	for i := 0; n >= 3 && i < len(names); i++ {
		if n <= len(names[i]) && s.word(names[i][:n]) {
			return i + 1
		}
	}
	return 0
}

func (s *scanner) monthName() int { return s.name(monthNames) }
