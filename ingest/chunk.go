package ingest

import (
	"bytes"
	"context"
	"iter"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/ingest/table"
)

const (
	chunkRows  = 512
	chunkBytes = 128 << 10
	chunksHeld = 4
)

// A chunk is a run of good rows, and what ended it.
type chunk struct {
	rows table.Batch
	// text holds each row as its file spelt it, in case its key turns out to repeat.
	text []byte
	ends []int

	bad  *badRow
	err  error   // io.EOF after the last row
	done float64 // the share of the file up to here
}

// A badRow is a row that is not loaded.
type badRow struct {
	line         int
	text, reason string
	values       [][]byte // nil if not even its key can be trusted
}

func (c *chunk) textOf(i int) string { return string(c.text[c.ends[i]:c.ends[i+1]]) }

// chunks converts the part's rows on a goroutine of its own, while the caller works on
// those before. A chunk lasts until the next, and the last has an error.
func (p *part) chunks(ctx context.Context, columns []string) iter.Seq[*chunk] {
	return func(yield func(*chunk) bool) {
		ctx, stop := context.WithCancel(ctx)
		filled, spare := make(chan *chunk, chunksHeld), make(chan *chunk, chunksHeld)
		for range chunksHeld {
			spare <- new(chunk)
		}
		go func() {
			defer close(filled)
			filler := chunkFiller{part: p, columns: columns}
			for c := range spare {
				err := context.Cause(ctx)
				if err == nil {
					err = safely(func() error { return filler.fill(c) })
				}
				c.err = err
				if filled <- c; err != nil {
					return
				}
			}
		}()
		defer func() {
			stop()
			close(spare)
			for range filled { //nolint:revive // drained until the goroutine has let go of the reader
			}
		}()
		for c := range filled {
			if !yield(c) {
				return
			}
			spare <- c
		}
	}
}

type chunkFiller struct {
	*part
	columns  []string
	arranged *arrangement
}

func (f *chunkFiller) fill(c *chunk) error {
	c.rows.Reset()
	c.text, c.ends, c.bad = c.text[:0], append(c.ends[:0], 0), nil
	defer func() { c.done = ratio(f.reader.Progress()) }()
	for c.bad == nil && c.rows.Len() < chunkRows && len(c.text) < chunkBytes {
		row, err := f.reader.Next()
		if err == nil && f.arranged == nil {
			f.arranged, err = f.arrange(f.columns)
		}
		if err != nil {
			return err
		}
		if row.Unreliable || len(row.Problems) > 0 {
			c.bad = f.badRow(row)
			continue
		}
		c.rows.Add(row.Line, f.arranged.of(row))
		c.text = row.AppendText(c.text)
		c.ends = append(c.ends, len(c.text))
	}
	return nil
}

func (f *chunkFiller) badRow(row *convert.Row) *badRow {
	bad := &badRow{line: row.Line, text: row.String(), reason: row.Reason("en")}
	if !row.Unreliable {
		for _, value := range f.arranged.of(row) {
			bad.values = append(bad.values, bytes.Clone(value))
		}
	}
	return bad
}
