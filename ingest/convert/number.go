package convert

import (
	"bytes"
	"cmp"
	"slices"
)

// number is a decimal as its digits, so that no float comes between a file and a table.
type number struct {
	negative bool
	// whole has no leading zeros and fraction no trailing ones. Zero has neither, nor a sign.
	whole, fraction []byte
}

func isDigit(b byte) bool { return b-'0' < 10 }

// cutDigits splits text after its leading digits.
func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

// readPlain reads the spelling that programs write, -1234.50, and reports whether text has it.
func (n *number) readPlain(text []byte) bool {
	if n.negative = len(text) > 0 && text[0] == '-'; n.negative {
		text = text[1:]
	}
	whole, text := cutDigits(text)
	var fraction []byte
	if len(text) > 0 && text[0] == '.' {
		fraction, text = cutDigits(text[1:])
	}
	n.whole, n.fraction = whole, fraction
	n.trim()
	return len(text) == 0 && len(whole)+len(fraction) > 0
}

func (n *number) trim() {
	for len(n.whole) > 0 && n.whole[0] == '0' {
		n.whole = n.whole[1:]
	}
	for len(n.fraction) > 0 && n.fraction[len(n.fraction)-1] == '0' {
		n.fraction = n.fraction[:len(n.fraction)-1]
	}
	n.negative = n.negative && !n.isZero()
}

func (n *number) isZero() bool { return len(n.whole)+len(n.fraction) == 0 }

// significant counts the digits from the first to the last that is not zero.
func (n *number) significant() int {
	switch {
	case len(n.whole) == 0:
		return len(bytes.TrimLeft(n.fraction, "0"))
	case len(n.fraction) == 0:
		return len(bytes.TrimRight(n.whole, "0"))
	}
	return len(n.whole) + len(n.fraction)
}

// magnitude returns the whole part, unless it is past 64 bits.
func (n *number) magnitude() (value uint64, ok bool) {
	const largest = "18446744073709551615"
	if len(n.whole) > len(largest) || len(n.whole) == len(largest) && string(n.whole) > largest {
		return 0, false
	}
	for _, d := range n.whole {
		value = value*10 + uint64(d-'0')
	}
	return value, true
}

// rounded returns n at scale decimals, halves going away from zero as in SQL.
// It may put its digits in buf, which must not hold n's own, and returns that too.
func (n number) rounded(scale int, buf []byte) (number, []byte) {
	up := n.fraction[scale] >= '5'
	if n.fraction = n.fraction[:scale]; up {
		buf = append(append(append(buf[:0], '0'), n.whole...), n.fraction...)
		i := len(buf) - 1
		for ; buf[i] == '9'; i-- {
			buf[i] = '0'
		}
		buf[i]++
		n.whole, n.fraction = buf[:len(buf)-scale], buf[len(buf)-scale:]
	}
	n.trim()
	return n, buf
}

// append spells n with at least scale decimals.
func (n *number) append(dst []byte, scale int) []byte {
	if n.negative {
		dst = append(dst, '-')
	}
	if dst = append(dst, n.whole...); len(n.whole) == 0 {
		dst = append(dst, '0')
	}
	if scale > 0 || len(n.fraction) > 0 {
		dst = appendZeros(append(append(dst, '.'), n.fraction...), scale-len(n.fraction))
	}
	return dst
}

func appendZeros(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '0')
	}
	return dst
}

func (n *number) compare(m *number) int {
	order := cmp.Or(len(n.whole)-len(m.whole), slices.Compare(n.whole, m.whole), slices.Compare(n.fraction, m.fraction))
	switch {
	case n.negative && m.negative:
		return -order
	case n.negative:
		return -1
	case m.negative:
		return 1
	}
	return order
}
