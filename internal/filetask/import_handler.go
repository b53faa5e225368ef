package filetask

import (
	"bytes"
	"context"
	"database/sql"
	"maps"
	"slices"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/registry"
)

// handlerImport is the type that a compiled-in handler describes.
func handlerImport(h *registry.Import) *importType {
	t := &importType{
		taskType: taskType{
			Type: Type{Kind: KindImport, Name: h.Name, Description: h.Description}, lang: english, pace: importPace(h.Pace),
			checkData: func(businessData, language) error { return nil },
		},
		repeatable: h.Repeatable, passOver: true, onMain: h.Transactional,
	}
	var target convert.Target
	t.reading.Rules = map[string]convert.Rule{}
	for _, field := range h.Columns {
		target.Columns = append(target.Columns, columnOf(field))
		t.reading.Columns.Fields = append(t.reading.Columns.Fields, convert.Field{Header: field.Name, Columns: []string{field.Name}})
		t.reading.Rules[field.Name] = convert.Rule{Required: field.Required}
	}
	open := func(a *attempt, _ []convert.Column) (destination, error) {
		return &handlerRows{handler: h, attempt: a, task: a.forHandler()}, nil
	}
	t.prepare = func(context.Context) (convert.Target, opener, error) { return target, open, nil }
	return t
}

var fieldTypes = map[registry.FieldType]convert.Type{
	registry.TextField: convert.Text, registry.IntegerField: convert.Integer, registry.NumberField: convert.Numeric,
	registry.BooleanField: convert.Bool, registry.DateField: convert.Date, registry.DateTimeField: convert.DateTime,
}

// columnOf lets the converter treat a handler's field, or a param, as it does a table's column.
func columnOf(field registry.Field) convert.Column {
	column := convert.Column{Name: field.Name, Type: fieldTypes[field.Type], Bits: field.Bits, Nullable: true}
	if field.Type == registry.BooleanField {
		column.Bits, column.Unsigned = 1, true
	}
	return column
}

// handlerRows is the destination of rows that go to a compiled-in handler.
type handlerRows struct {
	handler *registry.Import
	attempt *attempt
	task    *registry.Task
	lines   []int
	rows    []registry.Values
}

func (r *handlerRows) check(ctx context.Context, values [][]byte) ([]objection, error) {
	err := r.attempt.callHandler(func() error { return r.handler.Check(ctx, r.task, values) })
	if found := objectionsIn(err); found != nil {
		return found, nil
	}
	return nil, err
}

func (r *handlerRows) add(line int, values [][]byte) {
	row := make(registry.Values, len(values))
	for i, value := range values {
		row[i] = bytes.Clone(value)
	}
	r.lines, r.rows = append(r.lines, line), append(r.rows, row)
}

func (r *handlerRows) reset() { r.lines, r.rows = r.lines[:0], r.rows[:0] }

func (r *handlerRows) write(ctx context.Context, tx *sql.Tx) ([]refusedRow, error) {
	var byIndex map[int]error
	err := r.attempt.callHandler(func() (err error) {
		byIndex, err = r.handler.Execute(ctx, r.task, tx, r.lines, r.rows)
		return err
	})
	var refused []refusedRow
	for _, i := range slices.Sorted(maps.Keys(byIndex)) {
		row := refusedRow{r.lines[i], objectionsIn(byIndex[i])}
		if row.objections == nil && byIndex[i] != nil {
			row.objections = []objection{{reason: byIndex[i].Error()}}
		}
		refused = append(refused, row)
	}
	return refused, err
}

func objectionsIn(err error) []objection {
	var found []objection
	for _, refusal := range registry.Refusals(err) {
		found = append(found, objection{refusal.Column, refusal.Reason})
	}
	return found
}
