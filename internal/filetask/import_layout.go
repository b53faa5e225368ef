package filetask

import (
	"bytes"
	"slices"
	"strings"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/ingest/records"
	"example.com/schedulerd/internal/sheet"
)

// A layout ties the columns of one upload to its values and to its result workbook.
type layout struct {
	columns   []sheet.Column // the upload's own
	result    int            // where the result column goes
	hasResult bool           // the upload has one there: it is an earlier task's result
	keepLines bool           // each row can keep its number, which reasons refer to
	values    []string       // the destination's name for each value of a row
	fields    []int          // the column that feeds each value
}

func (t *importType) layOut(u *upload, target convert.Target, lang language) *layout {
	l := &layout{values: columnNames(u.Columns())}
	if header := u.Header(); header == nil {
		l.columns = t.templateColumns(target, lang)
	} else {
		names := header.Strings()
		for len(names) > 0 && strings.TrimSpace(names[len(names)-1]) == "" {
			names = names[:len(names)-1]
		}
		for _, name := range names {
			l.columns = append(l.columns, sheet.Column{Name: name})
		}
		l.keepLines = header.Line == 1 && u.file.IsSheet()
	}
	for i, column := range u.Columns() {
		field := u.FieldOf(i)
		l.fields = append(l.fields, field)
		for len(l.columns) <= field {
			l.columns = append(l.columns, sheet.Column{})
		}
		if field >= 0 {
			t.describe(&l.columns[field], column, indexFold(target.Key, column.Name) >= 0)
		}
	}
	l.result = slices.IndexFunc(l.columns, func(c sheet.Column) bool { return markHeader.is(records.Trim([]byte(c.Name))) })
	if l.hasResult = l.result >= 0; !l.hasResult {
		l.result = len(l.columns)
	}
	return l
}

// mark reads what an earlier task's result says of a row: earlier, inDoubt or else pending.
func (l *layout) mark(record *records.Record) outcome {
	if !l.hasResult || l.result >= len(record.Cells) {
		return pending
	}
	text, _, _ := bytes.Cut(record.Cells[l.result].Text, []byte(noteSeparator))
	switch text = records.Trim(text); {
	case markImported.is(text), markEarlier.is(text):
		return earlier
	case markDoubt.is(text):
		return inDoubt
	}
	return pending
}

// noteSeparator parts a mark from a note after it, in every language.
const noteSeparator = " | "

// refusal words a destination's objections, and finds the cells that they are about.
func (l *layout) refusal(row refusedRow, lang language) badRow {
	bad := badRow{Line: row.line}
	for _, o := range row.objections {
		var header string
		if at := indexFold(l.values, o.column); at >= 0 && l.fields[at] >= 0 {
			bad.Fields, header = append(bad.Fields, l.fields[at]), l.columns[l.fields[at]].Name
		}
		bad.Reason = semicolon.join(lang, bad.Reason, colon.join(lang, header, clip(o.reason, maxReason)))
	}
	return bad
}

// copyCells turns a record into cells that read the same when they are uploaded again.
// In particular one that was unreadable stays so, and does not become a blank or good-looking text.
func copyCells(dst []sheet.Cell, scratch []byte, record *records.Record) ([]sheet.Cell, []byte) {
	for i := range record.Cells {
		from := &record.Cells[i]
		cell := sheet.Cell{Value: from.Text}
		switch from.Kind {
		case records.Text:
		case records.Quoted:
			cell.Kind = sheet.Quoted
		case records.Number:
			cell.Kind = sheet.Float
			if from.Width > 0 {
				start := len(scratch)
				scratch = from.AppendShown(scratch)
				if len(scratch)-start > len(from.Text) {
					cell = sheet.Cell{Value: scratch[start:]}
				}
			}
		case records.Date, records.Time:
			cell.Kind = sheet.Date
		case records.Bool:
			cell.Kind = sheet.Bool
		case records.Error, records.Undecodable:
			cell.Kind = sheet.Error
		case records.Uncomputed:
			cell = missingCell()
		}
		if i+1 == record.BadQuote {
			cell.Kind = sheet.Error
		}
		dst = append(dst, cell)
	}
	return dst, scratch
}

func missingCell() sheet.Cell { return sheet.Cell{Kind: sheet.Error, Value: []byte("#N/A"), Bad: true} }
