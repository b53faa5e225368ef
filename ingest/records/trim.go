package records

import (
	"bytes"
	"unicode"
)

// mayStartSpace marks the first bytes of the characters that Trim removes.
var mayStartSpace = [256]bool{
	'\t': true, '\n': true, '\v': true, '\f': true, '\r': true, ' ': true,
	0xC2: true, 0xE1: true, 0xE2: true, 0xE3: true, 0xEF: true,
}

// Trim removes the white space around text, including the no-break, full-width
// and zero-width spaces that come with pasted values.
func Trim(text []byte) []byte {
	n := len(text)
	if n == 0 {
		return text
	}
	last := text[n-1]
	if last >= 0x80 && n >= 3 {
		// Judge a multi-byte character by its first byte.
		if last = text[n-2]; last < 0xC0 {
			last = text[n-3]
		}
	}
	if !mayStartSpace[text[0]] && !mayStartSpace[last] {
		return text
	}
	if trimmed := bytes.TrimFunc(text, IsSpace); trimmed != nil {
		return trimmed
	}
	return text[:0]
}

// IsSpace reports whether Trim removes r.
func IsSpace(r rune) bool {
	return unicode.IsSpace(r) || r == '\u200B' || r == '\uFEFF'
}
