package sheet

import (
	"fmt"
	"io"

	"github.com/klauspost/compress/zip"
)

// workbook spreads rows over sheets, and packs them as an xlsx file at the end.
type workbook struct {
	out    io.Writer
	layout Layout
	sheets []*worksheet
	rows   int
}

func newWorkbook(out io.Writer, layout Layout) (*workbook, error) {
	b := &workbook{out: out, layout: layout}
	if err := b.check(0, headerCells(layout.Columns)); err != nil {
		return nil, err
	}
	return b, b.addSheet()
}

func (b *workbook) addSheet() error {
	sheet, err := newWorksheet(b.layout)
	if err == nil {
		b.sheets = append(b.sheets, sheet)
	}
	return err
}

func (b *workbook) current() *worksheet { return b.sheets[len(b.sheets)-1] }

func (b *workbook) write(row []Cell) error {
	if err := b.check(b.rows+1, row); err != nil {
		return err
	}
	if b.current().full() {
		if err := b.current().finish(); err != nil {
			return err
		}
		if err := b.addSheet(); err != nil {
			return err
		}
	}
	b.rows++
	return b.current().write(row)
}

// check refuses a row that Excel cannot hold, before any of it is written.
func (b *workbook) check(number int, row []Cell) error {
	if len(row) > maxColumns {
		return fmt.Errorf("row %d has %d columns and a sheet holds %d; use format csv", number, len(row), maxColumns)
	}
	for i := range row {
		if row[i].Kind == Error || Fits(row[i].Value) {
			continue
		}
		name := columnLetters(i)
		if number > 0 && i < len(b.layout.Columns) {
			name = b.layout.Columns[i].Name
		}
		return &TooLongError{Row: number, Column: name, Length: textLength(row[i].Value)}
	}
	return nil
}

func (b *workbook) finish() error {
	if err := b.current().finish(); err != nil {
		return err
	}
	archive := zip.NewWriter(b.out)
	for _, part := range fixedParts(b.layout.Name, len(b.sheets)) {
		entry, err := archive.Create(part.name)
		if err != nil {
			return err
		}
		if _, err := entry.Write(part.content); err != nil {
			return err
		}
	}
	for i, sheet := range b.sheets {
		if err := sheet.body.copyTo(archive, "xl/"+sheetPath(i+1), sheet.head()); err != nil {
			return err
		}
	}
	return archive.Close()
}

func (b *workbook) release() {
	for _, sheet := range b.sheets {
		sheet.body.release()
	}
}

func (b *workbook) sheetCount() int { return len(b.sheets) }
