package convert

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/schedulerd/ingest/records"
)

// Guessed is a table, and the settings that load a sample into it.
type Guessed struct {
	Settings Settings
	Encoding string
	Columns  []Column
	// Key is a column that identifies the sample's rows, or "".
	Key  string
	Rows int
	// Notes say what the sample leaves open.
	Notes []string
}

// Guess reads the whole of a sample. What format sets is kept.
func Guess(ctx context.Context, path string, format records.Format) (*Guessed, error) {
	g := &Guessed{Settings: Settings{Format: format}}
	var shape sampleShape
	err := withFile(ctx, path, format, func(f *records.File, r *records.Reader) (err error) {
		if g.Encoding = f.Encoding(); !f.IsSheet() {
			g.Settings.Delimiter = f.Delimiters()[0]
		}
		shape, err = surveySample(r, f.IsSheet())
		return err
	})
	if err != nil {
		return nil, err
	}
	if format.Trailer == nil {
		g.Settings.Trailer = shape.trailer
	}
	profiles := newProfiles(shape.width)
	err = withFile(ctx, path, g.Settings.Format, func(_ *records.File, r *records.Reader) error {
		return g.profile(r, shape, profiles)
	})
	if err != nil {
		return nil, err
	}
	g.choose(shape, profiles)
	return g, withFile(ctx, path, g.Settings.Format, func(f *records.File, _ *records.Reader) error { return g.try(ctx, f) })
}

func withFile(ctx context.Context, path string, format records.Format, use func(*records.File, *records.Reader) error) error {
	f, err := records.Open(ctx, path, format)
	if err != nil {
		return err
	}
	r, err := f.Read(ctx)
	if err == nil {
		err = errors.Join(use(f, r), r.Close())
	}
	return errors.Join(err, f.Close())
}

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
	s.titles = max(0, slices.IndexFunc(top, s.startsTable))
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

var valueLike = regexp.MustCompile(`^([-+]?[\d.,]+|\d+[-/:年]\d+.*|null|NULL|\\N)$`)

// looksLikeHeader takes a first row for a header unless it has what only data
// has: a number, a date, a NULL, or a value that recurs below it.
func looksLikeHeader(first *records.Record, below []*records.Record) bool {
	values := 0
	for i, text := range headerTexts(first) {
		recurs := slices.ContainsFunc(below, func(rec *records.Record) bool {
			return i < len(rec.Cells) && string(records.Trim(rec.Cells[i].Text)) == text && rec.String() != first.String()
		})
		if text != "" && (recurs || valueLike.MatchString(text) || first.Cells[i].Kind > records.Quoted) {
			values++
		}
	}
	return values == 0
}

var firstNumber = regexp.MustCompile(`^(\D*)(\d+)`)

// guessTrailer returns nil for a last line that may be a row cut short.
func guessTrailer(last string, rows int) *records.Trailer {
	if m := firstNumber.FindStringSubmatch(last); m != nil && !strings.Contains(m[1], "\n") {
		if n, _ := strconv.Atoi(m[2]); n == rows && (m[1] != "" || m[0] == last || closingLine.MatchString(last)) {
			return &records.Trailer{Lines: 1, Count: "^" + regexp.QuoteMeta(m[1]) + `(\d+)`}
		}
	}
	if closingLine.MatchString(last) {
		return &records.Trailer{Lines: 1}
	}
	return nil
}

func (g *Guessed) profile(r *records.Reader, shape sampleShape, profiles []profile) error {
	if _, err := r.Peek(sampleRows); err != nil {
		return err
	}
	r.DropHeader(shape.above())
	for {
		rec, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if n := len(rec.Cells); rec.BadQuote > 0 || n < shape.width && !shape.sheet || extent(rec.Cells) > shape.width {
			continue // try reports it
		}
		if shape.width > 1 && shape.header != nil && string(rec.Cells[0].Text) == shape.header[0] && slices.Equal(headerTexts(rec), shape.header) {
			r.Uncount()
			continue
		}
		g.Rows++
		for i := range min(len(rec.Cells), len(profiles)) {
			profiles[i].add(&rec.Cells[i])
		}
	}
}
