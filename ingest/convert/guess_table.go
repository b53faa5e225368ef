package convert

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/schedulerd/ingest/records"
)

// choose turns the profiles into columns and settings.
func (g *Guessed) choose(shape sampleShape, profiles []profile) {
	names := columnNamesFor(shape.header, shape.width)
	mark := decimalMarkOf(profiles)
	for i := range profiles {
		column, pattern, open := profiles[i].column(names[i], mark)
		if pattern != "" {
			g.Settings.Formats = merged(g.Settings.Formats, map[string]string{column.Name: pattern})
		}
		if open {
			g.notef("%s is kept as text: its dates may be day-first or month-first. For a date column, set formats: {%[1]s: d/M/yyyy} or M/d/yyyy.", column.Name)
		}
		if column.Type.isNumber() && (mark == ',' || profiles[i].groupedOnce) {
			g.Settings.Decimal = string(mark)
		}
		g.Columns = append(g.Columns, column)
	}
	if first := &g.Columns[0]; (first.Type == Integer || first.Type == Text) && profiles[0].isUnique(g.Rows) {
		g.Key, first.Nullable = first.Name, false
		g.notef("%s is unique in the sample, so it is the key. Change that if it can repeat.", g.Key)
	}
	if g.Rows == 0 {
		g.notef("The sample has only a header, so every column is text, and there is nothing to load yet.")
	}
	fitInOneRow(g.Columns)
	g.chooseMap(shape, names)
}

func (g *Guessed) notef(format string, args ...any) {
	g.Notes = append(g.Notes, fmt.Sprintf(format, args...))
}

// decimalMarkOf is a comma if some field needs one and none needs a point.
func decimalMarkOf(profiles []profile) byte {
	mark := byte('.')
	for i := range profiles {
		point, comma := profiles[i].trial(Numeric, '.') != nil, profiles[i].trial(Numeric, ',') != nil
		if point && !comma {
			return '.'
		} else if comma && !point {
			mark = ','
		}
	}
	return mark
}

// fitInOneRow makes the last VARCHARs TEXT, as far as MySQL's limit on a row needs.
func fitInOneRow(columns []Column) {
	const bytesPerChar, perColumn = 4, 16
	room := int64(65000 - perColumn*len(columns))
	for i := range columns {
		if room -= bytesPerChar * columns[i].MaxChars; room < 0 && columns[i].Nullable {
			columns[i].MaxChars = 0
		}
	}
}

// chooseMap maps by name where every field has a name of its own.
func (g *Guessed) chooseMap(shape sampleShape, names []string) {
	hasHeader := shape.header != nil
	var pairs, seen []string
	for i, text := range shape.header {
		if loose := looseName(text); loose != "" && !slices.Contains(seen, loose) {
			pairs, seen = append(pairs, text, names[i]), append(seen, loose)
		}
	}
	if len(seen) == len(names) {
		g.Settings.Columns = ByHeader(pairs...)
		return
	}
	g.Settings.Columns, g.Settings.Header = ByPosition(names...), &hasHeader
	if shape.titles > 0 {
		g.Settings.SkipLines = new(shape.firstLine - 1)
	}
	if !hasHeader {
		g.notef("The first row looks like data, so the columns have no names yet.")
	}
}

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	// MySQL allows no character past U+FFFF in a name.
	notInName = regexp.MustCompile(`([^\pL\pN]|[\x{10000}-\x{10FFFF}])+`)
)

// columnNamesFor makes distinct names in snake case. Chinese stays Chinese.
func columnNamesFor(header []string, width int) []string {
	names := make([]string, width)
	for i := range names {
		var base string
		if header != nil {
			base = wordStart.ReplaceAllString(norm.NFKC.String(header[i]), "${1}_$2")
			base = strings.Trim(fmt.Sprintf("%.56s", notInName.ReplaceAllString(strings.ToLower(base), "_")), "_")
		}
		if base == "" {
			base = fmt.Sprintf("column%d", i+1)
		} else if isDigit(base[0]) {
			base = "c" + base
		}
		names[i] = base
		for n := 2; slices.Contains(names[:i], names[i]); n++ {
			names[i] = fmt.Sprintf("%s_%d", base, n)
		}
	}
	return names
}

// try reads the sample as a load would, and notes the rows that would stop it.
func (g *Guessed) try(ctx context.Context, f *records.File) (err error) {
	plan, err := NewPlan(g.Settings, Target{Columns: g.Columns})
	if err != nil {
		return err
	}
	r, err := plan.Open(ctx, f)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	bad, first := 0, ""
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if _, inFile := errors.AsType[*records.FileError](err); inFile {
			g.notef("The load will fail as it stands: %s.", err)
			break
		} else if err != nil {
			return err
		}
		if len(row.Problems) > 0 {
			if bad++; bad == 1 {
				first = fmt.Sprintf("line %d: %s", row.Line, row.Reason("en"))
			}
		}
	}
	if bad > 0 {
		g.notef("The load will fail until the sample's bad rows (%d) are corrected, or max_bad_rows allows them. The first is %s.", bad, first)
	}
	return nil
}
