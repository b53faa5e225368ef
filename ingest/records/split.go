package records

import (
	"bytes"
	"io"
	"unicode/utf8"
)

// splitter cuts decoded text into records.
type splitter struct {
	*window
	input     *stream
	delimiter []byte
	quote     finder // its target is 0 when quotes are off
	wary      bool   // no setting says that the file quotes its fields
	line      int    // lines before pos
	unescaped []byte
	// reread counts the bytes scanned in vain for the end of a quoted field.
	reread int64
}

func (s *splitter) next(rec *Record) error {
	end, next, err := s.peekLine()
	if err != nil {
		return err
	}
	if s.text[s.pos] == utf8Mark[0] && bytes.HasPrefix(s.text[s.pos:end], []byte(utf8Mark)) {
		s.pos += len(utf8Mark) // files were joined here, and a quote may follow
	}
	rec.Line, rec.BadQuote = s.line+1, 0
	if s.quote.target == 0 || s.quote.next(s.text, s.pos) >= end {
		rec.Raw = s.text[s.pos:end]
		rec.Cells = s.appendFields(rec.Cells[:0], rec.Raw)
		s.pos = next
		s.line++
	} else if err := s.nextQuoted(rec); err != nil {
		return err
	}
	if len(rec.Cells) > MaxFields {
		return limitError("line %d has more than the limit of %d fields; check delimiter and the line ends",
			"第 %d 行的字段数超过了 %d 的上限，请检查分隔符和换行符", rec.Line, MaxFields)
	}
	if s.suspect && !utf8.Valid(rec.Raw) {
		markUndecodable(rec)
	}
	return nil
}

// peekLine brings the whole of the next line into the window.
func (s *splitter) peekLine() (end, next int, err error) {
	for {
		end, next, ok := s.lineEnd(s.pos)
		switch {
		case end-s.pos > MaxRecordBytes:
			return 0, 0, limitError("line %d is longer than the limit of %s",
				"第 %d 行超过了 %s 的长度上限", s.line+1, Size(MaxRecordBytes))
		case ok && next == s.pos:
			return 0, 0, io.EOF
		case ok:
			return end, next, nil
		}
		if err := s.refill(); err != nil {
			return 0, 0, err
		}
	}
}

func (s *splitter) refill() error {
	s.quote.forget()
	return s.fill()
}

// skipTo drops lines, whatever quotes they hold, until n have been read.
func (s *splitter) skipTo(n int) error {
	for s.line < n {
		_, next, err := s.peekLine()
		if err != nil {
			return err
		}
		s.pos = next
		s.line++
	}
	return nil
}

// appendFields splits text, taking quotes as they stand. It stops past MaxFields.
func (s *splitter) appendFields(cells []Cell, text []byte) []Cell {
	for len(cells) < MaxFields {
		n := s.indexDelimiter(text)
		if n < 0 {
			break
		}
		cells = append(cells, Cell{Text: text[:n:n]})
		text = text[n+len(s.delimiter):]
	}
	return append(cells, Cell{Text: text[:len(text):len(text)]})
}

func (s *splitter) indexDelimiter(text []byte) int {
	if len(s.delimiter) == 1 {
		return bytes.IndexByte(text, s.delimiter[0])
	}
	return bytes.Index(text, s.delimiter)
}

func markUndecodable(rec *Record) {
	replacement := []byte(string(utf8.RuneError))
	rec.Raw = bytes.ToValidUTF8(rec.Raw, replacement)
	for i, cell := range rec.Cells {
		if !utf8.Valid(cell.Text) {
			rec.Cells[i] = Cell{Text: bytes.ToValidUTF8(cell.Text, replacement), Kind: Undecodable}
		}
	}
}

// progress counts the bytes taken from the file, less the share of them that
// is still waiting in the window.
func (s *splitter) progress() (done, total int64) {
	done, total = s.input.progress()
	if decoded := s.passed + int64(len(s.text)); decoded > 0 {
		done = int64(float64(done) * (float64(s.passed+int64(s.pos)) / float64(decoded)))
	}
	return done, total
}

func (s *splitter) close() error { return s.input.Close() }
