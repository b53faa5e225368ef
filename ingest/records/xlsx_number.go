package records

import (
	"bytes"
	"math"
	"strconv"
)

// sheetDigits is how many significant digits Excel shows. It stores 17, the last two being binary noise.
const sheetDigits = 15

// appendNumeric spells a numeric cell as what its format says it is.
func appendNumeric(dst, value []byte, format cellFormat, from1904 bool) ([]byte, Kind) {
	if format.shows == asNumber && isShortDecimal(value) {
		return append(dst, value...), Number
	}
	number, err := strconv.ParseFloat(string(value), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return append(dst, value...), Error
	}
	if format.shows != asNumber {
		if text, kind := appendSerial(dst, number, format, from1904); kind != Number {
			return text, kind
		}
	}
	return appendRounded(dst, number), Number
}

// isShortDecimal reports whether appendRounded would give the value back as it is.
func isShortDecimal(value []byte) bool {
	digits := value
	if value[0] == '-' {
		digits = value[1:]
	}
	if len(digits) == 0 || len(digits) > sheetDigits {
		return false
	}
	point := -1
	for i, b := range digits {
		if b == '.' && point < 0 {
			point = i
		} else if b-'0' > 9 {
			return false
		}
	}
	if point < 0 {
		return digits[0] != '0' || len(value) == 1
	}
	return point > 0 && (digits[0] != '0' || point == 1) && digits[len(digits)-1] > '0'
}

// appendRounded writes the number to 15 significant digits, with no exponent.
func appendRounded(dst []byte, number float64) []byte {
	if number == 0 {
		return append(dst, '0')
	}
	if number < 0 {
		dst = append(dst, '-')
	}
	var buffer [32]byte
	text := strconv.AppendFloat(buffer[:0], math.Abs(number), 'e', sheetDigits-1, 64) // d.dddddddddddddde+dd
	whole := 1 + parseIndex(text[sheetDigits+3:])
	if text[sheetDigits+2] == '-' {
		whole = 2 - whole
	}
	text[1] = text[0]
	digits := bytes.TrimRight(text[1:sheetDigits+1], "0")
	switch {
	case whole <= 0:
		return append(appendZeros(append(dst, "0."...), -whole), digits...)
	case whole >= len(digits):
		return appendZeros(append(dst, digits...), whole-len(digits))
	}
	return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
}

func appendZeros(dst []byte, count int) []byte {
	for range count {
		dst = append(dst, '0')
	}
	return dst
}
