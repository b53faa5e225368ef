package table

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"example.com/schedulerd/internal/sqldb"
)

// ErrChanged means that rows were deleted or moved between the comparison and the write.
var ErrChanged = errors.New("something else changed the table during the load")

// A statement holds at most this many rows, and ends once it holds this many bytes:
// escaped, that is still within the smallest usual max_allowed_packet.
const (
	statementRows  = 1000
	statementBytes = 1 << 20
)

// An editor runs changes in one transaction.
type editor struct {
	*layout
	tx  *sql.Tx
	sql []byte
	// noBulk is set once LOAD DATA has failed to do what INSERT would.
	noBulk bool
}

// A refuser hears of a change that the database refused. If it returns nil, the rest go on.
type refuser func(c change, r *Refusal) error

func stopAtRefusal(_ change, r *Refusal) error { return r }

// cut splits off as many changes as go into one statement.
func cut(changes []change) (head, rest []change) {
	count, size := 0, 0
	for ; count < min(len(changes), statementRows) && size < statementBytes; count++ {
		size += len(changes[count].id) + len(changes[count].row)
	}
	return changes[:count], changes[count:]
}

func (e *editor) apply(ctx context.Context, build statement, changes []change, refuse refuser) error {
	for len(changes) > 0 {
		var head []change
		head, changes = cut(changes)
		if err := e.bisect(ctx, build, head, refuse); err != nil {
			return err
		}
	}
	return nil
}

// bisect runs one statement. If it is refused, its parts are run until the rows at fault stand alone.
func (e *editor) bisect(ctx context.Context, build statement, changes []change, refuse refuser) error {
	e.sql = build(e.sql[:0], changes)
	affected, err := e.exec(ctx, string(e.sql))
	if err == nil {
		return e.checkAffected(affected, changes)
	}
	refusal := e.refusal(err, changes[0].Origin)
	if refusal == nil {
		return err
	}
	if len(changes) == 1 {
		return refuse(changes[0], refusal)
	}
	const parts = 8
	for size := (len(changes) + parts - 1) / parts; len(changes) > 0; changes = changes[min(size, len(changes)):] {
		if err := e.bisect(ctx, build, changes[:min(size, len(changes))], refuse); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) checkAffected(affected int64, changes []change) error {
	switch first := changes[0]; {
	case affected >= int64(len(changes)):
		return nil
	case first.id == nil:
		return fmt.Errorf("the table took %d of %d rows and gave no reason; does a trigger drop some?", affected, len(changes))
	case first.row == nil:
		return nil // they are gone, as wanted: a cascade may have got there first
	}
	return ErrChanged
}

// exec runs a statement that has no effect if it fails.
func (e *editor) exec(ctx context.Context, statement string) (affected int64, err error) {
	if e.dialect == sqldb.MySQL {
		return rowsAffected(e.tx.ExecContext(ctx, statement))
	}
	// In SQLite a trigger may keep half of a statement, or end the whole transaction.
	// Rolling back to a savepoint undoes the first, and fails after the second.
	if _, err := e.tx.ExecContext(ctx, "SAVEPOINT edit"); err != nil {
		return 0, err
	}
	affected, err = rowsAffected(e.tx.ExecContext(ctx, statement))
	if err == nil {
		_, err = e.tx.ExecContext(ctx, "RELEASE edit")
	} else if _, undo := e.tx.ExecContext(ctx, "ROLLBACK TO edit; RELEASE edit"); undo != nil && refusalKind(err) != "" {
		err = errors.New("the transaction was rolled back: " + err.Error()) // unwrapped, so that it is no refusal
	}
	return affected, err
}

func rowsAffected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// insert adds rows, in bulk if there are enough to pay for its extra round trips.
func (e *editor) insert(ctx context.Context, changes []change, refuse refuser) error {
	if e.dialect == sqldb.MySQL && !e.noBulk && len(changes) >= fewestBulkRows && e.fillsEnough() {
		loaded, err := e.loadData(ctx, changes)
		if loaded || err != nil {
			return err
		}
		e.noBulk = true
	}
	return e.apply(ctx, e.insertStatement, changes, refuse)
}
