package records

import (
	"context"
	"errors"
	"io"
)

// sheetLastRow is where Excel's sheets end.
const sheetLastRow = 1 << 20

// sheetSource streams one sheet of a workbook as typed records.
type sheetSource struct {
	book        *workbook
	formats     []cellFormat
	shared      *sharedStrings
	xml         *xmlScanner
	maxExpanded int64

	line     int    // of the last row read
	lastUsed int    // the last row that held a value
	text     []byte // backs the cells of the current row
	value    []byte // the current cell's <v>
	expanded int64  // what the rows so far amount to, with shared strings and gaps filled in
	err      error  // io.EOF after the last row
}

// openSheet starts reading the sheet that the format names, or the first visible one.
func (f *File) openSheet(ctx context.Context) (source, error) {
	book, err := openWorkbook(ctx, f.workbook, f.format.Sheet)
	if err != nil {
		return nil, err
	}
	s := &sheetSource{book: book, maxExpanded: f.maxUnpacked}
	if s.formats, err = readCellFormats(ctx, book.styles); err != nil {
		return nil, err
	}
	if s.shared, err = readSharedStrings(ctx, book.strings, sharedStringsMemory); err != nil {
		return nil, err
	}
	s.xml = scanPart(ctx, book.sheet)
	if !s.xml.root() || !s.xml.find("sheetData") {
		s.xml.damaged("has no rows")
		return nil, errors.Join(s.xml.err, s.close())
	}
	return s, nil
}

func (s *sheetSource) next(record *Record) error {
	if s.err != nil {
		return s.err
	}
	if s.xml.find("row") {
		s.readRow(record)
		s.err = s.xml.err
	} else {
		s.err = s.finish()
	}
	return s.err
}

// finish reads to the very end of the part, since only there does its checksum show damage.
func (s *sheetSource) finish() error {
	s.xml.skip()
	if err := s.xml.end(); err != nil {
		return err
	}
	if s.lastUsed == sheetLastRow && s.book.following != "" {
		return fileError(
			"the first sheet is full, so its rows may go on in sheet %q; only one sheet is read: put each in a file of its own, or set sheet",
			"第一个工作表已写满，数据可能延续到工作表 %q；每次只读取一个工作表，请把各工作表分别保存为文件，或设置 sheet",
			s.book.following)
	}
	return io.EOF
}

func (s *sheetSource) progress() (done, total int64) { return s.xml.part.done, s.xml.part.total }

func (s *sheetSource) close() error {
	s.xml.close()
	return s.shared.close()
}
