package sheet

import (
	"errors"
	"fmt"
	"io"
)

var errClosed = errors.New("the file is already closed")

// encoder is one format's half of a Writer.
type encoder interface {
	write(row []Cell) error
	finish() error
	release()
	sheetCount() int
}

// Writer writes one file. It is not safe for concurrent use.
type Writer struct {
	encoder encoder
	closed  bool
}

// NewWriter starts a file with its header. Every Writer must end in Close or Discard.
func NewWriter(w io.Writer, format Format, layout Layout) (*Writer, error) {
	switch format {
	case CSV:
		file := newCSVFile(w)
		return &Writer{encoder: file}, file.write(headerCells(layout.Columns))
	case XLSX:
		book, err := newWorkbook(w, layout)
		if err != nil {
			return nil, err
		}
		return &Writer{encoder: book}, nil
	}
	return nil, fmt.Errorf("%q is not a format; use xlsx or csv", format)
}

// Write adds a row of any length, and keeps none of its memory. A full sheet is followed by a new one.
// After a *TooLongError nothing of the row is written, and the Writer is still usable.
func (w *Writer) Write(row []Cell) error {
	if w.closed {
		return errClosed
	}
	return w.encoder.write(row)
}

// Close completes the file. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.closed {
		return errClosed
	}
	defer w.Discard()
	return w.encoder.finish()
}

// Discard abandons the file. It does nothing after Close, so it can be deferred.
func (w *Writer) Discard() {
	if !w.closed {
		w.closed = true
		w.encoder.release()
	}
}

// Sheets is the number of sheets so far; a CSV file counts as one.
func (w *Writer) Sheets() int { return w.encoder.sheetCount() }

func headerCells(columns []Column) []Cell {
	cells := make([]Cell, len(columns))
	for i, column := range columns {
		cells[i].Value = []byte(column.Name)
	}
	return cells
}
