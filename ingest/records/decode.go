package records

import (
	"bytes"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// undecodable stands in decoded text for bytes that the encoding does not
// have. It is never valid UTF-8, unlike U+FFFD, which a file may really hold.
const undecodable = 0xFF

// A decodeFunc appends src to dst as UTF-8 and returns how much of src it
// used. Unless atEOF, it may leave an unfinished character or line.
type decodeFunc func(dst, src []byte, atEOF bool) (decoded []byte, used int)

// decodeUTF16 takes the position, 0 or 1, of each unit's low byte.
func decodeUTF16(low int) decodeFunc {
	return func(dst, src []byte, atEOF bool) ([]byte, int) {
		unit := func(i int) rune { return rune(src[i+low]) | rune(src[i+1-low])<<8 }
		i := 0
		for ; i+2 <= len(src); i += 2 {
			r := unit(i)
			switch {
			case !utf16.IsSurrogate(r):
				dst = utf8.AppendRune(dst, r)
			case i+4 > len(src) && !atEOF:
				return dst, i
			case i+4 <= len(src) && utf16.DecodeRune(r, unit(i+2)) != utf8.RuneError:
				i += 2
				dst = utf8.AppendRune(dst, utf16.DecodeRune(r, unit(i)))
			default:
				dst = append(dst, undecodable)
			}
		}
		if atEOF && i < len(src) {
			return append(dst, undecodable), len(src)
		}
		return dst, i
	}
}

// decodeWith adapts a decoder of x/text, which writes U+FFFD for bad bytes.
func decodeWith(enc encoding.Encoding) decodeFunc {
	decoder := enc.NewDecoder()
	replacement := []byte(string(utf8.RuneError))
	return func(dst, src []byte, atEOF bool) ([]byte, int) {
		start := len(dst)
		dst = slices.Grow(dst, (len(src)+1)*utf8.UTFMax)
		// With that much room, the only error is an unfinished character, left for the next call.
		n, used, _ := decoder.Transform(dst[start:cap(dst)], src, atEOF)
		if text := dst[start : start+n]; bytes.Contains(text, replacement) {
			return append(dst, bytes.ReplaceAll(text, replacement, []byte{undecodable})...), used
		}
		return dst[:start+n], used
	}
}
