package records

import (
	"context"
	"errors"
	"io"
)

// source gives every row of a text file or a sheet.
type source interface {
	// next fills rec, reusing its cells, or returns io.EOF.
	next(rec *Record) error
	progress() (done, total int64)
	close() error
}

// Reader gives the records of a file in order. Empty rows, the lines that
// skip_lines drops and the trailer never appear.
type Reader struct {
	ctx     context.Context
	source  source
	skip    int
	trailer *trailerHold

	current Record
	ahead   []*Record // copies made by Peek
	err     error     // what follows the records ahead
	scanned int
	rows    int
}

// Next returns the next record, which lasts until the next call, or io.EOF.
func (r *Reader) Next() (*Record, error) {
	if len(r.ahead) > 0 {
		rec := r.ahead[0]
		r.ahead = r.ahead[1:]
		r.rows++
		return rec, nil
	}
	rec, err := r.read()
	if err == nil {
		r.rows++
	} else if r.trailer != nil && errors.Is(err, io.EOF) {
		if err := r.trailer.check(r.rows); err != nil {
			return nil, err
		}
	}
	return rec, err
}

// Peek returns lasting copies of the next n records without taking them. It
// returns fewer if they are very long, or at the end, or with the error that
// Next will give after them.
func (r *Reader) Peek(n int) ([]*Record, error) {
	const maxBytes, cellBytes = 4 << 20, 32
	for size := 0; len(r.ahead) < n && size < maxBytes; {
		rec, err := r.read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return r.ahead, err
		}
		kept := new(Record)
		size += len(kept.copyFrom(rec, nil)) + cellBytes*len(rec.Cells)
		r.ahead = append(r.ahead, kept)
	}
	return r.ahead, nil
}

// AtEnd reports whether rec, which Next has just returned, is the last record.
// Looking ahead spoils rec, so it returns a copy to use instead.
func (r *Reader) AtEnd(rec *Record) (kept *Record, last bool) {
	kept = new(Record)
	kept.copyFrom(rec, nil)
	ahead, err := r.Peek(1)
	return kept, len(ahead) == 0 && err == nil
}

// DropHeader passes over n records that Peek returned, and leaves them out of
// the rows that a trailer counts.
func (r *Reader) DropHeader(n int) { r.ahead = r.ahead[n:] }

// Uncount leaves the record just read out of the rows that a trailer counts.
func (r *Reader) Uncount() { r.rows-- }

// Progress returns how many bytes have been read, and of how many.
func (r *Reader) Progress() (done, total int64) { return r.source.progress() }

// Close frees the reader. It leaves the File open.
func (r *Reader) Close() error { return r.source.close() }

func (r *Reader) read() (*Record, error) {
	const rowsPerContextCheck = 256
	for r.err == nil {
		if r.scanned%rowsPerContextCheck == 0 && r.ctx.Err() != nil {
			r.err = context.Cause(r.ctx)
			break
		}
		r.scanned++
		rec := &r.current
		if r.err = r.source.next(rec); r.err != nil || rec.Line <= r.skip || rec.Blank() {
			continue
		}
		if r.trailer != nil {
			rec = r.trailer.exchange(rec)
		}
		if rec != nil {
			return rec, nil
		}
	}
	return nil, r.err
}

// copyFrom makes r a copy of src whose bytes lie in buf, and returns buf for reuse.
func (r *Record) copyFrom(src *Record, buf []byte) []byte {
	size := len(src.Raw)
	for i := range src.Cells {
		size += len(src.Cells[i].Text)
	}
	if cap(buf) <= size {
		buf = make([]byte, 0, size+size/4+1)
	}
	buf = buf[:0]
	keep := func(text []byte) []byte {
		buf = append(buf, text...)
		return buf[len(buf)-len(text) : len(buf) : len(buf)]
	}
	*r = Record{Line: src.Line, BadQuote: src.BadQuote, Cells: append(r.Cells[:0], src.Cells...)}
	if src.Raw != nil {
		r.Raw = keep(src.Raw)
	}
	for i := range r.Cells {
		r.Cells[i].Text = keep(r.Cells[i].Text)
	}
	return buf
}
