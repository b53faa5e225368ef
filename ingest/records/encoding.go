package records

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode/utf32"
)

// The encodings that the rule can choose.
const (
	utf8Name    = "utf-8"
	gb18030Name = "gb18030"
	utf16LEName = "utf-16le"
	utf16BEName = "utf-16be"
	utf32LEName = "utf-32le"
	utf32BEName = "utf-32be"
)

// textEncoding is what is known of a text file's bytes.
type textEncoding struct {
	name string
	// bom is the length of the byte order mark.
	bom int
	// valid is set when the whole file is known to be valid UTF-8.
	valid bool
	// mixed is set when a GB18030 file has lines of Chinese in UTF-8.
	mixed bool
}

const utf8Mark = "\xEF\xBB\xBF"

// byteOrderMarks has UTF-32 first, since its little-endian mark starts with UTF-16's.
var byteOrderMarks = []struct{ mark, name string }{
	{"\xFF\xFE\x00\x00", utf32LEName},
	{"\x00\x00\xFE\xFF", utf32BEName},
	{utf8Mark, utf8Name},
	{"\xFF\xFE", utf16LEName},
	{"\xFE\xFF", utf16BEName},
	{"\x84\x31\x95\x33", gb18030Name},
}

func encodingByMark(head []byte) (textEncoding, bool) {
	for _, m := range byteOrderMarks {
		if bytes.HasPrefix(head, []byte(m.mark)) {
			return textEncoding{name: m.name, bom: len(m.mark)}, true
		}
	}
	return textEncoding{}, false
}

func encodingNamed(label string) (textEncoding, error) {
	label = strings.ToLower(label)
	switch label {
	case utf32LEName, utf32BEName:
		return textEncoding{name: label}, nil
	case "cp936", "ms936", "gb-18030":
		label = gb18030Name
	case "utf8mb4", "utf-8-sig":
		label = utf8Name
	}
	found, err := htmlindex.Get(label)
	if err != nil || found == encoding.Replacement {
		return textEncoding{}, fmt.Errorf("%q is not known; try utf-8, gb18030, utf-16le, big5 or windows-1252", label)
	}
	name, err := htmlindex.Name(found)
	if name == "gbk" {
		// GB18030 holds all of GBK, whose own decoder corrupts four-byte characters.
		name = gb18030Name
	}
	return textEncoding{name: name}, err
}

// decoder returns nil for UTF-8, which needs none.
func (e textEncoding) decoder() decodeFunc {
	switch e.name {
	case utf8Name:
		return nil
	case gb18030Name:
		if e.mixed {
			return decodeMixed
		}
		return decodeGB18030
	case utf16LEName:
		return decodeUTF16LE
	case utf16BEName:
		return decodeUTF16BE
	case utf32LEName:
		return decodeWith(utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM))
	case utf32BEName:
		return decodeWith(utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM))
	}
	found, _ := htmlindex.Get(e.name) // encodingNamed took the name from this index
	return decodeWith(found)
}

// encodingByLines is the rule for a file with no BOM: UTF-8 if most of its
// non-ASCII lines are valid UTF-8, else GB18030.
func encodingByLines(r io.Reader, blockSize int) (textEncoding, error) {
	var count lineCount
	blocks := bufio.NewScanner(r)
	blocks.Buffer(make([]byte, blockSize), MaxRecordBytes+maxBlockSize)
	blocks.Split(scanWholeLines)
	for blocks.Scan() {
		count.addBlock(blocks.Bytes())
	}
	switch err := blocks.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return textEncoding{}, limitError("a line is longer than the limit of %s; is this a table of text?",
			"有一行超过了 %s 的长度上限，请确认这是文本表格", Size(MaxRecordBytes))
	case err != nil:
		return textEncoding{}, err
	case count.other == 0 || count.utf8 > count.other:
		return textEncoding{name: utf8Name, valid: count.other == 0}, nil
	case count.western*2 > count.other:
		return textEncoding{}, fileError(
			"the file is not UTF-8, and looks Western rather than Chinese; save it as UTF-8, or set encoding (windows-1252, or gb18030)",
			"文件不是 UTF-8 编码，也不像中文编码；请另存为 UTF-8，或设置 encoding（windows-1252 或 gb18030）")
	}
	return textEncoding{name: gb18030Name, mixed: count.mixed}, nil
}

// scanWholeLines is a bufio.SplitFunc that gives all the whole lines at hand.
func scanWholeLines(data []byte, atEOF bool) (int, []byte, error) {
	n := len(data)
	for !atEOF && n > 0 && data[n-1] != '\n' && data[n-1] != '\r' {
		n--
	}
	if n == 0 {
		return 0, nil, nil
	}
	return n, data[:n], nil
}

// lineCount sorts a file's non-ASCII lines.
type lineCount struct {
	utf8, other int
	// western counts the other lines whose first non-ASCII byte looks like an
	// accent or apostrophe in a word. GB18030 would swallow the letter after it.
	western int
	mixed   bool
}

func (c *lineCount) addBlock(block []byte) {
	lineEnd := byte('\n')
	if bytes.IndexByte(block, lineEnd) < 0 {
		lineEnd = '\r'
	}
	for at := asciiPrefix(block); at < len(block); at += asciiPrefix(block[at:]) {
		rest := block[at:]
		if n := bytes.IndexByte(rest, lineEnd); n >= 0 {
			rest = rest[:n]
		}
		if utf8.Valid(rest) {
			c.utf8++
			c.mixed = c.mixed || hasChineseWord(rest)
		} else {
			c.other++
			if looksWestern(block, at) {
				c.western++
			}
		}
		at += len(rest)
	}
}

func looksWestern(text []byte, at int) bool {
	if at+2 >= len(text) || text[at+1] >= utf8.RuneSelf {
		return false
	}
	if sign := string(text[at : at+2]); sign == "\xB0C" || sign == "\xB0F" { // degrees
		return true
	}
	lower := func(b byte) bool { return 'a' <= b && b <= 'z' }
	if at > 0 && lower(text[at-1]|0x20) {
		return lower(text[at+1]|0x20) || text[at] >= 0xC0 && lower(text[at-1])
	}
	return lower(text[at+1]) && lower(text[at+2])
}

// hasChineseWord reports whether valid UTF-8 has two Chinese characters side
// by side, which GB18030 text all but never has by chance.
func hasChineseWord(text []byte) bool {
	starts := func(b byte) bool { return 0xE4 <= b && b <= 0xE9 }
	for i := 0; i+3 < len(text); i++ {
		if starts(text[i]) && starts(text[i+3]) {
			return true
		}
	}
	return false
}

const highBits = 0x8080808080808080

// asciiPrefix returns the number of ASCII bytes at the start of text.
func asciiPrefix(text []byte) int {
	n := 0
	for n+8 <= len(text) && binary.LittleEndian.Uint64(text[n:])&highBits == 0 {
		n += 8
	}
	for n < len(text) && text[n] < utf8.RuneSelf {
		n++
	}
	return n
}
