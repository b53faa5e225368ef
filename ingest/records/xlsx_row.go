package records

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// rawCell is what a <c> element says about itself.
type rawCell struct {
	column   int
	format   cellFormat
	kind     byte // storedNumber and so on
	formula  bool
	hasValue bool
}

// The types of a stored cell.
const (
	storedNumber = 'n'
	storedShared = 's'
	storedText   = 't'
	storedBool   = 'b'
	storedError  = 'e'
	storedDate   = 'd'
)

func (s *sheetParser) readRow() {
	s.readRowNumber()
	cells := s.cells[:0]
	for column := -1; s.xml.find("c"); {
		raw := s.readCellTag(column + 1)
		column = raw.column
		if cell := s.readCell(raw); len(cell.Text) > 0 || cell.Kind == Uncomputed {
			cells = s.place(cells, column, cell)
		}
	}
	if len(cells) > 0 {
		if s.lastUsed = s.line; s.filler != nil {
			cells = s.fillMerges(cells)
		}
	}
	s.cells = cells

	// A small file can repeat a long shared string, or leave wide gaps, without end.
	if s.expanded += int64(len(s.text) - s.rowStart + sheetCellCost*len(cells)); s.expanded > s.maxExpanded {
		s.xml.fail(unpacksTooFar(s.maxExpanded))
	}
}

func (s *sheetParser) readRowNumber() {
	line := s.line + 1
	for rest := s.xml.attributes; len(rest) > 0; {
		var key, value []byte
		if key, value, rest = cutAttribute(rest); string(key) == "r" {
			line = parseIndex(value)
			break
		}
	}
	if line <= s.line {
		s.xml.damaged(fmt.Sprintf("has a row out of order after row %d", s.line))
	}
	s.line = line
}

func (s *sheetParser) readCellTag(column int) rawCell {
	raw, style := rawCell{column: column, kind: storedNumber}, 0
	for rest := s.xml.attributes; len(rest) > 0; {
		var key, value []byte
		if key, value, rest = cutAttribute(rest); len(key) != 1 || len(value) == 0 {
			continue
		}
		switch key[0] {
		case 'r':
			raw.column = parseColumn(value)
		case 's':
			style = parseIndex(value)
		case 't':
			if raw.kind = value[0]; len(value) > 1 { // "str" or "inlineStr"
				raw.kind = storedText
			}
		}
	}
	if style >= 0 && style < len(s.formats) {
		raw.format = s.formats[style]
	}
	return raw
}

// place puts a cell in its column, after blanks for the columns that the sheet leaves out.
func (s *sheetParser) place(cells []Cell, column int, cell Cell) []Cell {
	switch {
	case column >= MaxFields:
		s.xml.fail(limitError("row %d has over %d columns, which is the limit", "第 %d 行超过 %d 列上限", s.line, MaxFields))
	case len(s.text)-s.rowStart > MaxRecordBytes:
		s.xml.fail(hugeCell())
	case column >= len(cells):
		for len(cells) < column {
			cells = append(cells, Cell{})
		}
		return append(cells, cell)
	case column < 0 || !cells[column].Blank():
		s.xml.damaged(fmt.Sprintf("has a misplaced cell in row %d", s.line))
	default:
		cells[column] = cell
	}
	return cells
}

// readCell consumes a cell's element, and adds its text to the row's.
func (s *sheetParser) readCell(raw rawCell) Cell {
	start := len(s.text)
	s.value = s.value[:0]
	for s.xml.child() {
		switch string(s.xml.name) {
		case "v":
			s.value, raw.hasValue = s.xml.appendText(s.value[:0]), true
		case "is":
			s.value, raw.hasValue, raw.kind = s.xml.appendRichText(s.value[:0]), true, storedText
		case "f":
			raw.formula = true
			s.xml.skip()
		default:
			s.xml.skip()
		}
	}
	cell := Cell{Kind: s.appendValue(raw)}
	cell.Text = s.text[start:len(s.text):len(s.text)]
	switch {
	case cell.Kind == Number:
		cell.Width, cell.Percent = raw.format.width, raw.format.percent
	case (cell.Kind == Text || cell.Kind == Error) && !utf8.Valid(cell.Text):
		cell = Cell{Kind: Undecodable, Text: bytes.ToValidUTF8(cell.Text, []byte("\uFFFD"))}
	case cell.Kind == Text && raw.format.quoted:
		cell.Kind = Quoted
	}
	return cell
}

func (s *sheetParser) appendValue(raw rawCell) (kind Kind) {
	if raw.kind == storedText && raw.hasValue {
		s.text = appendUnescaped(s.text, s.value)
		return Text
	}
	value := bytes.TrimSpace(s.value)
	if raw.formula && s.isPlaceholder(raw, value) {
		return Uncomputed
	}
	if len(value) == 0 {
		return Text
	}
	switch raw.kind {
	case storedShared:
		s.appendShared(parseIndex(value))
	case storedNumber:
		s.text, kind = appendNumeric(s.text, value, raw.format, s.book.from1904)
	case storedDate:
		s.text, kind = appendISODate(s.text, value, raw.format)
	case storedBool:
		s.text, kind = appendBool(s.text, value)
	case storedError:
		s.text, kind = append(s.text, value...), Error
	default:
		s.xml.damaged(fmt.Sprintf("has a cell of an unknown type in row %d", s.line))
	}
	return kind
}

// isPlaceholder knows what libraries that cannot calculate store for a formula: nothing, a zero with
// a request to recalculate (XlsxWriter), or a zero spelt as no spreadsheet does (POI's streaming writer).
func (s *sheetParser) isPlaceholder(raw rawCell, value []byte) bool {
	zero := string(value) == "0.0" || string(value) == "0" && s.book.uncalculated
	return len(value) == 0 || zero && raw.kind == storedNumber
}

func (s *sheetParser) appendShared(index int) {
	if index < 0 || index >= s.shared.count {
		s.xml.damaged(fmt.Sprintf("refers in row %d to a text that is missing", s.line))
		return
	}
	var err error
	if s.text, err = s.shared.appendTo(s.text, index); err != nil {
		s.xml.fail(err)
	}
}

func appendBool(dst, value []byte) ([]byte, Kind) {
	switch string(value) {
	case "1", "true", "TRUE":
		return append(dst, "TRUE"...), Bool
	case "0", "false", "FALSE":
		return append(dst, "FALSE"...), Bool
	}
	return append(dst, value...), Error
}
