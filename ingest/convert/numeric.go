package convert

import (
	"bytes"
	"cmp"
	"math"
	"strconv"

	"example.com/schedulerd/ingest/records"
)

// The first of each list is understood by any column of whole numbers, since a
// sheet's TRUE is written so.
var (
	trueWords  = []string{"true", "yes", "y", "t", "on", "是", "真"}
	falseWords = []string{"false", "no", "n", "f", "off", "否", "假"}
)

func parseInteger(c *converter, text []byte, cell *records.Cell) ([]byte, Reason) {
	if value, ok := storedInteger(text); ok && value <= c.integerLimit(false) {
		return text, accepted
	}
	var n number
	switch reason := c.readNumber(&n, text, cell); {
	case reason == NotNumber:
		return c.parseTruth(text)
	case reason != accepted:
		return nil, reason
	case len(n.fraction) > 0:
		return nil, NotInteger
	case len(text) > len(n.whole) && c.decimalMark == 0 && cell.Kind != records.Number && isOneGroup(bytes.TrimPrefix(text, []byte("-")), '.'):
		return nil, AmbiguousNumber // 12.000 is twelve, or twelve thousand
	}
	if value, ok := n.magnitude(); !ok || value > c.integerLimit(n.negative) {
		return nil, OutOfRange
	}
	return c.keep(n.append(c.out[:0], 0))
}

// storedInteger reads the commonest case in one pass: digits with no sign or leading zero.
func storedInteger(text []byte) (value uint64, ok bool) {
	const safeDigits = 19
	for _, b := range text {
		if !isDigit(b) {
			return 0, false
		}
		value = value*10 + uint64(b-'0')
	}
	return value, len(text) == 1 || len(text) > 1 && len(text) <= safeDigits && text[0] != '0'
}

func (c *converter) parseTruth(text []byte) ([]byte, Reason) {
	count, refusal := 1, NotInteger
	if c.Type == Bool || c.Type == Bit && c.Bits == 1 {
		count, refusal = len(trueWords), NotBool
	}
	for i := range count {
		if bytes.EqualFold(text, []byte(trueWords[i])) {
			return c.keep(append(c.out[:0], '1'))
		}
		if bytes.EqualFold(text, []byte(falseWords[i])) {
			return c.keep(append(c.out[:0], '0'))
		}
	}
	return nil, refusal
}

// integerLimit is the largest magnitude that the column holds with that sign.
func (c *converter) integerLimit(negative bool) uint64 {
	all := uint64(math.MaxUint64) >> (64 - cmp.Or(c.Bits, 64))
	switch unsigned := c.Unsigned || c.Type == Bit; {
	case unsigned && negative:
		return 0
	case unsigned:
		return all
	case negative:
		return all/2 + 1
	}
	return all / 2
}

func parseDecimal(c *converter, text []byte, cell *records.Cell) ([]byte, Reason) {
	var n number
	if reason := c.readNumber(&n, text, cell); reason != accepted {
		return nil, reason
	}
	if n.negative && c.Unsigned {
		return nil, OutOfRange
	}
	rounds := c.Type == Decimal && len(n.fraction) > c.Scale
	if rounds {
		// The folded text is no longer needed: n's digits never lie in it.
		n, c.folded = n.rounded(c.Scale, c.folded)
	}
	switch {
	case c.Precision > 0 && len(n.whole) > c.Precision-c.Scale:
		return nil, OutOfRange
	case c.Loose && !fitsSQLite(&n, c.Scale):
		return nil, TooPrecise
	case rounds:
		c.rounded++
	}
	return c.keep(n.append(c.out[:0], c.Scale))
}

// fitsSQLite reports whether n comes back whole from a column of NUMERIC
// affinity, which keeps it as a 64-bit integer, if spelt as one, or a float.
func fitsSQLite(n *number, scale int) bool {
	const floatDigits, floatRange = 15, 300
	if value, ok := n.magnitude(); ok && value <= math.MaxInt64 && len(n.fraction) == 0 && scale == 0 {
		return true
	}
	return n.significant() <= floatDigits && len(n.whole) <= floatDigits && len(n.fraction) < floatRange
}

func parseFloat(c *converter, text []byte, cell *records.Cell) ([]byte, Reason) {
	var n number
	if reason := c.readNumber(&n, text, cell); reason != accepted {
		return nil, reason
	}
	if n.negative && c.Unsigned {
		return nil, OutOfRange
	}
	c.out = n.append(c.out[:0], 0)
	if c.isShortestFloat(&n) {
		return c.out, accepted
	}
	given, err := strconv.ParseFloat(string(c.out), 64)
	if err != nil {
		return nil, OutOfRange
	}
	stored, ok := c.storedFloat(given)
	if !ok || stored == 0 && !n.isZero() && c.Precision == 0 {
		return nil, OutOfRange
	}
	if stored != given {
		c.rounded++
	}
	return c.keep(strconv.AppendFloat(c.out[:0], stored, 'g', -1, 64))
}

// isShortestFloat reports whether n has so few digits that the column's float
// is spelt just as n is, with no exponent.
func (c *converter) isShortestFloat(n *number) bool {
	const singleDigits, doubleDigits, noExponent = 6, 15, 6
	digits := len(n.whole) + len(n.fraction)
	if c.Precision > 0 || len(n.whole) > noExponent || len(n.whole) == 0 && bytes.HasPrefix(n.fraction, []byte("0000")) {
		return false
	}
	return digits <= singleDigits || c.Type == Double && digits <= doubleDigits
}

// storedFloat rounds as the server will. For a Float it returns the shortest
// decimal that the server, which reads a double first, turns into that float.
func (c *converter) storedFloat(value float64) (stored float64, ok bool) {
	if c.Precision > 0 {
		unit, whole := math.Pow10(c.Scale), math.Floor(value)
		value = math.RoundToEven((value-whole)*unit)/unit + whole
		if math.Abs(value) > math.Pow10(c.Precision-c.Scale)-1/unit {
			return 0, false
		}
	}
	if value == 0 || c.Type == Double {
		return cmp.Or(value, 0), true // no negative zero
	}
	if math.Abs(value) > math.MaxFloat32 {
		return 0, false
	}
	single := float32(value)
	c.out = strconv.AppendFloat(c.out[:0], float64(single), 'g', -1, 32)
	if short, err := strconv.ParseFloat(string(c.out), 64); err == nil && math.Abs(short) <= math.MaxFloat32 && float32(short) == single {
		return short, true
	}
	return float64(single), true
}
