package records

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/zip"
)

// File is a text file or a workbook whose kind and encoding are known. It can
// be read any number of times.
type File struct {
	format Format
	// maxUnpacked is the limit in force for this file.
	maxUnpacked int64
	owned       []io.Closer

	workbook *zip.Reader

	text      opener
	encoding  textEncoding
	blockSize int
	// top is the start of the text, decoded.
	top []byte
}

// Open opens the file at path. Its content, not its name, says what it is.
func Open(ctx context.Context, path string, format Format) (*File, error) {
	src, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f, err := newFromOS(ctx, src, format)
	if err != nil {
		return nil, errors.Join(err, src.Close())
	}
	f.owned = append(f.owned, src)
	return f, nil
}

func newFromOS(ctx context.Context, src *os.File, format Format) (*File, error) {
	info, err := src.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("this is a folder; name a file in it")
	case !info.Mode().IsRegular():
		return nil, errors.New("this is a pipe or a device, which cannot be read twice; save it to a file first")
	}
	return New(ctx, src, info.Size(), format)
}

// New is Open for size bytes of src, which must outlive the File.
func New(ctx context.Context, src io.ReaderAt, size int64, format Format) (*File, error) {
	if err := format.Validate(); err != nil {
		return nil, err
	}
	f := &File{format: format, maxUnpacked: unpackedLimit(format.MaxUnpacked, size)}
	if err := f.identify(ctx, whole(src, size), 0); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// IsSheet reports whether the file is a workbook.
func (f *File) IsSheet() bool { return f.workbook != nil }

// Encoding names the encoding of a text file, or is "xlsx".
func (f *File) Encoding() string {
	if f.IsSheet() {
		return "xlsx"
	}
	return f.encoding.name
}

// Close frees what Open or New took.
func (f *File) Close() error {
	var err error
	for _, c := range f.owned {
		err = errors.Join(err, c.Close())
	}
	f.owned = nil
	return err
}

// Read starts at the top of the file, with the likeliest of its Delimiters.
func (f *File) Read(ctx context.Context) (*Reader, error) {
	return f.Split(ctx, f.Delimiters()[0])
}

// Split is Read with the given delimiter, which a workbook ignores.
func (f *File) Split(ctx context.Context, delimiter string) (*Reader, error) {
	r := &Reader{ctx: ctx, skip: f.format.skipLines(), trailer: newTrailerHold(f.format.Trailer)}
	var err error
	if f.IsSheet() {
		r.source, err = f.openSheet(ctx)
	} else {
		r.source, err = f.openSplitter(ctx, delimiter)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (f *File) openSplitter(ctx context.Context, delimiter string) (*splitter, error) {
	if delimiter == "" {
		return nil, errors.New("the delimiter is empty")
	}
	input, err := f.text(ctx)
	if err != nil {
		return nil, err
	}
	s := f.newSplitter(newWindow(input, f.encoding, f.blockSize), delimiter)
	s.input = input
	if _, err = io.CopyN(io.Discard, input, int64(f.encoding.bom)); err == nil {
		err = s.skipTo(f.linesAbove())
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, input.Close())
	}
	return s, nil
}

func (f *File) newSplitter(w *window, delimiter string) *splitter {
	return &splitter{window: w, delimiter: []byte(delimiter), quote: newFinder(f.format.quote()), wary: f.format.Quote == ""}
}

// linesAbove is the number of lines before the first record.
func (f *File) linesAbove() int {
	if f.declaredDelimiter() != "" {
		return max(f.format.skipLines(), 1)
	}
	return f.format.skipLines()
}

// identifyText settles the encoding of a file that starts with head.
func (f *File) identifyText(ctx context.Context, open opener, head []byte, packed bool) error {
	const spare = 64 // so that a small file's one block reaches its end
	f.text, f.blockSize = open, maxBlockSize
	if len(head) < headSize {
		f.blockSize = len(head) + spare
	}
	var err error
	if f.encoding, err = f.chooseEncoding(ctx, head, packed); err != nil {
		return err
	}
	f.top = head[f.encoding.bom:]
	if decode := f.encoding.decoder(); decode != nil {
		f.top, _ = decode(nil, f.top, len(head) < headSize)
	}
	if n := bytes.LastIndexAny(f.top, "\r\n"); n > 0 && len(head) == headSize {
		f.top = f.top[:n]
	}
	return refuseMarkup(f.top)
}

// chooseEncoding reads packed text to its end even when the encoding is known,
// so that a damaged or oversized archive is refused before any row is given.
func (f *File) chooseEncoding(ctx context.Context, head []byte, packed bool) (found textEncoding, err error) {
	found, known := encodingByMark(head)
	if !known && f.format.Encoding != "" {
		found, err = encodingNamed(f.format.Encoding)
		known = true
	} else if !known {
		err = refuseBinary(head)
	}
	if err != nil || known && !packed {
		return found, err
	}
	input, err := f.text(ctx)
	if err != nil {
		return found, err
	}
	if known {
		_, err = io.Copy(io.Discard, input)
	} else {
		found, err = encodingByLines(input, f.blockSize)
	}
	return found, errors.Join(err, input.Close())
}
