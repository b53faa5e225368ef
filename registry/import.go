package registry

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
)

// An ImportHandler takes the rows of an uploaded file. R is a struct whose fields are
// tagged `column:"header"`; see [Field]. Set one of ExecuteTx and Execute.
type ImportHandler[R any] struct {
	Description string
	Pace

	// Check sees every row before any is executed, dry runs included, and must change
	// nothing. It returns [Refuse] for a bad row. It is optional.
	Check func(ctx context.Context, task *Task, row R) error

	// ExecuteTx writes a batch to the main database. The batch commits together with the
	// task's place in the file, so a crash loses and doubles nothing. After a deadlock it
	// is called again.
	ExecuteTx func(ctx context.Context, task *Task, tx *sql.Tx, batch *Batch[R]) error

	// Execute hands a batch to anything else, such as another service. If it fails or the
	// node dies in it, nobody knows which rows arrived: the task stops and marks them so.
	Execute func(ctx context.Context, task *Task, batch *Batch[R]) error

	// Repeatable declares that executing a row twice does no harm. A batch that a crash
	// left in doubt is then sent again.
	Repeatable bool
}

// A Batch is the next rows that passed their check, in the file's order.
type Batch[R any] struct {
	Rows  []R
	Lines []int // each row's number in the file, the same in every attempt

	refused map[int]error
}

// Refuse marks Rows[i] as a bad row, which the handler has not written. The owner reads
// err's text; make it with [Refuse] to mark a cell.
func (b *Batch[R]) Refuse(i int, err error) {
	_ = b.Rows[i] // a wrong index must fail here, and not leave a row marked as imported
	if b.refused == nil {
		b.refused = map[int]error{}
	}
	b.refused[i] = errors.Join(b.refused[i], err)
}

// An Import is an [ImportHandler] with its row type erased, as the daemon calls it.
type Import struct {
	Name        string
	Description string
	Pace
	Columns       []Field
	Transactional bool // Execute needs a transaction on the main database
	Repeatable    bool

	Check   func(ctx context.Context, task *Task, row Values) error
	Execute func(ctx context.Context, task *Task, tx *sql.Tx, lines []int, rows []Values) (refused map[int]error, err error)

	invalid error
}

// DefineImport makes h the handler of imports whose business_type is name.
func DefineImport[R any](name string, h ImportHandler[R]) *Import {
	columns, err := fieldsOf(reflect.TypeFor[R](), "column")
	if (h.Execute == nil) == (h.ExecuteTx == nil) {
		err = errors.Join(err, errors.New("set one of Execute and ExecuteTx"))
	}
	return &Import{
		Name: name, Description: h.Description, Pace: h.Pace, Columns: columns,
		Transactional: h.ExecuteTx != nil, Repeatable: h.Repeatable, invalid: errors.Join(err, h.Validate()),
		Check: func(ctx context.Context, task *Task, values Values) error {
			row, err := decodeFields[R](columns, values, task.Zone)
			if err != nil || h.Check == nil {
				return err
			}
			return h.Check(ctx, task, row)
		},
		Execute: func(ctx context.Context, task *Task, tx *sql.Tx, lines []int, rows []Values) (map[int]error, error) {
			batch := &Batch[R]{Rows: make([]R, len(rows)), Lines: append([]int(nil), lines...)}
			for i, values := range rows {
				var err error
				if batch.Rows[i], err = decodeFields[R](columns, values, task.Zone); err != nil {
					return nil, err
				}
			}
			err := h.execute(ctx, task, tx, batch)
			return batch.refused, err
		},
	}
}

func (h ImportHandler[R]) execute(ctx context.Context, task *Task, tx *sql.Tx, batch *Batch[R]) error {
	if h.ExecuteTx != nil {
		return h.ExecuteTx(ctx, task, tx, batch)
	}
	return h.Execute(ctx, task, batch)
}

func (i *Import) register(r *Registry) error {
	if i.invalid != nil {
		return fmt.Errorf("import %q: %w", i.Name, i.invalid)
	}
	return add(r.imports, "import", i.Name, i)
}
