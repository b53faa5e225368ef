// Package records reads a text file or a workbook as records, each with its
// line number and its original cells.
package records

import "bytes"

// Limits on input. They lie well above real use and keep a hostile or broken
// file from exhausting memory or time.
const (
	// MaxRecordBytes is the longest record, after decoding.
	MaxRecordBytes = 16 << 20
	// MaxFields is the most fields in a record: the width of an Excel sheet.
	MaxFields = 16384
	// DefaultMaxUnpacked is the most that an archive or workbook may unpack to,
	// unless Format.MaxUnpacked says otherwise.
	DefaultMaxUnpacked = 16 << 30
)

// Kind says what a cell held in its file, and so how its text is spelt.
type Kind uint8

// The kinds of cell. A text file has only Text and Quoted.
const (
	// Text is an unquoted field, a sheet's text cell, or an empty cell.
	Text Kind = iota
	// Quoted is a field that stood in quotes, with its text unescaped, or a
	// sheet's text cell that was typed after an apostrophe.
	Quoted
	// Number is a numeric cell as a plain decimal of at most 15 significant
	// digits, with no exponent: "-1234.5".
	Number
	// Date is a date cell: "2006-01-02" at midnight, else "2006-01-02 15:04:05",
	// with a fraction of a second if its format shows one.
	Date
	// Time is a time or duration cell: "15:04:05", likewise. The hours may pass 23.
	Time
	// Bool is "TRUE" or "FALSE".
	Bool
	// Error is an error cell, such as "#N/A".
	Error
	// Uncomputed is a formula with no stored value. Its text is empty.
	Uncomputed
	// Undecodable is a field with bytes that its file's encoding does not
	// have. Its text shows U+FFFD in their place.
	Undecodable
)

// Cell is one field of a record.
type Cell struct {
	// Text is valid UTF-8, untrimmed.
	Text []byte
	Kind Kind
	// Width is the number of digits to which a Number's format pads it with
	// zeros: 6 for "000000". It is 0 for any other format.
	Width uint8
	// Percent is set for a Number that is shown as a percentage: 0.05 as 5%.
	Percent bool
}

// Blank reports whether the cell holds nothing but white space.
func (c Cell) Blank() bool {
	return c.Kind != Uncomputed && len(Trim(c.Text)) == 0
}

// AppendShown appends the cell's text, with the zeros that its format adds.
func (c Cell) AppendShown(dst []byte) []byte {
	if c.Width == 0 || bytes.IndexByte(c.Text, '.') >= 0 {
		return append(dst, c.Text...)
	}
	digits, negative := bytes.CutPrefix(c.Text, []byte("-"))
	if negative {
		dst = append(dst, '-')
	}
	for range int(c.Width) - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

// String returns the cell's text, with the zeros that its format adds.
func (c Cell) String() string { return string(c.AppendShown(nil)) }

// Record is one row of a file. It and its bytes belong to the reader, and
// last until the next record is read.
type Record struct {
	// Line is the line on which the record starts, or the sheet's row number,
	// from 1.
	Line int
	// Cells holds the fields. A sheet's row starts at column A and ends at its
	// last cell that is not empty.
	Cells []Cell
	// Raw is the decoded text of the record without its line end; nil for a sheet.
	Raw []byte
	// BadQuote is the number, from 1, of a field that opens a quote and does
	// not close it properly, or 0. Such a record ends with its first line.
	BadQuote int
}

// Blank reports whether every cell is blank.
func (r *Record) Blank() bool {
	for i := range r.Cells {
		if !r.Cells[i].Blank() {
			return false
		}
	}
	return true
}

// Strings returns a copy of the cells as they are shown.
func (r *Record) Strings() []string {
	texts := make([]string, len(r.Cells))
	for i, c := range r.Cells {
		texts[i] = c.String()
	}
	return texts
}

// AppendText appends the record as its file spelt it; a sheet's cells are joined by tabs.
func (r *Record) AppendText(text []byte) []byte {
	if r.Raw != nil {
		return append(text, r.Raw...)
	}
	for i, c := range r.Cells {
		if i > 0 {
			text = append(text, '\t')
		}
		text = c.AppendShown(text)
	}
	return text
}

func (r *Record) String() string { return string(r.AppendText(nil)) }
