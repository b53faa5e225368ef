package cron

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"time"
)

// set holds small numbers as bits.
type set uint64

func (s set) has(n int) bool { return s>>n&1 != 0 }

func (s *set) add(n int) { *s |= 1 << n }

// from returns the least member that is at least n, or 64.
func (s set) from(n int) int { return bits.TrailingZeros64(uint64(s >> n << n)) }

// field describes the values of one position in an expression.
type field struct {
	name     string
	min, max int
	nameOf   func(value int) string // nil where values have no names
}

func monthName(value int) string { return time.Month(value).String() }

// value reads a number or a name.
func (r *reader) value(f field, text string) (int, error) {
	if n, ok := number(text); ok {
		if n < f.min || n > f.max {
			return 0, fmt.Errorf("%s %d is outside %d-%d", f.name, n, f.min, f.max)
		}
		return n, nil
	}
	// Downwards, so that Sunday is 7 where it has two numbers.
	for n := f.max; f.nameOf != nil && len(text) >= 3 && n >= f.min; n-- {
		if name := f.nameOf(n); len(text) <= len(name) && strings.EqualFold(text, name[:len(text)]) {
			r.quartzOnly(len(text) > 3)
			return n, nil
		}
	}
	if text == "?" {
		return 0, fmt.Errorf("%s cannot be ?, which stands alone in a day field; use *", f.name)
	}
	return 0, fmt.Errorf("%s %q is not a value from %d to %d", f.name, text, f.min, f.max)
}

// number reads digits alone: no sign, and too few to overflow.
func number(text string) (int, bool) {
	if text == "" || text[0] < '0' || text[0] > '9' || len(text) > 9 {
		return 0, false
	}
	n, err := strconv.Atoi(text)
	return n, err == nil
}

// list passes each value of a comma-separated field to add.
func (r *reader) list(f field, text string, add func(int)) error {
	for term := range strings.SplitSeq(text, ",") {
		if err := r.term(f, term, add); err != nil {
			return err
		}
	}
	return nil
}

// term passes each value of *, a, a-b or any of them with /step to add.
func (r *reader) term(f field, text string, add func(int)) error {
	span, stepText, stepped := strings.Cut(text, "/")
	if span == "" && stepped && r.dialect == Quartz {
		span = "*"
	}
	first, last, err := r.span(f, span, stepped)
	if err != nil {
		return err
	}
	step := 1
	if stepped {
		if step, err = r.step(f, stepText); err != nil {
			return err
		}
	}
	cycle := f.max - f.min + 1
	if f.hasTwoSundays() {
		cycle = 7
	}
	if last < first {
		if f.name == yearField {
			return fmt.Errorf("years %s run backwards", span)
		}
		r.quartzOnly(true)
		last += cycle
	}
	for n := first; n <= last; n += step {
		if n > f.max {
			add(n - cycle)
		} else {
			add(n)
		}
	}
	return nil
}

func (f field) hasTwoSundays() bool { return f.name == weekdayField && f.min == 0 }

func (r *reader) span(f field, text string, stepped bool) (first, last int, err error) {
	if text == "*" {
		if f.hasTwoSundays() && r.dialect == Spring {
			return 1, f.max, nil // Spring steps from Monday, Unix from Sunday
		}
		return f.min, f.max, nil
	}
	firstText, lastText, ranged := strings.Cut(text, "-")
	if first, err = r.value(f, firstText); err != nil {
		return 0, 0, err
	}
	last = first
	if ranged {
		last, err = r.value(f, lastText)
	} else if stepped {
		last = f.max
	}
	// A range that opens on Sunday opens on 0. Spring alone applies that to SUN-SUN, and not to SUN/2.
	if f.hasTwoSundays() && first == 7 {
		if r.dialect == Spring && ranged || r.dialect == Unix && (last < 7 || stepped && !ranged) {
			first = 0
		}
	}
	return first, last, err
}

func (r *reader) step(f field, text string) (int, error) {
	step, ok := number(text)
	size := f.max - f.min + 1
	switch {
	case ok && step == 0 && r.dialect == Quartz:
		return size, nil // Quartz reads 0/0 as 0
	case !ok || step == 0:
		return 0, fmt.Errorf("%s step %q is not a whole number above 0", f.name, text)
	case step > size:
		return 0, fmt.Errorf("%s step %d does not fit in %d-%d, and a step never carries over; for a longer interval use @every, as in @every 90m",
			f.name, step, f.min, f.max)
	}
	return step, nil
}
