package records

import (
	"bufio"
	"fmt"
	"os"
)

const (
	filePageSize    = 4 << 10
	cachedFilePages = 1024
)

// pagedFile is a temporary file that is written once, then read at random through a small cache.
type pagedFile struct {
	file  *os.File
	out   *bufio.Writer
	size  uint64
	pages [cachedFilePages]filePage
}

type filePage struct {
	start   uint64
	content []byte
}

func newPagedFile() (*pagedFile, error) {
	file, err := TempFile("")
	if err != nil {
		return nil, err
	}
	return &pagedFile{file: file, out: bufio.NewWriterSize(file, 64<<10)}, nil
}

func (f *pagedFile) write(content []byte) error {
	f.size += uint64(len(content))
	_, err := f.out.Write(content)
	return err
}

func (f *pagedFile) appendRange(dst []byte, from, to uint64) ([]byte, error) {
	for from < to {
		page, err := f.pageAt(from)
		if err != nil {
			return dst, fmt.Errorf("read the workbook's texts from a temporary file: %w", err)
		}
		end := min(to, page.start+filePageSize)
		dst = append(dst, page.content[from-page.start:end-page.start]...)
		from = end
	}
	return dst, nil
}

func (f *pagedFile) pageAt(offset uint64) (*filePage, error) {
	page, start := &f.pages[offset/filePageSize%cachedFilePages], offset-offset%filePageSize
	if page.content == nil {
		page.content = make([]byte, filePageSize)
	} else if page.start == start {
		return page, nil
	}
	if err := f.out.Flush(); err != nil {
		return nil, err
	}
	page.start = start
	_, err := f.file.ReadAt(page.content[:min(filePageSize, f.size-start)], int64(start))
	return page, err
}

func (f *pagedFile) close() error {
	if f == nil {
		return nil
	}
	return f.file.Close()
}
