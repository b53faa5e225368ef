package convert

import (
	"bytes"
	"slices"
	"strconv"

	"example.com/schedulerd/ingest/records"
)

// maxExponent is past that of any column, and bounds the zeros that one can ask for.
const maxExponent = 400

var (
	currencyPrefixes = []string{"¥", "$", "€", "£", "US$", "HK$", "RMB", "CNY", "USD", "EUR"}
	currencySuffixes = []string{"元", "€", "$", "£", "¥", "RMB", "CNY", "USD", "EUR"}
)

func otherMark(mark byte) byte {
	if mark == ',' {
		return '.'
	}
	return ','
}

// readNumber reads a number in any usual spelling. Its digits lie in text or c.digits.
func (c *converter) readNumber(n *number, text []byte, cell *records.Cell) (reason Reason) {
	if (c.decimalMark != ',' || cell.Kind == records.Number) && n.readPlain(text) {
		return accepted
	}
	*n, reason = c.readSpelt(text, cell)
	return reason
}

func (c *converter) readSpelt(text []byte, cell *records.Cell) (number, Reason) {
	if c.Type != Float && c.Type != Double && roundedByExcel(text, cell) {
		return number{}, LostDigits
	}
	body, negative, percent := undress(c.fold(text))
	mark := otherMark(otherMark(c.decimalMark))
	shift := 0
	if percent && c.format.kind == asFraction {
		shift = -2
	}
	n, reason := c.readDigits(body, mark, shift)
	switch {
	case reason == NotNumber:
		if _, reason := c.readDigits(body, otherMark(mark), 0); reason == accepted {
			return n, DecimalMark
		}
	case reason != accepted:
	case percent && c.format.kind != asFraction && c.format.kind != asPercent:
		reason = AmbiguousPercent
	case c.decimalMark == 0 && c.keepsThousandths() && isOneGroup(body, ','):
		reason = AmbiguousNumber
	}
	n.negative = negative && !n.isZero()
	return n, reason
}

// keepsThousandths reports whether 1,234 could as well mean 1.234 in this column.
func (c *converter) keepsThousandths() bool {
	if c.Type == Float || c.Type == Double {
		return c.Precision == 0 || c.Scale >= 3
	}
	return c.Type == Numeric || c.Type == Decimal && c.Scale >= 3
}

// isOneGroup reports whether body is spelt as 12,345 is, with that separator.
func isOneGroup(body []byte, separator byte) bool {
	before, rest := cutDigits(body)
	after, _ := cutDigits(rest[min(1, len(rest)):])
	return len(before) > 0 && len(before) <= 3 && before[0] != '0' && len(rest) == 4 && rest[0] == separator && len(after) == 3
}

// undress takes the sign, the currency and the percent sign from around a
// number. Ledgers write a negative as (5) or 5-.
func undress(text []byte) (body []byte, negative, percent bool) {
	signs := 0
	text, _ = cutAnyPrefix(text, currencyPrefixes)
	if n := len(text); n > 2 && text[0] == '(' && text[n-1] == ')' {
		text, negative, signs = bytes.TrimSpace(text[1:n-1]), true, 1
	}
	if signs == 0 && len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		text, negative, signs = text[1:], text[0] == '-', 1
	}
	text, _ = cutAnyPrefix(text, currencyPrefixes)
	if text, percent = cutAnySuffix(text, []string{"%"}); !percent {
		text, _ = cutAnySuffix(text, currencySuffixes)
	}
	if signs == 0 {
		text, negative = bytes.CutSuffix(text, []byte("-"))
	}
	return text, negative, percent
}

// cutAnyPrefix also cuts the spaces after the prefix.
func cutAnyPrefix(text []byte, prefixes []string) ([]byte, bool) {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && text[0] == prefix[0] && string(text[:len(prefix)]) == prefix {
			return bytes.TrimLeft(text[len(prefix):], " "), true
		}
	}
	return text, false
}

// cutAnySuffix also cuts the spaces before the suffix.
func cutAnySuffix(text []byte, suffixes []string) ([]byte, bool) {
	for _, suffix := range suffixes {
		if n := len(text) - len(suffix); n >= 0 && text[n] == suffix[0] && string(text[n:]) == suffix {
			return bytes.TrimRight(text[:n], " "), true
		}
	}
	return text, false
}

// readDigits reads grouped digits, a fraction and an exponent, and moves the
// point by shift places more.
func (c *converter) readDigits(text []byte, mark byte, shift int) (number, Reason) {
	digits, text, ok := appendGroups(c.digits[:0], text, mark)
	point := len(digits)
	if len(text) > 0 && text[0] == mark {
		var fraction []byte
		fraction, text = cutDigits(text[1:])
		digits = append(digits, fraction...)
	}
	if c.digits = digits; !ok || len(digits) == 0 {
		return number{}, NotNumber
	}
	if len(text) > 0 {
		if text[0]|0x20 != 'e' || len(text) > len("e+0000") {
			return number{}, NotNumber
		}
		exponent, err := strconv.Atoi(string(text[1:]))
		if err != nil {
			return number{}, NotNumber
		} else if exponent < -maxExponent || exponent > maxExponent {
			return number{}, OutOfRange
		}
		shift += exponent
	}
	point += shift
	c.digits = appendZeros(digits, max(point-len(digits), -point))
	if point < 0 {
		// Bring the new zeros round to the front.
		slices.Reverse(c.digits[:len(digits)])
		slices.Reverse(c.digits)
		point = 0
	}
	n := number{whole: c.digits[:point], fraction: c.digits[point:]}
	n.trim()
	return n, accepted
}

// appendGroups appends the digits of a whole number that may be grouped:
// 1,234,567, 1 234 567, 1'234'567 or, in India, 12,34,567.
func appendGroups(dst, text []byte, mark byte) (digits, rest []byte, ok bool) {
	first, text := cutDigits(text)
	dst = append(dst, first...)
	if len(text) == 0 || text[0] != otherMark(mark) && text[0] != ' ' && text[0] != '\'' {
		return dst, text, true
	}
	if len(first) == 0 || len(first) > 3 || first[0] == '0' {
		return dst, text, false
	}
	var group []byte
	pairs, threes := 0, 0
	for separator := text[0]; len(text) > 0 && text[0] == separator; dst = append(dst, group...) {
		switch group, text = cutDigits(text[1:]); {
		case len(group) == 3:
			threes++
		case len(group) == 2 && threes == 0 && separator == ',' && len(first) <= 2:
			pairs++
		default:
			return dst, text, false
		}
	}
	return dst, text, threes == 1 || threes > 1 && pairs == 0
}
