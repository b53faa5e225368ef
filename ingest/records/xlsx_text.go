package records

import (
	"bytes"
	"encoding/hex"
	"unicode/utf16"
	"unicode/utf8"
)

// appendRichText consumes a string's element. It joins the runs, and leaves out the phonetic guides.
func (x *xmlScanner) appendRichText(dst []byte) []byte {
	for x.child() {
		switch string(x.name) {
		case "t":
			dst = x.appendText(dst)
		case "r":
			for x.find("t") {
				dst = x.appendText(dst)
			}
		default:
			x.skip()
		}
	}
	return dst
}

const escapeLength = len("_x000D_")

// appendUnescaped undoes _xHHHH_, a workbook's escape for the characters that XML forbids.
func appendUnescaped(dst, text []byte) []byte {
	for {
		i := bytes.IndexByte(text, '_')
		if i < 0 {
			return append(dst, text...)
		}
		dst, text = append(dst, text[:i]...), text[i:]
		r, size := escapedRune(text)
		dst, text = utf8.AppendRune(dst, r), text[size:]
	}
}

// escapedRune reads the escape that text starts with; an underscore that starts none is itself.
func escapedRune(text []byte) (r rune, size int) {
	first, ok := escapedUnit(text)
	if !ok {
		return '_', 1
	}
	if !utf16.IsSurrogate(first) {
		return first, escapeLength
	}
	second, _ := escapedUnit(text[escapeLength:])
	if r = utf16.DecodeRune(first, second); r == utf8.RuneError {
		return '_', 1
	}
	return r, 2 * escapeLength
}

func escapedUnit(text []byte) (unit rune, ok bool) {
	if len(text) < escapeLength || text[0] != '_' || text[1] != 'x' || text[escapeLength-1] != '_' {
		return 0, false
	}
	var code [2]byte
	_, err := hex.Decode(code[:], text[2:6])
	return rune(code[0])<<8 | rune(code[1]), err == nil
}
