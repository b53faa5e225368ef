package records

import (
	"bytes"
	"slices"
)

// outcome is how an attempt to read a record with quotes ended.
type outcome uint8

const (
	complete outcome = iota
	needMore
	broken
)

// nextQuoted reads a record whose first line holds a quote.
func (s *splitter) nextQuoted(rec *Record) error {
	for {
		stop, result := s.scanQuoted(rec)
		switch {
		case stop-s.pos > MaxRecordBytes:
			return limitError("line %d opens a quote that does not close within the limit of %s; if quotes are plain text here, set quote: none",
				"第 %d 行的引号在 %s 的上限内没有闭合；如果引号只是普通字符，请设置 quote: none", rec.Line, Size(MaxRecordBytes))
		case result == broken:
			return s.takeBrokenLine(rec, stop)
		case result == complete:
			firstEnd, _, _ := s.lineEnd(s.pos)
			if rec.Raw = s.text[s.pos:stop]; firstEnd < stop && s.wary && s.swallowsRows(rec) {
				rec.Cells = rec.Cells[:slices.IndexFunc(rec.Cells, func(c Cell) bool { return c.Kind == Quoted })]
				return s.takeBrokenLine(rec, stop)
			}
			s.line++
			if firstEnd < stop {
				s.line += countLineEnds(rec.Raw)
			}
			_, s.pos, _ = s.lineEnd(stop)
			return nil
		}
		if err := s.refill(); err != nil {
			return err
		}
	}
}

// scanQuoted fills rec.Cells by RFC 4180, and returns where it stopped.
func (s *splitter) scanQuoted(rec *Record) (int, outcome) {
	rec.Cells, s.unescaped = rec.Cells[:0], s.unescaped[:0]
	at := s.pos
	end, _, _ := s.lineEnd(at)
	for len(rec.Cells) <= MaxFields {
		var cell Cell
		if open := s.skipPadding(at, end); open < end && s.text[open] == s.quote.target {
			closing, escapes := s.closingQuote(open + 1)
			if closing == len(s.text) && s.eof {
				return closing, broken
			}
			if closing > end {
				var whole bool
				if end, _, whole = s.lineEnd(closing); !whole {
					return end, needMore
				}
			}
			at = s.skipPadding(closing+1, end)
			if at < end && !s.atDelimiter(at) {
				return at, broken
			}
			cell = Cell{Text: s.unescape(s.text[open+1:closing:closing], escapes), Kind: Quoted}
		} else {
			n := s.indexDelimiter(s.text[at:end])
			if n < 0 {
				n = end - at
			}
			cell = Cell{Text: s.text[at : at+n : at+n]}
			at += n
		}
		rec.Cells = append(rec.Cells, cell)
		if at == end {
			break
		}
		at += len(s.delimiter)
	}
	return end, complete
}

func (s *splitter) atDelimiter(at int) bool {
	return s.text[at] == s.delimiter[0] && (len(s.delimiter) == 1 || bytes.HasPrefix(s.text[at:], s.delimiter))
}

// skipPadding passes the blanks that people type around a quoted field.
func (s *splitter) skipPadding(at, end int) int {
	for at < end && (s.text[at] == ' ' || s.text[at] == '\t') && !s.atDelimiter(at) {
		at++
	}
	return at
}

// closingQuote returns the first quote from at that is not doubled, or
// len(text), and whether it passed any that are.
func (s *splitter) closingQuote(at int) (closing int, escapes bool) {
	for {
		at = s.quote.next(s.text, at)
		if at+1 >= len(s.text) || s.text[at+1] != s.quote.target {
			return at, escapes
		}
		at, escapes = at+2, true
	}
}

func (s *splitter) unescape(text []byte, escapes bool) []byte {
	if !escapes {
		return text
	}
	start := len(s.unescaped)
	for n := bytes.IndexByte(text, s.quote.target); n >= 0; n = bytes.IndexByte(text, s.quote.target) {
		s.unescaped = append(s.unescaped, text[:n+1]...)
		text = text[n+2:]
	}
	s.unescaped = append(s.unescaped, text...)
	return s.unescaped[start:len(s.unescaped):len(s.unescaped)]
}

// swallowsRows reports whether a record of several lines is likelier as many rows, of which
// the first and the last have a stray quote, such as a ditto or an inch mark: each line
// has all the fields by itself, and no comma is followed by a space as in prose.
func (s *splitter) swallowsRows(rec *Record) bool {
	if len(rec.Cells) < 3 || bytes.Count(rec.Raw, []byte{s.quote.target}) != 2 || string(s.delimiter) == "," && bytes.Contains(rec.Raw, []byte(", ")) {
		return false
	}
	for line := range bytes.FieldsFuncSeq(rec.Raw, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if bytes.Count(line, s.delimiter) != len(rec.Cells)-1 {
			return false
		}
	}
	return true
}

// takeBrokenLine gives only the first line of a record whose quotes do not
// pair up, so that one stray quote cannot swallow the rows after it.
func (s *splitter) takeBrokenLine(rec *Record, scannedTo int) error {
	end, next, _ := s.lineEnd(s.pos)
	s.reread += int64(max(scannedTo-next, 0))
	if s.reread > 4*(MaxRecordBytes+s.passed+int64(s.pos)) {
		return limitError("quotes do not pair up in many lines up to line %d; if quotes are plain text here, set quote: none",
			"到第 %d 行为止，很多行的引号不成对；如果引号只是普通字符，请设置 quote: none", rec.Line)
	}
	badField := len(rec.Cells) + 1
	rec.Raw = s.text[s.pos:end]
	rec.Cells = s.appendFields(rec.Cells[:0], rec.Raw)
	rec.BadQuote = min(badField, len(rec.Cells))
	s.pos = next
	s.line++
	return nil
}

func countLineEnds(text []byte) int {
	return bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}
