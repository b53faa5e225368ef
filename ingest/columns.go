package ingest

import (
	"context"
	"fmt"
	"strings"

	"example.com/schedulerd/ingest/convert"
)

// filledColumns lists every column that any part fills. Only a source with no column
// map has to wait for its files to tell.
func filledColumns(ctx context.Context, parts []*part) (names []string, err error) {
	add := func(name string) {
		if !containsFold(names, name) {
			names = append(names, name)
		}
	}
	for _, p := range parts {
		columns := p.source.plan.Columns()
		if columns == nil {
			if err := p.open(ctx); err != nil {
				return nil, err
			}
			if columns = p.reader.Columns(); len(parts) > 1 {
				p.rewind() // thousands of readers would hold as many buffers
			}
		}
		for _, column := range columns {
			add(column.Name)
		}
		for _, constant := range p.source.set {
			add(constant.Column)
		}
	}
	first := parts[0].source
	for _, name := range first.rowKey() { // an empty file has no header to name them
		add(name)
	}
	for _, column := range first.table.Columns { // nor any column at all, and one is needed to count rows by
		if _, scoped := lowerKeys(first.Scope)[strings.ToLower(column.Name)]; names == nil && !scoped && !strings.EqualFold(column.Name, first.Stamp) {
			add(column.Name)
		}
	}
	return names, nil
}

// An arrangement puts the values of one file's rows in the order of a load's columns.
type arrangement struct {
	values    [][]byte // with the constants in place
	positions []int    // of each value that the file gives
}

func (p *part) arrange(names []string) (*arrangement, error) {
	a, filled := &arrangement{values: make([][]byte, len(names))}, make([]bool, len(names))
	for _, column := range p.reader.Columns() {
		i := indexFold(names, column.Name)
		a.positions, filled[i] = append(a.positions, i), true
	}
	for _, constant := range p.source.set {
		i := indexFold(names, constant.Column)
		a.values[i], filled[i] = constant.Value, true
	}
	for i, name := range names {
		if filled[i] {
			continue
		}
		// Another file of the snapshot fills it, so this one's rows take its default.
		column, err := p.source.table.Column(name)
		switch {
		case err != nil:
		case column.DefaultKind == convert.LiteralDefault:
			a.values[i], err = convert.Constant(column, column.Default, p.source.r.settings.Zone)
		case !column.Nullable:
			err = fmt.Errorf("it does not fill column %s, as another file of the snapshot does; add it to columns or set", name)
		}
		if err != nil {
			return nil, err
		}
	}
	return a, nil
}

func (a *arrangement) of(row *convert.Row) [][]byte {
	for i, position := range a.positions {
		a.values[position] = row.Values[i]
	}
	return a.values
}
