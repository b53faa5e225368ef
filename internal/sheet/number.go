package sheet

import (
	"bytes"
	"math"
	"strconv"
)

// maxDigits is how many significant digits Excel keeps.
const maxDigits = 15

// number is the shape of a decimal's spelling.
type number struct {
	whole, fraction []byte
	exponent        bool
}

// parseNumber accepts only spellings that a numeric cell gives back: "007" and "+7" are not numbers.
func parseNumber(value []byte) (n number, ok bool) {
	rest := value
	if len(rest) > 0 && rest[0] == '-' {
		rest = rest[1:]
	}
	n.whole, rest = cutDigits(rest)
	if len(n.whole) == 0 || len(n.whole) > 1 && n.whole[0] == '0' {
		return n, false
	}
	if len(rest) > 0 && rest[0] == '.' {
		if n.fraction, rest = cutDigits(rest[1:]); len(n.fraction) == 0 {
			return n, false
		}
	}
	n.exponent = len(rest) > 0 && rest[0]|0x20 == 'e'
	if n.exponent || len(value) > 300 {
		return n, inExcelRange(value)
	}
	return n, len(rest) == 0
}

func inExcelRange(value []byte) bool {
	const smallestNormal = 2.2250738585072014e-308
	f, err := strconv.ParseFloat(string(value), 64)
	return err == nil && math.Abs(f) >= smallestNormal && !bytes.ContainsRune(value, '_')
}

func cutDigits(text []byte) (digits, rest []byte) {
	i := 0
	for i < len(text) && text[i]-'0' <= 9 {
		i++
	}
	return text[:i], text[i:]
}

// exact reports whether Excel keeps every digit.
func (n number) exact() bool {
	if len(n.whole)+len(n.fraction) <= maxDigits {
		return true
	}
	fraction := bytes.TrimRight(n.fraction, "0")
	if n.whole[0] == '0' {
		return len(bytes.TrimLeft(fraction, "0")) <= maxDigits
	}
	return len(n.whole)+len(fraction) <= maxDigits
}

// format shows the number as it is spelt. General would turn a long one into 1.23E+11.
func (n number) format(kind Kind) numberFormat {
	const longestGeneral = 11
	switch {
	case n.exponent, len(n.fraction) > maxDecimals, len(n.whole) > maxDigits:
		return formatGeneral
	case len(n.whole) <= longestGeneral && (len(n.fraction) == 0 || kind == Float):
		return formatGeneral
	}
	return formatFixed + numberFormat(len(n.fraction))
}
