package filetask

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/registry"
)

// An importType is an entry of `imports` or a compiled-in handler.
type importType struct {
	taskType
	reading    convert.Settings
	rejectFile bool
	repeatable bool    // writing a row twice does no harm
	passOver   bool    // rows that a result workbook marks as imported are not imported again
	onMain     bool    // a batch is a transaction on the main database
	db         *sql.DB // the table's; nil for a handler

	// prepare describes where the rows go, and returns the way to start sending them.
	prepare func(ctx context.Context) (convert.Target, opener, error)
}

// An opener makes the destination of one attempt, whose rows will have these columns.
type opener func(a *attempt, columns []convert.Column) (destination, error)

// A destination takes an import's good rows, a batch at a time.
type destination interface {
	// check says what else is wrong with a row that has converted. It changes nothing.
	check(ctx context.Context, values [][]byte) ([]objection, error)
	// add copies a row into the batch, and reset empties it.
	add(line int, values [][]byte)
	reset()
	// write sends the batch, in tx if the type takes one, and lists the rows that were
	// refused, in order. It keeps the batch, which may be written again after a rollback.
	write(ctx context.Context, tx *sql.Tx) ([]refusedRow, error)
}

// An objection is one reason why a destination does not take a row.
type objection struct {
	column string // "" if it is not known
	reason string
}

type refusedRow struct {
	line       int
	objections []objection
}

func importPace(p registry.Pace) registry.Pace {
	p.BatchSize = cmp.Or(p.BatchSize, defaultBatchSize)
	p.Concurrency = cmp.Or(p.Concurrency, 1)
	p.MaxRows = cmp.Or(p.MaxRows, defaultMaxImportRows)
	return p
}

// inspect holds the type's settings against where its rows go.
func (t *importType) inspect(ctx context.Context, zone *time.Location) (convert.Target, opener, error) {
	target, open, err := t.prepare(ctx)
	if err != nil {
		return target, nil, err
	}
	target.Zone, target.Ignore = zone, []string{markHeader.en, markHeader.zh}
	_, err = convert.NewPlan(t.reading, target)
	return target, open, err
}

// findColumn looks a column up by its name, in any case.
func findColumn(columns []convert.Column, name string) int {
	return indexFold(columnNames(columns), name)
}

func columnNames(columns []convert.Column) []string {
	names := make([]string, len(columns))
	for i := range columns {
		names[i] = columns[i].Name
	}
	return names
}

func holdsText(c convert.Column) bool {
	return slices.Contains([]convert.Type{
		convert.Text, convert.Char, convert.Binary, convert.FixedBinary, convert.Enum, convert.Set,
		convert.JSON, convert.JSONText, convert.UUID, convert.Inet4, convert.Inet6,
	}, c.Type)
}
