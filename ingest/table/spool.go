package table

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"example.com/schedulerd/ingest/records"
)

const spoolBlock = 256 << 10

// A spool is a list of changes that one goroutine adds to while another reads behind it.
// It moves to an unlinked file once it outgrows a block.
type spool struct {
	dir   string
	file  *os.File
	tail  []byte       // what is not in the file yet
	saved atomic.Int64 // the file's size, which always ends a record
	count int64

	grew  chan struct{}
	ended chan struct{}
	err   error // why it ended early
}

func newSpool(dir string) *spool {
	return &spool{dir: dir, grew: make(chan struct{}, 1), ended: make(chan struct{})}
}

// A record is a header of four numbers (the lengths of id and row, the file and the line), then id and row.
const headerSize = 16

func (s *spool) size() int64 { return s.saved.Load() + int64(len(s.tail)) }

func (s *spool) add(c change) error {
	for _, n := range [...]int{len(c.id), len(c.row), c.File, c.Line} {
		s.tail = binary.LittleEndian.AppendUint32(s.tail, uint32(n))
	}
	s.tail = append(append(s.tail, c.id...), c.row...)
	s.count++
	if len(s.tail) < spoolBlock {
		return nil
	}
	if err := s.flush(); err != nil {
		return fmt.Errorf("keep rows in %s: %w", s.dir, err)
	}
	return nil
}

func (s *spool) flush() (err error) {
	if s.file == nil {
		if s.file, err = records.TempFile(s.dir); err != nil {
			return err
		}
	}
	if _, err := s.file.Write(s.tail); err != nil {
		return err
	}
	s.saved.Add(int64(len(s.tail)))
	s.tail = s.tail[:0]
	select {
	case s.grew <- struct{}{}:
	default:
	}
	return nil
}

// end tells readers that nothing more will come and, with an error, that the list is of no use.
func (s *spool) end(err error) {
	s.err = err
	close(s.ended)
}

func (s *spool) awaitEnd(ctx context.Context) error {
	select {
	case <-s.ended:
		return s.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// await waits for the record at offset, and reports false if there will be none.
func (s *spool) await(ctx context.Context, offset int64) (bool, error) {
	for offset >= s.saved.Load() {
		select {
		case <-s.grew:
		case <-s.ended:
			return s.err == nil && offset < s.size(), s.err
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
	return true, nil
}

// each visits the changes in order, waiting for those still to come.
func (s *spool) each(ctx context.Context, visit func(change) error) error {
	reader := cursor{spool: s}
	for offset, n := int64(0), 0; ; n++ {
		if n%4096 == 0 {
			if err := s.failure(ctx); err != nil {
				return err
			}
		}
		if more, err := s.await(ctx, offset); !more {
			return err
		}
		c, err := reader.at(offset)
		if err == nil {
			err = visit(c)
		}
		if err != nil {
			return err
		}
		offset += int64(headerSize + len(c.id) + len(c.row))
	}
}

func (s *spool) failure(ctx context.Context) error {
	select {
	case <-s.ended:
		if s.err != nil {
			return s.err
		}
	default:
	}
	return context.Cause(ctx)
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is wanted
	}
}

// A cursor reads a spool anywhere, and reads ahead while it is asked for records in order.
// Until the spool ends, only the goroutine that adds may ask for one that is not saved.
type cursor struct {
	spool  *spool
	window []byte
	start  int64
}

// at returns the change at offset. It lasts until the next call.
func (r *cursor) at(offset int64) (change, error) {
	header, err := r.bytes(offset, headerSize)
	if err != nil {
		return change{}, err
	}
	number := func(i int) int { return int(binary.LittleEndian.Uint32(header[4*i:])) }
	idSize, rowSize, c := number(0), number(1), change{Origin: Origin{File: number(2), Line: number(3)}}
	record, err := r.bytes(offset, headerSize+idSize+rowSize)
	if err != nil {
		return change{}, err
	}
	if idSize > 0 {
		c.id = record[headerSize : headerSize+idSize]
	}
	if rowSize > 0 {
		c.row = record[headerSize+idSize:]
	}
	return c, nil
}

func (r *cursor) bytes(offset int64, size int) ([]byte, error) {
	from, end := offset-r.start, r.start+int64(len(r.window))
	if from >= 0 && offset+int64(size) <= end {
		return r.window[from:][:size], nil
	}
	saved := r.spool.saved.Load()
	if offset >= saved {
		return r.spool.tail[offset-saved:][:size], nil
	}
	ahead := 512
	if from >= 0 && offset <= end+4096 {
		ahead = min(spoolBlock, max(4096, 2*len(r.window)))
	}
	length := min(int64(max(size, ahead)), saved-offset)
	if int64(cap(r.window)) < length {
		r.window = make([]byte, length)
	}
	r.window, r.start = r.window[:length], offset
	if _, err := io.ReadFull(io.NewSectionReader(r.spool.file, offset, length), r.window); err != nil {
		return nil, fmt.Errorf("read rows back from %s: %w", r.spool.dir, err)
	}
	return r.window[:size], nil
}
