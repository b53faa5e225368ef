package records

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

const maxBlockSize = 128 << 10

// window holds the part of a text file that is being split, decoded to UTF-8.
type window struct {
	src    io.Reader
	decode decodeFunc
	block  []byte // read and not yet decoded

	text []byte
	pos  int  // where the unread text starts
	eof  bool // text reaches the end of the file
	// suspect is set once text may hold bytes that are not UTF-8.
	suspect bool
	passed  int64 // decoded bytes before text

	lf, cr finder
}

func newWindow(src io.Reader, enc textEncoding, blockSize int) *window {
	w := &window{src: src, decode: enc.decoder(), block: make([]byte, 0, blockSize)}
	w.suspect = w.decode == nil && !enc.valid
	w.lf, w.cr = newFinder('\n'), newFinder('\r')
	return w
}

// fill drops the text before pos and reads on. It at least doubles the unread
// text, so that starting a long record again each time costs linear time.
func (w *window) fill() error {
	w.passed += int64(w.pos)
	w.text = w.text[:copy(w.text, w.text[w.pos:])]
	w.pos = 0
	w.lf.forget()
	w.cr.forget()
	for want := min(2*len(w.text), max(len(w.text), MaxRecordBytes+1)); len(w.text) <= want && !w.eof; {
		if err := w.readBlock(); err != nil {
			return err
		}
	}
	if w.eof {
		// DOS tools end a file with Ctrl-Z.
		w.text = bytes.TrimSuffix(w.text, []byte{0x1A})
	}
	return nil
}

func (w *window) readBlock() (err error) {
	if w.decode == nil {
		w.text, err = w.read(slices.Grow(w.text, cap(w.block)), cap(w.block))
		return err
	}
	if w.block, err = w.read(w.block, cap(w.block)-len(w.block)); err != nil {
		return err
	}
	start, used := len(w.text), 0
	w.text, used = w.decode(w.text, w.block, w.eof)
	w.block = w.block[:copy(w.block, w.block[used:])]
	w.suspect = w.suspect || bytes.IndexByte(w.text[start:], undecodable) >= 0
	return nil
}

// read appends n bytes to buf, or fewer at the end of the file. io.ReadFull
// will not do: it reports that end as it reports an archive that is cut short.
func (w *window) read(buf []byte, n int) ([]byte, error) {
	for end := len(buf) + n; len(buf) < end; {
		got, err := w.src.Read(buf[len(buf):end])
		buf = buf[:len(buf)+got]
		if w.eof = errors.Is(err, io.EOF); w.eof {
			break
		} else if err != nil {
			return buf, err
		}
	}
	return buf, nil
}

// lineEnd returns where the line that holds text[from] ends, and where the
// next starts. It is not ok when more of the file must be read to tell.
func (w *window) lineEnd(from int) (end, next int, ok bool) {
	end = min(w.lf.next(w.text, from), w.cr.next(w.text, from))
	switch {
	case end == len(w.text):
		return end, end, w.eof
	case w.text[end] == '\n':
		return end, end + 1, true
	case end+1 == len(w.text):
		return end, end + 1, w.eof
	case w.text[end+1] == '\n':
		return end, end + 2, true
	}
	return end, end + 1, true
}

// finder finds a byte and remembers where, so that a byte that is rare or
// absent costs one search a window rather than one a line.
type finder struct {
	target   byte
	from, at int
}

func newFinder(target byte) finder { return finder{target: target, at: -1} }

func (f *finder) forget() { f.at = -1 }

// next returns the first position of the byte at or after from, or len(text).
func (f *finder) next(text []byte, from int) int {
	if from > f.at || from < f.from {
		f.search(text, from)
	}
	return f.at
}

func (f *finder) search(text []byte, from int) {
	f.from, f.at = from, len(text)
	if n := bytes.IndexByte(text[from:], f.target); n >= 0 {
		f.at = from + n
	}
}
