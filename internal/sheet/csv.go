package sheet

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"
)

// csvFile writes CSV that Excel opens as it is: without the BOM it would assume the system's code page.
type csvFile struct {
	out  *bufio.Writer
	line []byte
}

func newCSVFile(w io.Writer) *csvFile {
	return &csvFile{out: bufio.NewWriterSize(w, 128<<10), line: []byte("\ufeff")}
}

func (f *csvFile) write(row []Cell) error {
	line := f.line
	for i := range row {
		if i > 0 {
			line = append(line, ',')
		}
		line = appendField(line, row[i].Value)
	}
	if len(row) == 1 && len(row[0].Value) == 0 {
		line = append(line, `""`...) // readers pass over an empty line
	}
	line = append(line, '\r', '\n')
	f.line = line[:0]
	_, err := f.out.Write(line)
	return err
}

func (f *csvFile) finish() error   { return f.out.Flush() }
func (f *csvFile) release()        {}
func (f *csvFile) sheetCount() int { return 1 }

func appendField(dst, value []byte) []byte {
	value = readable(value)
	quoted := needsQuotes(value)
	if quoted {
		dst = append(dst, '"')
	}
	if startsFormula(value) {
		dst = append(dst, '\'')
	}
	if !quoted {
		return append(dst, value...)
	}
	for _, b := range value {
		if b == '"' {
			dst = append(dst, '"')
		}
		dst = append(dst, b)
	}
	return append(dst, '"')
}

// needsQuotes includes the separators that spreadsheets split on in other locales.
func needsQuotes(value []byte) bool {
	for _, b := range value {
		if b <= ';' && (b == ',' || b == '"' || b == '\n' || b == '\r' || b == ';' || b == '\t') {
			return true
		}
	}
	return false
}

// startsFormula reports whether a spreadsheet might evaluate the text if it were typed into a cell.
func startsFormula(value []byte) bool {
	value = bytes.TrimLeft(value, " ")
	switch first, size := utf8.DecodeRune(value); first {
	case '=', '@', '\t', '\r', '＝', '＠', '＋', '－':
		return true
	case '+', '-':
		return !onlyFigures(value[size:])
	}
	return false
}

// onlyFigures holds for what follows the sign of a number or a duration, which can refer to nothing.
func onlyFigures(rest []byte) bool {
	if _, ok := parseNumber(rest); ok {
		return true
	}
	return len(bytes.Trim(rest, "0123456789.:")) == 0
}
