package records

import (
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/zip"
)

const (
	partBlockSize = 128 << 10
	partBlocks    = 4
)

// partReader inflates a part of a workbook on a goroutine of its own, ahead of the tokenizer.
type partReader struct {
	done, total int64
	// tokenStart is what done was when the tokenizer last produced something. The tokenizer
	// buffers a token whole, so the distance from here is what bounds its memory.
	tokenStart int64
	failure    error // the last error that Read gave

	block, unread []byte
	filled, spare chan []byte
	stop          context.CancelFunc
	err           error // set before filled is closed
}

func readPart(ctx context.Context, file *zip.File) *partReader {
	ctx, stop := context.WithCancel(ctx)
	p := &partReader{
		total:  file.FileInfo().Size(),
		filled: make(chan []byte, partBlocks),
		spare:  make(chan []byte, partBlocks),
		stop:   stop,
	}
	for range partBlocks {
		p.spare <- make([]byte, min(file.UncompressedSize64, partBlockSize-1)+1)
	}
	go func() {
		defer close(p.filled)
		p.err = p.inflate(ctx, file)
	}()
	return p
}

func (p *partReader) inflate(ctx context.Context, file *zip.File) error {
	content, err := file.Open()
	if err != nil {
		return damagedArchive(ctx, err)
	}
	defer content.Close() //nolint:errcheck // only read
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case block := <-p.spare:
			n, err := fillBlock(content, block)
			p.filled <- block[:n]
			if errors.Is(err, io.EOF) {
				return io.EOF
			} else if err != nil {
				return damagedArchive(ctx, err)
			}
		}
	}
	return context.Cause(ctx)
}

// fillBlock is io.ReadFull, except that it keeps a clean end apart from a cut stream.
func fillBlock(r io.Reader, block []byte) (n int, err error) {
	for n < len(block) && err == nil {
		var more int
		more, err = r.Read(block[n:])
		n += more
	}
	return n, err
}

func (p *partReader) Read(dst []byte) (int, error) {
	if p.done-p.tokenStart > MaxRecordBytes {
		p.failure = hugeCell()
		return 0, p.failure
	}
	for len(p.unread) == 0 {
		if p.block != nil {
			p.spare <- p.block[:cap(p.block)]
		}
		var more bool
		if p.block, more = <-p.filled; !more {
			p.failure = p.err
			return 0, p.failure
		}
		p.unread = p.block
	}
	n := copy(dst, p.unread)
	p.unread = p.unread[n:]
	p.done += int64(n)
	return n, nil
}

// close returns once the goroutine has left the file alone.
func (p *partReader) close() {
	p.stop()
	for range p.filled { //nolint:revive // drained until the goroutine closes it
	}
}

func hugeCell() error {
	return limitError("the workbook has a row or cell of over %d MiB, which is the limit",
		"工作簿中有超过 %d MiB 上限的行或单元格", MaxRecordBytes>>20)
}
