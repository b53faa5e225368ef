package filetask

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"os"
	"slices"

	"example.com/schedulerd/internal/sheet"
)

// An outcome is what has become of a row.
type outcome uint8

const (
	pending  outcome = iota // good, and not written yet
	imported                // by this task
	earlier                 // by the task whose result this file is
	rejected
	inDoubt
	unsent  // good, but the task stopped first
	checked // good, in a dry run
)

// A checkedRow is a row of the upload with its verdict. Its slices are reused for the next.
type checkedRow struct {
	line    int
	outcome outcome
	reason  []byte       // of a rejected row
	values  [][]byte     // of a pending row, as the destination takes them
	cells   []sheet.Cell // as the user had them, the bad ones marked
	size    int          // in bytes, roughly
}

// A spool keeps checked rows on disk, so that the upload is parsed once and memory
// stays flat. The rows are all added first; any number of readers then share the file.
type spool struct {
	file *os.File
	out  *bufio.Writer
	buf  []byte
}

const (
	spoolBuffer = 256 << 10
	badCell     = 0x80 // added to a cell's kind
)

func newSpool(file *os.File) *spool {
	return &spool{file: file, out: bufio.NewWriterSize(file, spoolBuffer)}
}

func (s *spool) add(row *checkedRow) error {
	b := append(s.buf[:0], 0, 0, 0, 0, byte(row.outcome))
	b = binary.AppendUvarint(b, uint64(row.line))
	b = appendField(b, row.reason)
	b = binary.AppendUvarint(b, uint64(len(row.values)))
	for _, value := range row.values {
		b = appendField(b, value)
	}
	for i := range row.cells {
		cell := &row.cells[i]
		kind := byte(cell.Kind)
		if cell.Bad {
			kind |= badCell
		}
		b = appendField(append(b, kind), cell.Value)
	}
	binary.LittleEndian.PutUint32(b, uint32(len(b)-4))
	s.buf = b
	_, err := s.out.Write(b)
	return err
}

// appendField keeps nil, which is NULL, apart from empty.
func appendField(dst, field []byte) []byte {
	if field == nil {
		return append(dst, 0)
	}
	return append(binary.AppendUvarint(dst, uint64(len(field))+1), field...)
}

func (s *spool) flush() error { return s.out.Flush() }

type spoolReader struct {
	in     *bufio.Reader
	header [4]byte
	buf    []byte
	rest   []byte
	row    checkedRow
}

func (s *spool) read() *spoolReader {
	return &spoolReader{in: bufio.NewReaderSize(io.NewSectionReader(s.file, 0, math.MaxInt64), spoolBuffer)}
}

// next returns the next row, or io.EOF.
func (r *spoolReader) next() (*checkedRow, error) {
	if _, err := io.ReadFull(r.in, r.header[:]); err != nil {
		return nil, err
	}
	size := int(binary.LittleEndian.Uint32(r.header[:]))
	r.buf = slices.Grow(r.buf[:0], size)[:size]
	if _, err := io.ReadFull(r.in, r.buf); err != nil {
		return nil, err
	}
	row := &r.row
	row.outcome, row.size, r.rest = outcome(r.buf[0]), size, r.buf[1:]
	row.line = r.number()
	row.reason = r.field()
	row.values, row.cells = row.values[:0], row.cells[:0]
	for range r.number() {
		row.values = append(row.values, r.field())
	}
	for len(r.rest) > 0 {
		kind := r.rest[0]
		r.rest = r.rest[1:]
		row.cells = append(row.cells, sheet.Cell{Kind: sheet.Kind(kind &^ badCell), Bad: kind&badCell != 0, Value: r.field()})
	}
	return row, nil
}

func (r *spoolReader) number() int {
	n, width := binary.Uvarint(r.rest)
	r.rest = r.rest[width:]
	return int(n)
}

func (r *spoolReader) field() []byte {
	n := r.number() - 1
	if n < 0 {
		return nil
	}
	field := r.rest[:n:n]
	r.rest = r.rest[n:]
	return field
}
