package sheet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	maxRows    = 1 << 20
	maxColumns = 1 << 14
	// A part that reached 4 GiB would need Zip64 headers, which Excel is strict about.
	maxSheetBytes = 3 << 30

	minWidth = 8
	maxWidth = 60
	// emptyWidth leaves room in a template for a date and time, which Excel would show as ####.
	emptyWidth = 16
)

// worksheet turns rows into one sheet's XML. What precedes the rows in the file, the dimension and
// the widths, is known only after them, so the rows wait in a spool.
type worksheet struct {
	columns []sheetColumn
	rows    int
	body    *spool
}

type sheetColumn struct {
	Column
	letters string
	width   int
}

func newWorksheet(layout Layout) (*worksheet, error) {
	body, err := newSpool(layout.TempDir)
	if err != nil {
		return nil, err
	}
	s := &worksheet{body: body, rows: 1}
	s.widen(len(layout.Columns))
	xml := append(body.buffer, `<sheetData><row r="1">`...)
	for i, column := range layout.Columns {
		c := &s.columns[i]
		c.Column = column
		c.fit([]byte(column.Name))
		look := styleHeader
		if column.Required {
			look = styleRequiredHeader
		}
		xml = appendText(fmt.Appendf(xml, `<c r="%s1"`, c.letters), look, []byte(column.Name))
	}
	body.buffer = append(xml, "</row>"...)
	return s, nil
}

func (s *worksheet) full() bool { return s.rows == maxRows || s.body.size >= maxSheetBytes }

func (s *worksheet) widen(count int) {
	for i := len(s.columns); i < count; i++ {
		s.columns = append(s.columns, sheetColumn{letters: columnLetters(i), width: minWidth})
	}
}

func (c *sheetColumn) fit(value []byte) {
	if len(value) > c.width && c.width < maxWidth {
		c.width = min(max(c.width, displayWidth(value)), maxWidth)
	}
}

func (s *worksheet) write(row []Cell) error {
	s.widen(len(row))
	s.rows++
	var digits [8]byte
	rowNumber := append(strconv.AppendInt(digits[:0], int64(s.rows), 10), '"')
	xml := append(append(append(s.body.buffer, `<row r="`...), rowNumber...), '>')
	for i := range row {
		cell, column := &row[i], &s.columns[i]
		if len(cell.Value) == 0 && !cell.Bad && cell.Kind != Error {
			continue
		}
		column.fit(cell.Value)
		xml = append(append(append(xml, `<c r="`...), column.letters...), rowNumber...)
		xml = appendCell(xml, cell, column.Text)
	}
	s.body.buffer = append(xml, "</row>"...)
	return s.body.flushIfFull()
}

// finish writes what follows the rows.
func (s *worksheet) finish() error {
	var lists []byte
	for _, column := range s.columns {
		lists = appendChoices(lists, column)
	}
	s.body.buffer = append(s.body.buffer, "</sheetData>"...)
	if len(lists) > 0 {
		s.body.buffer = fmt.Appendf(s.body.buffer, "<dataValidations>%s</dataValidations>", lists)
	}
	s.body.buffer = append(s.body.buffer, "</worksheet>"...)
	return s.body.finish()
}

func appendChoices(dst []byte, column sheetColumn) []byte {
	const longestList = 255
	list := strings.Join(column.Choices, ",")
	awkward := func(choice string) bool { return strings.ContainsAny(choice, `,"`) || startsFormula([]byte(choice)) }
	if list == "" || textLength([]byte(list)) > longestList || slices.ContainsFunc(column.Choices, awkward) {
		return dst
	}
	return fmt.Appendf(dst, `<dataValidation type="list" allowBlank="1" showErrorMessage="1" sqref="%s2:%[1]s%d">`+
		`<formula1>"%s"</formula1></dataValidation>`, column.letters, maxRows, escaped(list))
}

// head is the XML that precedes the rows.
func (s *worksheet) head() []byte {
	xml := fmt.Appendf(nil, xmlHeader+`<worksheet xmlns="%s"><dimension ref="A1:%s%d"/>`+
		`<sheetViews><sheetView workbookViewId="0">`+
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>`+
		`<selection pane="bottomLeft" activeCell="A2" sqref="A2"/></sheetView></sheetViews>`+
		`<sheetFormatPr defaultRowHeight="15"/>`,
		mainNamespace, columnLetters(max(len(s.columns)-1, 0)), s.rows)
	if len(s.columns) == 0 {
		return xml
	}
	xml = append(xml, "<cols>"...)
	for i, column := range s.columns {
		format := formatGeneral
		if column.Text {
			format = formatText
		}
		if s.rows == 1 {
			column.width = max(column.width, emptyWidth)
		}
		// The margin covers bold headers and capitals, which are wider than digits.
		width := column.width + column.width/8 + 2
		xml = fmt.Appendf(xml, `<col min="%d" max="%[1]d" width="%d" style="%d" customWidth="1"/>`, i+1, width, format.style(false))
	}
	return append(xml, "</cols>"...)
}

// columnLetters names a column by its index from 0: A, B, ... Z, AA.
func columnLetters(index int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	last := alphabet[index%26:][:1]
	if index < 26 {
		return last
	}
	return columnLetters(index/26-1) + last
}
