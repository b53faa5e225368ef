// Package sheet streams rows to an xlsx workbook or a CSV file, in flat memory.
package sheet

import (
	"fmt"
	"strings"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats that a Writer produces.
const (
	XLSX Format = "xlsx"
	CSV  Format = "csv"
)

// ParseFormat reads a format's name in any case. The empty name is XLSX.
func ParseFormat(name string) (Format, error) {
	switch format := Format(strings.ToLower(name)); format {
	case "":
		return XLSX, nil
	case XLSX, CSV:
		return format, nil
	}
	return "", fmt.Errorf("%q is not a format; use xlsx or csv", name)
}

// ContentType is the media type to serve the file with.
func (f Format) ContentType() string {
	if f == CSV {
		return "text/csv; charset=utf-8"
	}
	return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
}

// Kind says how a cell's value is spelt. The spellings are those of MySQL's text protocol.
// A value that is not of its kind, or that Excel cannot hold, is written unchanged as text.
type Kind uint8

// The kinds of cell.
const (
	// Text is never a formula. Bytes that are not UTF-8 are written in hexadecimal, after "0x".
	Text Kind = iota
	// Quoted is text that a workbook marks as typed after an apostrophe, so that NULL is read back as a word.
	Quoted
	// Number is an exact number, shown with the decimals that it has. Past 15 digits it is text.
	Number
	// Float is a binary floating-point number, which a workbook holds exactly at any length.
	Float
	// Date is "2026-03-04", "2026-03-04 05:06:07.123" or a time alone, such as "838:59:59".
	Date
	// Bool is TRUE, FALSE, 1 or 0.
	Bool
	// Error is a cell that could not be read, and must be refused again if the workbook comes back.
	// An error such as "#N/A" stays that error, a number that Excel rounded stays that number,
	// and anything else becomes "#VALUE!".
	Error
)

// KindOf gives the kind for a column's type, as sql.ColumnType.DatabaseTypeName names it.
func KindOf(databaseType string) Kind {
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.ToUpper(databaseType), "UNSIGNED "), "(")
	name, _, _ = strings.Cut(name, " ")
	switch name {
	case "TINYINT", "SMALLINT", "MEDIUMINT", "INT", "INTEGER", "BIGINT", "DECIMAL", "NUMERIC", "YEAR":
		return Number
	case "FLOAT", "DOUBLE", "REAL":
		return Float
	case "DATE", "DATETIME", "TIMESTAMP", "TIME":
		return Date
	case "BOOL", "BOOLEAN":
		return Bool
	}
	return Text
}

// Cell is one value of a row.
type Cell struct {
	Value []byte // empty is a blank cell
	Kind  Kind
	Bad   bool // marks the cell red; CSV has no marks
}

// Column describes one column. CSV uses only its name.
type Column struct {
	Name     string
	Text     bool     // formats the column as text, so that what a user types keeps its zeros
	Required bool     // colours the header
	Choices  []string // a drop-down list; left out when Excel cannot hold it
}

// Layout describes a file apart from its rows.
type Layout struct {
	Name    string   // of the first sheet; later ones add " (2)" and so on
	Columns []Column // the header, repeated on every sheet
	TempDir string   // where sheets wait, compressed, in unlinked files; "" is the system's
}

// TooLongError reports a text that no cell of a workbook can hold.
type TooLongError struct {
	Row    int // among the data rows, from 1; 0 is the header
	Column string
	Length int // in UTF-16 units, as Excel counts
}

func (e *TooLongError) Error() string {
	return fmt.Sprintf("row %d, column %s: the text has %d characters and an Excel cell holds %d; shorten it or use format csv",
		e.Row, e.Column, e.Length, maxTextLength)
}
