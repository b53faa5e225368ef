package convert

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"example.com/schedulerd/ingest/records"
)

// Row is a record and its values. It lasts until the next one is read.
type Row struct {
	*records.Record
	// Values are in stored form, in the order of Reader.Columns. Nil is NULL,
	// or a value that has a problem.
	Values [][]byte
	// Problems is empty for a good row.
	Problems []Problem
	// Unreliable is set when the fields may have shifted, so that even the
	// values that converted, the key among them, cannot be trusted.
	Unreliable bool
}

// Reader gives a file's rows, allocating nothing for a good one.
type Reader struct {
	layout
	records     *records.Reader
	sheet       bool
	ignoreExtra bool
	// mindTotals is set when no trailer setting says what a last row of sums is.
	mindTotals bool
	// closed is set when the file's rows end in a delimiter. A row that has lost
	// a field then still has enough, and must not pass for one that lacks the habit.
	closed bool
	// endsBlank is set once a row has had its last field blank. One with a delimiter too
	// many may then be such a row, with a stray delimiter in a value.
	endsBlank bool
	// firstLine and lastLine are those of the rows given so far.
	firstLine, lastLine int
	// absent stands in for the cells that a short row lacks.
	absent records.Cell
	row    Row
}

// Open finds the file's delimiter and header. A file with no records opens,
// and has no rows.
func (p *Plan) Open(ctx context.Context, f *records.File) (*Reader, error) {
	var best *Reader
	var bestErr error
	for _, delimiter := range f.Delimiters() {
		source, err := f.Split(ctx, delimiter)
		if err != nil {
			return nil, errors.Join(err, best.Close())
		}
		r, err := p.newReader(source, f.IsSheet())
		if best == nil || r.score > best.score {
			best, r, bestErr = r, best, err
		}
		if err := r.Close(); err != nil {
			return nil, errors.Join(err, best.Close())
		}
		if bestErr == nil && !p.settings.Columns.ByPosition {
			break
		}
	}
	if bestErr != nil {
		return nil, errors.Join(bestErr, best.Close())
	}
	return best, nil
}

// newReader returns a Reader to close even with an error.
func (p *Plan) newReader(source *records.Reader, sheet bool) (*Reader, error) {
	r := &Reader{records: source, sheet: sheet, ignoreExtra: p.settings.ExtraFields == ignoreExtra}
	top, readErr := source.Peek(sampleRows)
	var err error
	if r.layout, err = p.findLayout(top, sheet); readErr != nil {
		return r, readErr
	} else if err != nil {
		return r, err
	}
	if err := r.checkTitles(top); err != nil {
		return r, err
	}
	source.DropHeader(r.above)
	r.mindTotals = p.settings.Trailer == nil && r.width > 1
	r.row.Values = make([][]byte, len(r.bindings))
	closed := 0
	for _, rec := range top[r.above:] {
		if len(rec.Cells) == r.width+1 && rec.Cells[r.width].Blank() {
			closed++
		}
		r.noteBlankEnd(rec)
	}
	r.closed = closed*2 > len(top)-r.above
	return r, nil
}

// Columns describes a row's values: in the map's order or, with no map, the table's.
func (r *Reader) Columns() []Column {
	columns := make([]Column, len(r.bindings))
	for i := range r.bindings {
		columns[i] = r.bindings[i].Column
	}
	return columns
}

// Header returns a lasting copy of the header, or nil if there is none.
func (r *Reader) Header() *records.Record { return r.header }

// FieldOf returns the index of the cell that a value comes from.
func (r *Reader) FieldOf(value int) int { return r.bindings[value].field }

// Rounded counts the values so far whose extra decimals were rounded.
func (r *Reader) Rounded() (n int64) {
	for i := range r.bindings {
		n += r.bindings[i].rounded
	}
	return n
}

// Progress returns how many bytes have been read, and of how many.
func (r *Reader) Progress() (done, total int64) { return r.records.Progress() }

// Close frees the reader, which may be nil. It leaves the file open.
func (r *Reader) Close() error {
	if r == nil {
		return nil
	}
	return r.records.Close()
}

// Next returns the next row, good or bad, or io.EOF. Any other error is the whole file's.
func (r *Reader) Next() (*Row, error) {
	rec, err := r.records.Next()
	for err == nil && r.repeatsHeader(rec) {
		r.records.Uncount()
		rec, err = r.records.Next()
	}
	if errors.Is(err, io.EOF) {
		return nil, cmp.Or(r.checkTrailer(), r.checkMerges(), err)
	} else if err != nil {
		return nil, err
	}
	r.firstLine, r.lastLine = cmp.Or(r.firstLine, rec.Line), rec.Line
	r.noteBlankEnd(rec)
	row := &r.row
	row.Record, row.Problems = rec, row.Problems[:0]
	r.checkShape(row)
	for i := range r.bindings {
		b, cell := &r.bindings[i], &r.absent
		if b.field < len(row.Cells) {
			cell = &row.Cells[b.field]
		}
		value, reason := b.convert(cell)
		if reason != accepted {
			value = nil
			r.addProblem(b, cell, reason)
		}
		row.Values[i] = value
	}
	return row, nil
}

// addProblem says nothing of a cell that is out of place, or already blamed.
func (r *Reader) addProblem(b *binding, cell *records.Cell, reason Reason) {
	problems := r.row.Problems
	if r.row.Unreliable || len(problems) > 0 && problems[len(problems)-1].Field == b.field {
		return
	}
	problem := b.problem(cell, reason)
	problem.Field, problem.Header = b.field, b.header
	r.row.Problems = append(problems, problem)
}

// repeatsHeader finds the header again, as in files that were joined end to end.
func (r *Reader) repeatsHeader(rec *records.Record) bool {
	if r.header == nil || r.width < 2 || len(rec.Cells) < r.width {
		return false
	}
	for i, cell := range r.header.Cells[:min(r.width, len(r.header.Cells))] {
		if !bytes.Equal(records.Trim(rec.Cells[i].Text), records.Trim(cell.Text)) {
			return false
		}
	}
	return true
}
