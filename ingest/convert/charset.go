package convert

import (
	"encoding/binary"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// charset is a column's character set, where that is not UTF-8 whole.
type charset struct {
	// ascii is the size of an ASCII character.
	ascii int
	// size is that of any other, or 0 if the set lacks it.
	size func(r rune) int
}

// charsetNamed returns nil for a set that holds everything as UTF-8 does, and
// for one that is not known here, which leaves the check to the server.
func charsetNamed(name string) *charset {
	switch strings.ToLower(name) {
	case "ascii":
		return &charset{1, func(rune) int { return 0 }}
	case "latin1":
		return &charset{1, latin1Size}
	case "utf8", "utf8mb3":
		return &charset{1, func(r rune) int { return byPlane(r, utf8.RuneLen(r), 0) }}
	case "ucs2":
		return &charset{2, func(r rune) int { return byPlane(r, 2, 0) }}
	case "utf16", "utf16le":
		return &charset{2, func(r rune) int { return byPlane(r, 2, 4) }}
	case "utf32":
		return &charset{4, func(rune) int { return 4 }}
	case "gb18030":
		return &charset{1, func(r rune) int { return 4 - gbkSize(r) }}
	case "gbk":
		return &charset{1, gbkSize}
	case "gb2312":
		return &charset{1, gb2312Size}
	}
	return nil
}

// measure returns the size of text in the set, or -1 and a character that it lacks.
func (s *charset) measure(text []byte) (size int, lacking rune) {
	for len(text) > 0 {
		if text[0] < utf8.RuneSelf {
			size, text = size+s.ascii, text[1:]
			continue
		}
		r, n := utf8.DecodeRune(text)
		bytes := s.size(r)
		if bytes == 0 {
			return -1, r
		}
		size, text = size+bytes, text[n:]
	}
	return size, 0
}

const basicPlane = 1 << 16

func byPlane(r rune, basic, beyond int) int {
	if r < basicPlane {
		return basic
	}
	return beyond
}

// latin1Size follows MySQL, whose latin1 is Windows-1252 with its five gaps filled.
func latin1Size(r rune) int {
	if _, ok := charmap.Windows1252.EncodeRune(r); ok || strings.ContainsRune("\u0081\u008D\u008F\u0090\u009D", r) {
		return 1
	}
	return 0
}

// gbkCodes holds the two bytes of each character of MySQL's gbk.
var gbkCodes = sync.OnceValue(func() *[basicPlane]uint16 {
	var codes [basicPlane]uint16
	encoder := simplifiedchinese.GBK.NewEncoder()
	src, dst := make([]byte, 0, utf8.UTFMax), make([]byte, utf8.UTFMax)
	for r := range rune(basicPlane) {
		n, _, err := encoder.Transform(dst, utf8.AppendRune(src, r), true)
		code := binary.BigEndian.Uint16(dst)
		addedByGB18030 := code == 0xA8BF || 0xA989 <= code && code <= 0xA995 || code >= 0xFE50
		if err == nil && n == 2 && !addedByGB18030 {
			codes[r] = code
		}
	}
	return &codes
})

func gbkSize(r rune) int {
	if r < basicPlane && gbkCodes()[r] != 0 {
		return 2
	}
	return 0
}

func gb2312Size(r rune) int {
	// MySQL's gb2312 has the first two where its gbk has · and —.
	if r == '・' || r == '―' {
		return 2
	} else if gbkSize(r) == 0 || r == '·' || r == '—' {
		return 0
	}
	code := gbkCodes()[r]
	addedByGBK := code>>8 < 0xA1 || code&0xFF < 0xA1 ||
		0xA2A1 <= code && code <= 0xA2AA || 0xA6E0 <= code && code <= 0xA6F5 || 0xA8BB <= code && code <= 0xA8C0
	if addedByGBK {
		return 0
	}
	return 2
}
