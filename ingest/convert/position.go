package convert

import (
	"slices"

	"example.com/schedulerd/ingest/records"
)

func (p *Plan) layoutByPosition(top []*records.Record, sheet bool) (layout, error) {
	l := layout{width: len(p.settings.Columns.Fields)}
	for field, f := range p.settings.Columns.Fields {
		p.bind(&l, f.Columns, field, "")
	}
	for _, rec := range top {
		if n := len(rec.Cells); n >= l.width && (n <= l.width+1 && extent(rec.Cells) <= l.width || p.settings.ExtraFields == ignoreExtra) {
			l.score++
		}
	}
	switch {
	case len(top) == 0:
		return l, nil
	case *p.settings.Header:
		err := p.takeHeader(&l, top, sheet)
		return l, err
	case l.width > 1 && l.spellsColumnNames(top[0]):
		return l, records.Errorf("line %d holds the names of the columns, but header is false; set header: true",
			"第 %d 行是表头，但配置为 header: false；请删除这一行", top[0].Line)
	}
	return l, nil
}

// takeHeader takes the first record that is not a title. Its names are not
// compared, so it makes sure as far as it can that no data goes with it.
func (p *Plan) takeHeader(l *layout, top []*records.Record, sheet bool) error {
	index := max(0, slices.IndexFunc(top, func(rec *records.Record) bool { return filled(rec.Cells) >= min(l.width, 2) }))
	l.header, l.above = top[index], index+1
	n := extent(l.header.Cells)
	if n < l.width && (sheet || len(l.header.Cells) < l.width) || n > l.width && p.settings.ExtraFields != ignoreExtra {
		return records.Errorf("line %d: the header has %d fields, but columns lists %d; check columns and delimiter, and set skip_lines if this is a title",
			"第 %d 行：表头有 %d 列，应为 %d 列；请检查是否用错了文件或模板", l.header.Line, n, l.width)
	}
	if l.readsAsData(l.header) {
		return records.Errorf("line %d reads as data, not as a header; set header: false, and skip_lines if it should be dropped",
			"第 %d 行是数据而不是表头；请在第一行加上表头", l.header.Line)
	}
	return nil
}

func (l *layout) spellsColumnNames(rec *records.Record) bool {
	texts, named := headerTexts(rec), map[int]bool{}
	for i := range l.bindings {
		b := &l.bindings[i]
		named[b.field] = named[b.field] || b.field < len(texts) && looseName(texts[b.field]) == looseName(b.Name)
	}
	for _, same := range named {
		if !same {
			return false
		}
	}
	return true
}

// readsAsData reports whether rec has a number or a date, and nothing else,
// wherever a column wants one.
func (l *layout) readsAsData(rec *records.Record) bool {
	typed := false
	for _, b := range l.bindings {
		if b.Type.isText() || b.field >= len(rec.Cells) || rec.Cells[b.field].Blank() {
			continue
		}
		if _, reason := b.convert(&rec.Cells[b.field]); reason != accepted {
			return false
		}
		typed = true
	}
	return typed
}
