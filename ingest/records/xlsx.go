package records

import (
	"context"
	"errors"
	"io"
	"slices"
)

const (
	// sheetLastRow is where Excel's sheets end.
	sheetLastRow = 1 << 20
	// sheetCellCost is what a cell counts for in bytes, apart from its text.
	sheetCellCost = 16
)

// sheetParser turns the XML of one sheet into typed records.
type sheetParser struct {
	book        *workbook
	formats     []cellFormat
	shared      *sharedStrings
	xml         *xmlScanner
	maxExpanded int64

	filler        *mergeFiller // nil unless merged cells are filled
	merges        []Merge
	mergesSettled bool // a setting says how to read them

	line     int    // of the last row read
	lastUsed int    // the last row that held a value
	cells    []Cell // of the current row
	text     []byte // backs them, from rowStart on
	rowStart int
	value    []byte // the current cell's <v>
	expanded int64  // what the rows so far amount to, with shared strings and gaps filled in
}

func (f *File) newSheetParser(ctx context.Context) (*sheetParser, error) {
	book, err := openWorkbook(ctx, f.workbook, f.format.Sheet)
	if err != nil {
		return nil, err
	}
	s := &sheetParser{book: book, maxExpanded: f.maxUnpacked, mergesSettled: f.format.MergedCells != ""}
	if f.format.MergedCells == fillMerged {
		if s.filler, err = newMergeFiller(ctx, book.sheet); err != nil {
			return nil, err
		}
	}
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

// fill replaces a batch's rows with the next ones.
func (s *sheetParser) fill(batch *sheetBatch) {
	*batch = sheetBatch{records: batch.records[:0], cells: batch.cells[:0], text: batch.text[:0]}
	for batch.err == nil && !batch.full() {
		if !s.xml.find("row") {
			batch.err = s.finish()
			break
		}
		s.text, s.rowStart = batch.text, len(batch.text)
		s.readRow()
		if batch.text, batch.err = s.text, s.xml.err; batch.err == nil {
			start := len(batch.cells)
			batch.cells = append(batch.cells, s.cells...)
			batch.records = append(batch.records, Record{Line: s.line, Cells: slices.Clip(batch.cells[start:])})
		}
	}
	batch.done = s.xml.part.done
}

// finish reads to the very end of the part, since only there does its checksum show damage.
func (s *sheetParser) finish() error {
	s.merges = s.xml.readMerges()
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

func (s *sheetParser) close() error {
	s.xml.close()
	return s.shared.close()
}
