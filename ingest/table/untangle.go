package table

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"example.com/schedulerd/ingest/convert"
)

// mostBlocked bounds the updates that wait in memory for a unique value to come free.
const mostBlocked = 1_000_000

// untangle finishes updates that a unique key refused. A database checks each row as it
// goes, so it refuses rows that trade or pass on a value even if the end result is
// sound. Each is first given a value that nothing else has, and then its real one.
// If that cannot be done, the first refusal stands.
func (e *editor) untangle(ctx context.Context, blocked []change, first *Refusal) error {
	aside := &layout{Table: e.Table, id: e.id, inScope: e.inScope, fixed: e.written()} // fixed, so that none of them ticks
	var spares []func(n int) []byte
	for _, index := range e.indexes {
		if !index.unique || slices.ContainsFunc(index.columns, func(c *column) bool { return slices.Contains(aside.filled, c) }) {
			continue
		}
		c, spare, err := e.spareValues(ctx, index, blocked)
		if err != nil {
			return err
		}
		if c != nil {
			aside.assigned, aside.filled, spares = append(aside.assigned, len(spares)), append(aside.filled, c), append(spares, spare)
		}
	}
	if spares == nil {
		return first
	}
	moves := make([]change, len(blocked))
	for n, c := range blocked {
		moves[n] = change{Origin: c.Origin, id: c.id}
		for _, spare := range spares {
			moves[n].row = moves[n].row.add(spare(n))
		}
	}
	err := e.apply(ctx, aside.updateStatement, moves, stopAtRefusal)
	if _, refused := errors.AsType[*Refusal](err); refused {
		return first
	}
	if err != nil {
		return err
	}
	return e.apply(ctx, e.updateStatement, blocked, stopAtRefusal)
}

// spareValues picks a column of a unique index that the load writes, and values for it that no row has.
func (e *editor) spareValues(ctx context.Context, index tableIndex, blocked []change) (*column, func(n int) []byte, error) {
	for _, c := range index.columns {
		switch {
		case !slices.Contains(e.at(e.assigned), c) || slices.Contains(e.id, c):
		case c.Nullable:
			return c, func(int) []byte { return nil }, nil
		case c.Type == convert.Text || c.Type == convert.Char || c.isBinary():
			return c, func(n int) []byte { return strconv.AppendInt([]byte("~"), int64(n), 36) }, nil
		case c.Type == convert.Integer:
			largest, err := e.largest(ctx, c, blocked)
			return c, func(n int) []byte { return strconv.AppendInt(nil, largest+1+int64(n), 10) }, err
		}
	}
	return nil, nil, nil
}

// largest is the highest number that a column has, or that a blocked row is to give it.
func (e *editor) largest(ctx context.Context, c *column, blocked []change) (largest int64, err error) {
	err = e.tx.QueryRowContext(ctx, "SELECT MAX("+c.quoted+") FROM "+e.quoted()).Scan(&largest)
	position := slices.Index(e.filled, c)
	for _, change := range blocked {
		if number, err := strconv.ParseInt(string(change.row.unpack(nil)[position]), 10, 64); err == nil {
			largest = max(largest, number)
		}
	}
	return largest, err
}
