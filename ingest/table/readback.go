package table

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/internal/sqldb"
)

// A storedRow is a row read back from the table. It lasts until the next is read.
type storedRow struct{ row, key, id packed }

// A field takes a column's value from the driver, and puts it in stored form.
type field struct {
	value   *[]byte
	restore func(dst, readBack []byte) []byte
	// Both buffers are never nil, which would be NULL.
	text, restored []byte
}

func (f *field) Scan(src any) error {
	value := f.text[:0]
	switch src := src.(type) {
	case nil:
		*f.value = nil
		return nil
	case []byte:
		if len(src) > 0 {
			value = src
		}
	case string:
		f.text = append(value, src...)
		value = f.text
	case int64:
		value = strconv.AppendInt(value, src, 10)
	case uint64:
		value = strconv.AppendUint(value, src, 10)
	case float64:
		value = strconv.AppendFloat(value, src, 'g', -1, 64)
	default:
		return fmt.Errorf("the driver gave an unexpected %T", src)
	}
	if f.restore != nil {
		f.restored = f.restore(f.restored[:0], value)
		value = f.restored
	}
	*f.value = value
	return nil
}

// readBack runs SELECT ... FROM from, in which the table is t, and visits each row.
func (l *layout) readBack(ctx context.Context, q sqldb.Querier, from string, visit func(storedRow) error) error {
	columns := slices.Clone(l.filled)
	var id []int
	for _, c := range l.id {
		if !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
		id = append(id, slices.Index(columns, c))
	}
	values, fields := make([][]byte, len(columns)), make([]any, len(columns))
	for i, c := range columns {
		fields[i] = &field{value: &values[i], restore: convert.Restorer(c.Column), text: make([]byte, 0, 32), restored: []byte{}}
	}
	rows, err := q.QueryContext(ctx, "SELECT "+commas(columns, func(_ int, c *column) string { return c.selected() })+" FROM "+from)
	if err != nil {
		return err
	}
	defer rows.Close()
	var stored storedRow
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		stored.row = stored.row[:0].addAll(values[:len(l.filled)])
		stored.key = stored.key[:0].addSome(values, l.key)
		stored.id = stored.id[:0].addSome(values, id)
		if err := visit(stored); err != nil {
			return err
		}
	}
	return rows.Err()
}

// lookUp reads back the stored rows that have the keys of some new rows.
func (l *layout) lookUp(ctx context.Context, q sqldb.Querier, rows []change, suffix string, visit func(storedRow) error) error {
	join := l.join(l.at(l.key), l.keyIsIndexed()) + suffix
	for len(rows) > 0 {
		var head []change
		head, rows = cut(rows)
		if err := l.readBack(ctx, q, string(l.appendList(nil, head, nil, l.key))+join, visit); err != nil {
			return err
		}
	}
	return nil
}

// wholeScope is the FROM clause that reads the scope fastest. A planner takes any index
// on the scope, though a large part of a table is read faster in the table's own order.
func (l *layout) wholeScope(ctx context.Context, q sqldb.Querier) (string, error) {
	table, where := l.quoted()+" AS t", " WHERE "+l.inScope
	if l.dialect == sqldb.SQLite {
		return table + where, nil
	}
	scope, err := estimate(ctx, q, table+where)
	if err != nil || scope < 10*statementRows {
		return table + where, err
	}
	// The driver reads 4 KB a system call until one long row has made its buffer grow.
	if _, err := q.ExecContext(ctx, "SELECT SPACE(128 * 1024)"); err != nil {
		return "", err
	}
	all, err := estimate(ctx, q, table)
	if scope*5 > all*2 && l.inScope != "TRUE" {
		table += " USE INDEX ()"
	}
	return table + where, err
}

// estimateRows guesses the size of the table without reading it.
func (l *layout) estimateRows(ctx context.Context, q sqldb.Querier) (rows int64, err error) {
	if l.dialect == sqldb.MySQL {
		return estimate(ctx, q, l.quoted())
	}
	if id := l.identity[0]; id.Type == convert.Integer {
		err = q.QueryRowContext(ctx, fmt.Sprintf("SELECT CAST(COALESCE((SELECT MAX(%s) FROM %s) - (SELECT MIN(%[1]s) FROM %[2]s), 0) AS INTEGER)", id.quoted, l.quoted())).Scan(&rows)
	} else {
		err = q.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+l.quoted()).Scan(&rows)
	}
	return rows, err
}

// estimate is the number of rows that MySQL expects to read. The figure in
// information_schema may be a day old.
func estimate(ctx context.Context, q sqldb.Querier, from string) (int64, error) {
	rows, err := q.QueryContext(ctx, "EXPLAIN FORMAT=TRADITIONAL SELECT * FROM "+from)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil || !rows.Next() {
		return 0, cmp.Or(err, rows.Err())
	}
	var count sql.NullInt64
	targets := make([]any, len(columns))
	for i, name := range columns {
		if targets[i] = new(sql.RawBytes); name == "rows" {
			targets[i] = &count
		}
	}
	err = rows.Scan(targets...)
	return count.Int64, err
}
