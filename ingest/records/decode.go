package records

import (
	"bytes"
	"encoding/binary"
	"math/bits"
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

func decodeUTF16LE(dst, src []byte, atEOF bool) ([]byte, int) { return decodeUTF16(dst, src, atEOF, 0) }

func decodeUTF16BE(dst, src []byte, atEOF bool) ([]byte, int) { return decodeUTF16(dst, src, atEOF, 8) }

// decodeUTF16 rotates each unit by swap bits to make it little-endian.
func decodeUTF16(dst, src []byte, atEOF bool, swap int) ([]byte, int) {
	unit := func(i int) rune { return rune(bits.RotateLeft16(binary.LittleEndian.Uint16(src[i:]), swap)) }
	i := 0
	for ; i+2 <= len(src); i += 2 {
		switch r := unit(i); {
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
