package convert

import (
	"slices"

	"example.com/schedulerd/ingest/records"
)

// sampleRows is how far down a header is looked for.
const sampleRows = 100

// layout is where a file keeps its values.
type layout struct {
	header *records.Record
	// above is the number of records before the data: titles and the header.
	above int
	// width is the number of fields in a row.
	width    int
	bindings []binding
	// unnamed lists fields that must stay blank, since no name says where they go.
	unnamed []int
	// score ranks the layouts that different delimiters give.
	score int
}

// binding joins a field to a column.
type binding struct {
	converter
	field int
	// header is the field's name in the file, if it was found by it.
	header string
}

// findLayout fits the plan to the top of a file. With an error, the layout's
// score still says how near it came.
func (p *Plan) findLayout(top []*records.Record, sheet bool) (layout, error) {
	switch m := p.settings.Columns; {
	case m.ByPosition:
		return p.layoutByPosition(top, sheet)
	case len(top) == 0:
		return p.layoutOfNothing(), nil
	case len(m.Fields) > 0:
		return p.layoutByMap(top)
	}
	return p.layoutByColumnNames(top)
}

func (p *Plan) bind(l *layout, columns []string, field int, header string) {
	for _, name := range columns {
		l.bindings = append(l.bindings, binding{converter: *p.model(name), field: field, header: header})
	}
}

// layoutOfNothing gives an empty file the columns that a full one could have.
func (p *Plan) layoutOfNothing() layout {
	names := p.settings.Columns.Names()
	if len(names) == 0 {
		names = slices.DeleteFunc(p.columnNames(), func(name string) bool { return containsFold(p.target.Filled, name) })
	}
	var l layout
	p.bind(&l, names, 0, "")
	return l
}

func (p *Plan) layoutByMap(top []*records.Record) (layout, error) {
	fields := slices.DeleteFunc(slices.Clone(p.settings.Columns.Fields), func(f Field) bool { return len(f.Columns) == 0 })
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Header
	}
	l, m, err := findHeader(names, top)
	if err != nil {
		return l, err
	}
	var missing []string
	texts := headerTexts(l.header)
	for i, field := range m.fields {
		if field < 0 {
			missing = append(missing, names[i])
		} else {
			p.bind(&l, fields[i].Columns, field, texts[field])
		}
	}
	if len(missing) > 0 {
		return l, lacksColumns(l.header, missing)
	}
	return l, nil
}

func (p *Plan) layoutByColumnNames(top []*records.Record) (layout, error) {
	names := p.columnNames()
	l, m, err := findHeader(names, top)
	if err != nil {
		return l, err
	}
	var mapped []string
	texts := headerTexts(l.header)
	for i, field := range m.fields {
		if field < 0 {
			continue
		}
		if containsFold(p.target.Filled, names[i]) {
			return l, records.Errorf("line %d: the file has %s, which scope, set or stamp also fills; list the other fields in columns",
				"第 %d 行：%s 列由系统填写，请从文件中删除", l.header.Line, texts[field])
		}
		mapped = append(mapped, names[i])
		p.bind(&l, names[i:i+1], field, texts[field])
	}
	if missing := p.unfilled(mapped); len(missing) > 0 {
		return l, lacksColumns(l.header, missing)
	}
	if p.settings.ExtraFields == ignoreExtra {
		return l, nil
	}
	return l, p.checkOtherFields(&l, m)
}

// checkOtherFields keeps a misspelt name from leaving its column empty in silence.
func (p *Plan) checkOtherFields(l *layout, m headerMatch) error {
	var unknown []string
	for field, text := range headerTexts(l.header) {
		switch {
		case slices.Contains(m.fields, field) || containsFold(p.target.Ignore, text):
		case text == "":
			l.unnamed = append(l.unnamed, field)
		default:
			unknown = append(unknown, text)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	return records.Errorf("line %d: the header has %s, which the table does not (it has %s); correct it, map it in columns, or set extra_fields: ignore",
		"第 %d 行：表头中的 %s 不是表中的列（可用的列：%s）；请更正或删除", l.header.Line, listNames(unknown), listNames(p.columnNames()))
}

func findHeader(names []string, top []*records.Record) (layout, headerMatch, error) {
	m, index := newWantedNames(names).bestMatch(top)
	l := layout{header: m.record, above: index + 1, width: extent(m.record.Cells), score: m.found}
	switch {
	case m.found == 0:
		return l, m, records.Errorf("no header with %s is in the first rows; line %d is %q. Check columns, delimiter, encoding and sheet",
			"文件开头没有找到包含 %s 的表头；第 %d 行是 %q。请检查是否用错了文件或模板", listNames(names), m.record.Line, excerpt(m.record.String()))
	case m.twice != "":
		return l, m, records.Errorf("line %d: the header has %q twice; rename one, or map by position",
			"第 %d 行：表头中 %q 出现了两次，请删除或改名", m.record.Line, excerpt(m.twice))
	}
	return l, m, nil
}

// checkTitles keeps rows of data from passing for titles, as they would in a
// file that was sorted with its header. A pair such as "Rows,5" is a title.
func (l *layout) checkTitles(top []*records.Record) error {
	for _, rec := range top[:max(l.above-1, 0)] {
		if filled(rec.Cells) > 2 && extent(rec.Cells) == l.width && l.readsAsData(rec) {
			return records.Errorf("line %d reads as data, but is above the header on line %d; move the header up, or set skip_lines",
				"第 %d 行是数据，却在第 %d 行的表头之上；请把表头移到最前面", rec.Line, l.header.Line)
		}
	}
	return nil
}

func lacksColumns(header *records.Record, missing []string) error {
	return records.Errorf("line %d: the header lacks %s; it has %s",
		"第 %d 行：表头缺少 %s；现有的列：%s", header.Line, listNames(missing), listNames(headerTexts(header)))
}
