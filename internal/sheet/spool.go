package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
)

const (
	chunkSize        = 256 << 10
	chunksInFlight   = 3
	compressionLevel = 5 // faster levels leave the file a fifth larger than zlib does
)

// spool compresses the end of a zip entry into a temporary file, on a goroutine of its own.
type spool struct {
	buffer []byte // the owner appends here
	size   uint64 // of what has left the buffer

	file   *os.File
	filled chan []byte // nil once finished
	spare  chan []byte
	done   chan struct{} // closed when the compressor has ended, and set crc and err
	crc    uint32
	err    error
}

func newSpool(dir string) (*spool, error) {
	file, err := os.CreateTemp(dir, "sheet-*")
	if err != nil {
		return nil, fmt.Errorf("spool a sheet: %w", err)
	}
	// With no name, the file goes away even if the process is killed.
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(fmt.Errorf("spool a sheet: %w", err), file.Close())
	}
	s := &spool{
		file:   file,
		filled: make(chan []byte, chunksInFlight+1),
		spare:  make(chan []byte, chunksInFlight+1),
		done:   make(chan struct{}),
	}
	for range chunksInFlight {
		s.spare <- nil
	}
	go func(filled <-chan []byte) {
		defer close(s.done)
		if err := s.compress(filled); err != nil {
			s.err = fmt.Errorf("spool a sheet: %w", err)
		}
	}(s.filled)
	return s, nil
}

func (s *spool) compress(filled <-chan []byte) error {
	out := bufio.NewWriterSize(s.file, 64<<10)
	deflater, err := flate.NewWriter(out, compressionLevel)
	if err != nil {
		return err
	}
	for chunk := range filled {
		s.crc = crc32.Update(s.crc, crc32.IEEETable, chunk)
		if _, err := deflater.Write(chunk); err != nil {
			return err
		}
		s.spare <- chunk[:0]
	}
	if err := deflater.Close(); err != nil {
		return err
	}
	return out.Flush()
}

func (s *spool) flushIfFull() error {
	if len(s.buffer) < chunkSize {
		return nil
	}
	select {
	case next := <-s.spare:
		s.handOver(next)
		return nil
	case <-s.done:
		return s.err
	}
}

func (s *spool) handOver(next []byte) {
	s.size += uint64(len(s.buffer))
	s.filled <- s.buffer
	s.buffer = next
}

// finish compresses the rest and frees the buffers. It may be called again.
func (s *spool) finish() error {
	if s.filled != nil {
		s.handOver(nil)
		close(s.filled)
		<-s.done
		s.filled, s.spare = nil, nil
	}
	return s.err
}

func (s *spool) release() {
	_ = s.finish() // the contents are no longer wanted
	_ = s.file.Close()
}

// copyTo adds an entry of head followed by the finished spool. Deflate streams can be joined
// at a flush, so the rows are not compressed again.
func (s *spool) copyTo(archive *zip.Writer, name string, head []byte) error {
	var start bytes.Buffer
	if err := flate.StatelessDeflate(&start, head, false, nil); err != nil {
		return err
	}
	spooled, err := s.file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	const deflateVersion = 20
	entry, err := archive.CreateRaw(&zip.FileHeader{
		Name:               name,
		Method:             zip.Deflate,
		CreatorVersion:     deflateVersion,
		ReaderVersion:      deflateVersion,
		CRC32:              joinCRC(crc32.ChecksumIEEE(head), s.crc, s.size),
		CompressedSize64:   uint64(int64(start.Len()) + spooled),
		UncompressedSize64: uint64(len(head)) + s.size,
	})
	if err != nil {
		return err
	}
	_, err = io.Copy(entry, io.MultiReader(&start, io.NewSectionReader(s.file, 0, spooled)))
	return err
}

// joinCRC gives the checksum of two texts in a row. A CRC is linear, so the first's part in it
// is the first's checksum carried through as many zeros as the second has bytes.
func joinCRC(first, second uint32, secondSize uint64) uint32 {
	zeros := make([]byte, 32<<10)
	carried := ^first
	for secondSize > 0 {
		n := min(secondSize, uint64(len(zeros)))
		carried = crc32.Update(carried, crc32.IEEETable, zeros[:n])
		secondSize -= n
	}
	return ^carried ^ second
}
