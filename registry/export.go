package registry

import (
	"context"
	"errors"
	"fmt"
	"reflect"
)

// An ExportHandler produces the rows of a file. P is a struct whose fields are tagged
// `param:"name"` and come from business_data; R is one whose fields are tagged
// `column:"header"`. See [Field]. After a crash, an export starts again from the top.
type ExportHandler[P, R any] struct {
	Description string
	Pace

	// Check vets the params, with [Refuse], and returns how many rows are to come, or 0 if
	// it cannot tell. It is optional.
	Check func(ctx context.Context, task *Task, params P) (total int64, err error)

	// Execute returns the next batch. It is called until it returns no rows.
	Execute func(ctx context.Context, task *Task, params P, page Page[R]) ([]R, error)
}

// A Page says which batch of an export is wanted.
type Page[R any] struct {
	Size   int   // Pace.BatchSize, or its default
	Offset int64 // rows exported so far
	Last   *R    // the last of them, to go on from its key; nil at first
}

// An Export is an [ExportHandler] with its types erased, as the daemon calls it.
type Export struct {
	Name        string
	Description string
	Pace
	Params  []Field
	Columns []Field

	// Start checks the params. It returns the expected rows, and a function that emits
	// the next batch and says how many rows that was.
	Start func(ctx context.Context, task *Task, params Values) (total int64, next NextBatch, err error)

	invalid error
}

// NextBatch passes the rows of a batch to emit, which must not keep them.
type NextBatch func(ctx context.Context, size int, emit func(Values) error) (rows int, err error)

// DefineExport makes h the handler of exports whose business_type is name.
func DefineExport[P, R any](name string, h ExportHandler[P, R]) *Export {
	params, paramsErr := fieldsOf(reflect.TypeFor[P](), "param")
	columns, err := fieldsOf(reflect.TypeFor[R](), "column")
	if h.Execute == nil {
		err = errors.Join(err, errors.New("set Execute"))
	}
	return &Export{
		Name: name, Description: h.Description, Pace: h.Pace, Params: params, Columns: columns,
		invalid: errors.Join(paramsErr, err, h.Validate()),
		Start: func(ctx context.Context, task *Task, values Values) (total int64, next NextBatch, err error) {
			p, err := decodeFields[P](params, values, task.Zone)
			if err == nil && h.Check != nil {
				total, err = h.Check(ctx, task, p)
			}
			return total, h.batches(task, p, columns), err
		},
	}
}

func (h ExportHandler[P, R]) batches(task *Task, params P, columns []Field) NextBatch {
	var page Page[R]
	values := make(Values, len(columns))
	return func(ctx context.Context, size int, emit func(Values) error) (int, error) {
		page.Size = size
		rows, err := h.Execute(ctx, task, params, page)
		if err != nil || len(rows) == 0 {
			return 0, err
		}
		for i := range rows {
			row := reflect.ValueOf(&rows[i]).Elem()
			for c, column := range columns {
				values[c] = column.appendText(values[c][:0], row, task.Zone)
			}
			if err := emit(values); err != nil {
				return 0, err
			}
		}
		page.Offset += int64(len(rows))
		page.Last = new(rows[len(rows)-1])
		return len(rows), nil
	}
}

func (e *Export) register(r *Registry) error {
	if e.invalid != nil {
		return fmt.Errorf("export %q: %w", e.Name, e.invalid)
	}
	return add(r.exports, "export", e.Name, e)
}
