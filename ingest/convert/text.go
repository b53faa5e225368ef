package convert

import (
	"bytes"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/width"

	"example.com/schedulerd/ingest/records"
)

// excelExponent is how Excel writes a number of 12 digits or more to a CSV
// file, keeping six of them.
var excelExponent = regexp.MustCompile(`^\d[.,]\d{1,5}E\+(1[1-9]|2\d)$`)

func roundedByExcel(text []byte, cell *records.Cell) bool {
	n := len(text)
	return n >= len("1.2E+11") && text[n-4] == 'E' && text[n-3] == '+' && cell.Kind == records.Text && excelExponent.Match(text)
}

func parseText(c *converter, text []byte, cell *records.Cell) ([]byte, Reason) {
	if cell.Width > 0 {
		c.out = cell.AppendShown(c.out[:0])
		text = c.out
	} else if roundedByExcel(text, cell) {
		return nil, LostDigits
	}
	for c.Type == Char && len(text) > 0 && text[len(text)-1] == ' ' {
		text = text[:len(text)-1]
	}
	if reason := c.checkFits(text); reason != accepted {
		return nil, reason
	}
	if missing := int(c.MaxBytes) - len(text); c.Type == FixedBinary && missing > 0 {
		return c.keep(append(append(c.out[:0], text...), make([]byte, missing)...))
	}
	return text, accepted
}

func (c *converter) checkFits(text []byte) Reason {
	size := len(text)
	if c.MaxChars > 0 && int64(size) > c.MaxChars && int64(countRunes(text)) > c.MaxChars {
		return TooLong
	}
	if c.charset != nil {
		if size, _ = c.charset.measure(text); size < 0 {
			return NotInCharset
		}
	}
	if c.MaxBytes > 0 && int64(size) > c.MaxBytes {
		return TooManyBytes
	}
	return accepted
}

// countRunes counts in valid UTF-8, which it need not decode.
func countRunes(text []byte) (n int) {
	for _, b := range text {
		if utf8.RuneStart(b) {
			n++
		}
	}
	return n
}

// fold gives the ASCII for what a Chinese keyboard or a word processor types in
// a number or a date: full-width forms, and other minus signs and spaces.
func (c *converter) fold(text []byte) []byte {
	if !bytes.ContainsFunc(text, func(r rune) bool { return foldRune(r) != r }) {
		return text
	}
	c.folded = c.folded[:0]
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		c.folded, text = utf8.AppendRune(c.folded, foldRune(r)), text[size:]
	}
	return c.folded
}

func foldRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf || 0x4E00 <= r && r < 0xA000:
		return r
	case r == '−' || r == '–':
		return '-'
	case r == '’':
		return '\''
	case records.IsSpace(r):
		return ' '
	}
	if folded := width.LookupRune(r).Folded(); folded != 0 {
		return folded
	}
	return r
}
