package records

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
)

// gbPairs maps each two-byte character, less its top bit, to its UTF-8 in the
// low three bytes and the length of that in the high one; 0 is no character.
// A look-up is several times faster than the decoder that it comes from.
var gbPairs = sync.OnceValue(func() *[1 << 15]uint32 {
	var table [1 << 15]uint32
	decoder := simplifiedchinese.GB18030.NewDecoder()
	src, dst := make([]byte, 2), make([]byte, 8)
	for pair := uint16(0x8140); pair < 0xFF00; pair++ {
		binary.BigEndian.PutUint16(src, pair)
		n, _, _ := decoder.Transform(dst, src, true)
		if r, size := utf8.DecodeRune(dst[:n]); r != utf8.RuneError && size == n && n < utf8.UTFMax {
			table[pair&0x7FFF] = binary.LittleEndian.Uint32(dst)&0xFFFFFF | uint32(n&3)<<24
		}
	}
	return &table
})

// gbReplacement is a U+FFFD that the file really holds.
const gbReplacement = "\x84\x31\xA4\x37"

func decodeGB18030(dst, src []byte, atEOF bool) ([]byte, int) {
	used := 0
	for used < len(src) {
		var n int
		dst, n = decodeCommonGB(dst, src[used:])
		if used += n; used == len(src) {
			break
		}
		if dst, n = decodeOneGB(dst, src[used:], atEOF); n == 0 {
			break
		}
		used += n
	}
	return dst, used
}

// decodeCommonGB decodes ASCII and two-byte characters, and stops at anything
// else or near the end of src.
func decodeCommonGB(dst, src []byte) ([]byte, int) {
	const word = 8
	table := gbPairs()
	w, i := len(dst), 0
	dst = slices.Grow(dst, len(src)*3/2+word)
	dst = dst[:cap(dst)]
	for i+word <= len(src) {
		next := binary.LittleEndian.Uint64(src[i:])
		if next&0x80 == 0 {
			// Copy a whole word, and keep as much of it as is ASCII.
			binary.LittleEndian.PutUint64(dst[w:], next)
			n := bits.TrailingZeros64(next&highBits) / 8
			i, w = i+n, w+n
			continue
		}
		entry := table[next&0x7F<<8|next>>8&0xFF]
		if entry == 0 {
			break
		}
		binary.LittleEndian.PutUint32(dst[w:], entry)
		i, w = i+2, w+int(entry>>24)
	}
	return dst[:w], i
}

// decodeOneGB decodes any one character, or uses nothing if it may be unfinished.
func decodeOneGB(dst, src []byte, atEOF bool) ([]byte, int) {
	const longest = 4
	digit := func(b byte) bool { return '0' <= b && b <= '9' }
	switch {
	case src[0] < utf8.RuneSelf:
		return append(dst, src[0]), 1
	case src[0] == 0x80: // Windows writes the euro sign so
		return append(dst, "€"...), 1
	case len(src) < longest && !atEOF:
		return dst, 0
	case len(src) >= longest && digit(src[1]) && digit(src[3]):
		start := len(dst)
		dst = slices.Grow(dst, longest*utf8.UTFMax)
		room := dst[start:cap(dst)]
		n, _, _ := simplifiedchinese.GB18030.NewDecoder().Transform(room, src[:longest], true)
		if r, _ := utf8.DecodeRune(room[:n]); r != utf8.RuneError || string(src[:longest]) == gbReplacement {
			return dst[:start+n], longest
		}
	case len(src) >= 2:
		if entry := gbPairs()[int(src[0]&0x7F)<<8|int(src[1])]; entry != 0 {
			return binary.LittleEndian.AppendUint32(dst, entry)[:len(dst)+int(entry>>24)], 2
		}
		if src[1] >= utf8.RuneSelf {
			return append(dst, undecodable), 2
		}
	}
	return append(dst, undecodable), 1
}

// decodeMixed decodes GB18030 a line at a time. A line of Chinese in UTF-8
// would decode to nonsense with no sign of it, so it is marked undecodable.
func decodeMixed(dst, src []byte, atEOF bool) ([]byte, int) {
	used, _, _ := scanWholeLines(src, atEOF)
	if used == 0 {
		return decodeGB18030(dst, src, atEOF)
	}
	for rest := src[:used]; len(rest) > 0; {
		line := rest
		if n := bytes.IndexAny(rest, "\r\n"); n >= 0 {
			line = rest[:n+1]
		}
		rest = rest[len(line):]
		if utf8.Valid(line) && hasChineseWord(line) {
			n := asciiPrefix(line)
			dst = append(append(append(dst, line[:n]...), undecodable), line[n:]...)
		} else {
			dst, _ = decodeGB18030(dst, line, true)
		}
	}
	return dst, used
}
