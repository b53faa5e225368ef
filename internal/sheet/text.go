package sheet

import (
	"encoding/hex"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

const maxTextLength = 32767

// Fits reports whether a cell of a workbook can hold the text.
func Fits(text []byte) bool {
	const surelyFits = (maxTextLength - len("0x")) / 2 // even in hexadecimal
	return len(text) <= surelyFits || textLength(text) <= maxTextLength
}

func textLength(text []byte) int {
	length := 0
	for _, r := range string(readable(text)) {
		length += utf16.RuneLen(r)
	}
	return length
}

// readable spells binary data in hexadecimal, since no spreadsheet can hold it as it is.
func readable(value []byte) []byte {
	if utf8.Valid(value) {
		return value
	}
	return hex.AppendEncode([]byte("0x"), value)
}

// appendEscaped appends UTF-8 text for XML. What XML forbids takes the workbook's own escape, _xHHHH_.
func appendEscaped(dst, text []byte) []byte {
	start := 0
	for i, b := range text {
		if b > '>' && b != '_' && b != 0xEF || b >= '\'' && b < '<' || b == ' ' {
			continue
		}
		if escape, size := escapeAt(text[i:]); size > 0 {
			dst = append(append(dst, text[start:i]...), escape...)
			start = i + size
		}
	}
	return append(dst, text[start:]...)
}

// escapeAt gives the replacement for the first size bytes of text, or a size of 0 if they need none.
func escapeAt(text []byte) (escape string, size int) {
	r, size := utf8.DecodeRune(text)
	switch {
	case r == '<':
		return "&lt;", size
	case r == '>':
		return "&gt;", size
	case r == '&':
		return "&amp;", size
	case r == '"':
		return "&quot;", size
	case r == '\r':
		return "&#13;", size // a parser turns a bare one into a line feed
	case r == '\n' || r == '\t':
		return "", 0
	case r < ' ', r == 0xFFFE, r == 0xFFFF, r == '_' && looksEscaped(text):
		return fmt.Sprintf("_x%04X_", r), size
	}
	return "", 0
}

// looksEscaped ignores the closing underscore, which the escape of the next character could supply.
func looksEscaped(text []byte) bool {
	if len(text) < len("_x0000_") || text[1] != 'x' {
		return false
	}
	var code [2]byte
	_, err := hex.Decode(code[:], text[2:6])
	return err == nil
}

func escaped(text string) []byte { return appendEscaped(nil, readable([]byte(text))) }

// displayWidth estimates the longest line of a text in widths of a digit; CJK characters take two.
func displayWidth(text []byte) int {
	widest, width := 0, 0
	for _, b := range text {
		switch {
		case b == '\n':
			widest, width = max(widest, width), 0
		case b >= 0xE3:
			width += 2
		case utf8.RuneStart(b):
			width++
		}
	}
	return max(widest, width)
}
