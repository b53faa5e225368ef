package records

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
)

// The values of Format.MergedCells.
const (
	fillMerged  = "fill"
	blankMerged = "blank"
)

// A Merge is a range of a sheet that spans several rows. Only its first cell holds its value.
type Merge struct {
	// Name is as Excel has it, such as B2:B5.
	Name string
	// Field is the first column, from 0. Top and Bottom are row numbers.
	Field, Top, Bottom int
}

// readMerges consumes what is left of a worksheet's element, which lists its ranges after its rows.
func (x *xmlScanner) readMerges() (merges []Merge) {
	row := func(cell string) int {
		return parseIndex([]byte(strings.TrimLeftFunc(cell, func(r rune) bool { return r > '9' })))
	}
	for x.find("mergeCells") {
		for x.find("mergeCell") {
			name := x.attribute("ref")
			if first, last, _ := strings.Cut(name, ":"); row(last) > row(first) {
				merges = append(merges, Merge{Name: name, Field: parseColumn([]byte(first)), Top: row(first), Bottom: row(last)})
				x.limitEntries(len(merges))
			}
			x.skip()
		}
	}
	slices.SortFunc(merges, func(a, b Merge) int { return cmp.Or(a.Top-b.Top, a.Field-b.Field) })
	return merges
}

// A mergeFiller repeats the value of each merged range on its later rows.
type mergeFiller struct {
	ahead []Merge
	open  map[int]mergedCell // by field
}

type mergedCell struct {
	Cell
	bottom int
}

// newMergeFiller costs a pass over the whole sheet.
func newMergeFiller(ctx context.Context, sheet *zip.File) (*mergeFiller, error) {
	x := scanPart(ctx, sheet)
	defer x.close()
	x.root()
	return &mergeFiller{ahead: x.readMerges(), open: map[int]mergedCell{}}, x.err
}

// fillMerges takes a row that has some value of its own.
func (s *sheetParser) fillMerges(cells []Cell) []Cell {
	f := s.filler
	for field, merged := range f.open {
		if merged.bottom < s.line {
			delete(f.open, field)
		} else if field >= len(cells) || cells[field].Blank() {
			s.text = append(s.text, merged.Text...) // so that it counts towards the limits
			merged.Text = slices.Clip(s.text[len(s.text)-len(merged.Text):])
			cells = s.place(cells, field, merged.Cell)
		}
	}
	for ; len(f.ahead) > 0 && f.ahead[0].Top <= s.line; f.ahead = f.ahead[1:] {
		if m := f.ahead[0]; m.Top == s.line && m.Field >= 0 && m.Field < len(cells) && !cells[m.Field].Blank() {
			cell := cells[m.Field]
			cell.Text = slices.Clone(cell.Text)
			f.open[m.Field] = mergedCell{cell, m.Bottom}
		}
	}
	return cells
}

// Merges lists the ranges of a sheet whose later rows were given blank, with no setting to
// say that this is right. They are known once Next has returned io.EOF.
func (r *Reader) Merges() []Merge {
	if sheet, ok := r.source.(*sheetSource); ok && !sheet.parser.mergesSettled {
		return sheet.parser.merges
	}
	return nil
}
