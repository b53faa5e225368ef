package table

import (
	"context"
	"database/sql"
	"math"
	"strings"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/internal/sqldb"
)

// insertPrepared sends whole statements' worth of rows through one prepared INSERT, which
// spares MariaDB a seventh of its work; MySQL and SQLite gain little by it. It returns the
// rows that are left: an odd end, or all from a statement that was refused.
func (e *editor) insertPrepared(ctx context.Context, changes []change) (rest []change, err error) {
	columns := e.written()
	if !e.mariaDB || len(changes) < 2*statementRows || len(columns)*statementRows > math.MaxUint16 {
		return changes, nil
	}
	if e.prepared == nil {
		row := ",(" + commas(columns, func(_ int, c *column) string { return c.stored("?") }) + ")"
		e.prepared, err = e.tx.PrepareContext(ctx, e.insertInto()+strings.Repeat(row, statementRows)[1:]) //nolint:sqlclosecheck // it ends with the transaction
		if sqldb.MySQLCode(err) == 1461 {                                                                 // others have used up max_prepared_stmt_count
			return changes, nil
		} else if err != nil {
			return nil, err
		}
	}
	args, spare := e.arguments(nil, changes), []any(nil)
	for len(args) == statementRows*len(columns) {
		var result sql.Result
		overlap(func() { result, err = e.prepared.ExecContext(ctx, args...) }, func() { spare = e.arguments(spare[:0], changes[statementRows:]) })
		affected, err := rowsAffected(result, err)
		if err != nil && refusalKind(err) != "" {
			break
		}
		if err == nil {
			err = checkAffected(affected, changes[:statementRows])
		}
		if err != nil {
			return nil, err
		}
		changes, args, spare = changes[statementRows:], spare, args
	}
	return changes, nil
}

// arguments appends the values of as many changes as go into one statement.
func (e *editor) arguments(args []any, changes []change) []any {
	columns := e.written()
	head, _ := cut(changes)
	var values [][]byte
	for _, change := range head {
		values = e.fixedValues.unpack(change.row.unpack(values[:0]))
		for i, value := range values {
			if value != nil && columns[i].Type == convert.Float {
				value = appendExactFloat(nil, value)
			}
			args = append(args, value) // the driver sends a nil slice as NULL
		}
	}
	return args
}
