package records

import (
	"context"
	"io/fs"
)

const (
	sheetBatchBytes = 128 << 10
	sheetBatches    = 3
)

// sheetBatch is a run of rows with the memory that backs them.
type sheetBatch struct {
	records []Record
	cells   []Cell
	text    []byte
	done    int64 // bytes of the sheet up to its end
	err     error // what follows the records, if anything
}

func (b *sheetBatch) full() bool {
	return len(b.text)+sheetCellCost*(len(b.cells)+len(b.records)) >= sheetBatchBytes
}

// sheetSource parses a sheet on a goroutine of its own, while the caller works on the rows before.
type sheetSource struct {
	parser        *sheetParser
	filled, spare chan *sheetBatch
	stop          context.CancelFunc

	batch  *sheetBatch
	unread []Record
	closed bool
}

// openSheet starts reading the sheet that the format names, or the first visible one.
func (f *File) openSheet(ctx context.Context) (source, error) {
	ctx, stop := context.WithCancel(ctx)
	parser, err := f.newSheetParser(ctx)
	if err != nil {
		stop()
		return nil, err
	}
	s := &sheetSource{
		parser: parser,
		filled: make(chan *sheetBatch, sheetBatches),
		spare:  make(chan *sheetBatch, sheetBatches),
		stop:   stop,
		batch:  new(sheetBatch),
	}
	for range sheetBatches - 1 {
		s.spare <- new(sheetBatch)
	}
	go s.parse()
	return s, nil
}

// parse needs no context of its own: when the parser's ends, so does its input.
func (s *sheetSource) parse() {
	defer close(s.filled)
	for batch := range s.spare {
		s.parser.fill(batch)
		last := batch.err != nil
		if s.filled <- batch; last {
			return
		}
	}
}

func (s *sheetSource) next(record *Record) error {
	for len(s.unread) == 0 {
		if s.batch.err != nil {
			return s.batch.err
		}
		s.spare <- s.batch
		s.batch = <-s.filled
		s.unread = s.batch.records
	}
	*record, s.unread = s.unread[0], s.unread[1:]
	return nil
}

func (s *sheetSource) progress() (done, total int64) { return s.batch.done, s.parser.xml.part.total }

func (s *sheetSource) close() error {
	if s.closed {
		return nil
	}
	s.closed = true
	s.stop()
	close(s.spare)
	for range s.filled { //nolint:revive // drained until the goroutine closes it
	}
	s.batch, s.unread = &sheetBatch{done: s.batch.done, err: fs.ErrClosed}, nil
	return s.parser.close()
}
