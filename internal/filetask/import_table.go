package filetask

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/registry"
)

// tableImport is the type that an entry of `imports` describes.
func tableImport(name string, i Import, db, main *sql.DB) *importType {
	fields := i.dataFields()
	return &importType{
		taskType: taskType{
			Type: Type{Kind: KindImport, Name: name, Description: i.Description, Params: fields},
			lang: languageOf(i.Lang, english),
			pace: importPace(registry.Pace{BatchSize: i.BatchSize, BatchPause: i.BatchPause, Concurrency: i.Concurrency, MaxRows: i.MaxRows}),
			checkData: func(data businessData, lang language) error {
				for _, field := range fields {
					if _, err := data.require(field.Name, lang); err != nil {
						return err
					}
				}
				return nil
			},
		},
		reading: i.Settings, rejectFile: i.OnBadRows == rejectFile, repeatable: len(i.Key) > 0, passOver: len(i.Key) == 0,
		db: db, onMain: db == main,
		prepare: func(ctx context.Context) (convert.Target, opener, error) {
			t, err := table.Inspect(ctx, db, i.Table)
			if err != nil {
				return convert.Target{}, nil, err
			}
			if err := i.checkColumns(t); err != nil {
				return convert.Target{}, nil, err
			}
			open := func(a *attempt, columns []convert.Column) (destination, error) { return i.openTable(a, t, columns) }
			return convert.Target{Columns: t.Columns, Filled: i.setColumns(), Key: i.Key, Sparse: len(i.Key) > 0}, open, nil
		},
	}
}

// checkColumns holds `key` and `set` against the table.
func (i Import) checkColumns(t *table.Table) error {
	for _, name := range i.Key {
		if _, err := t.Column(name); err != nil {
			return fmt.Errorf("key: %w", err)
		}
	}
	for _, name := range i.setColumns() {
		column, err := t.Column(name)
		if text, isField := setField(i.Set[name]); err == nil && !isField {
			_, err = convert.Constant(column, text, nil)
		}
		if err != nil {
			return fmt.Errorf("set.%s: %w", name, err)
		}
	}
	return nil
}

// tableRows is the destination of rows that go to a table.
type tableRows struct {
	writer    *table.Writer
	constants [][]byte // what `set` adds to each row
	lang      language
	batch     table.Batch
	row       [][]byte
}

func (i Import) openTable(a *attempt, t *table.Table, columns []convert.Column) (destination, error) {
	rows, names := &tableRows{lang: a.lang}, columnNames(columns)
	for _, name := range i.setColumns() {
		column := t.Columns[findColumn(t.Columns, name)]
		value, err := a.setValue(column, i.Set[name])
		if err != nil {
			return nil, fmt.Errorf("set.%s: %w", name, err)
		}
		rows.constants, names = append(rows.constants, value), append(names, column.Name)
	}
	var err error
	rows.writer, err = table.NewWriter(t, names, i.Key)
	return rows, err
}

func (a *attempt) setValue(column convert.Column, setting string) (value []byte, err error) {
	text, isField := setField(setting)
	switch {
	case !isField:
	case text == fieldNow && column.Type == convert.Date:
		text = a.at.Format(time.DateOnly)
	case isTaskField(text):
		text = a.taskField(text)
	default:
		if text, err = a.data.require(text, a.lang); err != nil {
			return nil, err
		}
	}
	if value, err = convert.Constant(column, text, a.zone); err != nil {
		return nil, refuse(ErrInvalid, "%v", err)
	}
	return value, nil
}

func (*tableRows) check(context.Context, [][]byte) ([]objection, error) { return nil, nil }

func (r *tableRows) add(line int, values [][]byte) {
	r.row = append(append(r.row[:0], values...), r.constants...)
	r.batch.Add(line, r.row)
}

func (r *tableRows) reset() { r.batch.Reset() }

func (r *tableRows) write(ctx context.Context, tx *sql.Tx) ([]refusedRow, error) {
	written, err := r.writer.Write(ctx, tx, &r.batch)
	refused := make([]refusedRow, len(written.Refused))
	for i, refusal := range written.Refused {
		refused[i] = refusedRow{refusal.Line, []objection{{refusal.Column, r.explain(refusal)}}}
	}
	return refused, err
}

// explain keeps the database's own words unless a column is known, and plainer ones say as much.
func (r *tableRows) explain(refusal table.Refusal) string {
	var plain string
	switch refusal.Kind {
	case table.Duplicate:
		plain = sayDuplicate.in(r.lang)
	case table.ForeignKey:
		plain = sayNoParent.in(r.lang)
	}
	if plain != "" && refusal.Column != "" {
		return plain
	}
	return colon.join(r.lang, plain, refusal.Message)
}
