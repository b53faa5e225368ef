package convert

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/schedulerd/ingest/records"
)

// maxColumns is near the most that InnoDB allows.
const maxColumns = 1000

// sampleShape is how a sample's rows are framed.
type sampleShape struct {
	sheet bool
	width int
	// header is nil if there is none.
	header []string
	// titles counts the records above the header or the data, and firstLine is the line after them.
	titles, firstLine int
	trailer           *records.Trailer
}

func (s *sampleShape) above() int {
	if s.header != nil {
		return s.titles + 1
	}
	return s.titles
}

func surveySample(r *records.Reader, sheet bool) (sampleShape, error) {
	top, err := r.Peek(sampleRows)
	if err != nil {
		return sampleShape{}, err
	} else if len(top) == 0 {
		return sampleShape{}, errors.New("the file has no rows to guess from")
	}
	s := sampleShape{sheet: sheet, width: commonWidth(top, sheet)}
	if s.width > maxColumns {
		return s, fmt.Errorf("the rows have %d fields, and a table holds about %d columns; check the delimiter", s.width, maxColumns)
	}
	s.titles = max(0, slices.IndexFunc(top, s.startsTable))
	if isUpperHeader(top[s.titles:], s.width) {
		s.titles++
	}
	if s.firstLine = top[s.titles].Line; looksLikeHeader(top[s.titles], top[s.titles+1:]) {
		s.header = make([]string, s.width)
		copy(s.header, headerTexts(top[s.titles]))
	}
	r.DropHeader(s.above())
	last, short := "", false
	for rows := 0; ; rows++ {
		rec, err := r.Next()
		if errors.Is(err, io.EOF) {
			if short {
				s.trailer = guessTrailer(last, rows-1)
			}
			return s, nil
		} else if err != nil {
			return s, err
		}
		if short = len(rec.Cells) < s.width && !sheet || isTotalsRow(rec); short {
			last = rec.String()
		}
	}
}

// commonWidth is the commonest number of fields, less any at the end that are always blank.
func commonWidth(top []*records.Record, sheet bool) int {
	counts, width, used := map[int]int{}, 0, 0
	for _, rec := range top {
		n := len(rec.Cells)
		if counts[n]++; counts[n] > counts[width] || counts[n] == counts[width] && n > width {
			width = n
		}
	}
	for _, rec := range top {
		if sheet || len(rec.Cells) == width || len(rec.Cells) == width-1 {
			used = max(used, extent(rec.Cells))
		}
	}
	if sheet {
		return used
	}
	return max(used, width-1)
}

// startsTable is false for a title, which is short or mostly blank.
func (s *sampleShape) startsTable(rec *records.Record) bool {
	n := filled(rec.Cells)
	if s.sheet {
		return n*2 > s.width
	}
	return len(rec.Cells) >= s.width && n >= min(2, s.width)
}

// isUpperHeader reports whether rows start with headings over groups of
// columns, then a name for each, then data.
func isUpperHeader(rows []*records.Record, width int) bool {
	return len(rows) > 2 && filled(rows[0].Cells) < width && filled(rows[1].Cells) == width &&
		looksLikeHeader(rows[0], nil) && looksLikeHeader(rows[1], rows[2:]) && !looksLikeHeader(rows[2], nil)
}

var valueLike = regexp.MustCompile(`^([-+]?[\d.,]+|\d+[-/:年]\d+.*|null|NULL|\\N)$`)

// looksLikeHeader takes a first row for a header unless it has what only data
// has: a number, a date, a NULL, or a value that recurs below it.
func looksLikeHeader(first *records.Record, below []*records.Record) bool {
	header := first.String()
	below = slices.DeleteFunc(slices.Clone(below), func(rec *records.Record) bool { return rec.String() == header })
	for i, text := range headerTexts(first) {
		recurs := slices.ContainsFunc(below, func(rec *records.Record) bool {
			return i < len(rec.Cells) && string(records.Trim(rec.Cells[i].Text)) == text
		})
		if text != "" && (recurs || valueLike.MatchString(text) || first.Cells[i].Kind > records.Quoted) {
			return false
		}
	}
	return true
}

var (
	firstNumber = regexp.MustCompile(`^(\D*)(\d+)`)
	bareCount   = regexp.MustCompile(`^(T\W*)?\d+\W*$`)
)

// guessTrailer returns nil for a last line that may be a row cut short.
func guessTrailer(last string, rows int) *records.Trailer {
	if m := firstNumber.FindStringSubmatch(last); m != nil && !strings.Contains(m[1], "\n") {
		if n, _ := strconv.Atoi(m[2]); n == rows && (bareCount.MatchString(last) || closingLine.MatchString(last)) {
			return &records.Trailer{Lines: 1, Count: "^" + regexp.QuoteMeta(m[1]) + `(\d+)`}
		}
	}
	if closingLine.MatchString(last) {
		return &records.Trailer{Lines: 1}
	}
	return nil
}
