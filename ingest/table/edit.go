package table

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync"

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
	noBulk   bool
	prepared *sql.Stmt // of insertPrepared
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

// apply runs changes in order, and writes each statement while the database runs the one before.
func (e *editor) apply(ctx context.Context, build statement, changes []change, refuse refuser) error {
	running, rest := cut(changes)
	for text := e.write(build, running); len(running) > 0; {
		var affected int64
		var err error
		var next []change
		next, rest = cut(rest)
		sent := text
		overlap(func() { affected, err = e.exec(ctx, sent) }, func() { text = e.write(build, next) })
		if err == nil {
			err = checkAffected(affected, running)
		} else {
			err = e.narrow(ctx, build, running, err, refuse)
		}
		if err != nil {
			return err
		}
		running = next
	}
	return nil
}

// overlap calls both functions at once, and waits for both.
func overlap(wait, work func()) {
	var waiting sync.WaitGroup
	defer waiting.Wait()
	waiting.Go(wait)
	work()
}

func (e *editor) write(build statement, changes []change) string {
	if len(changes) == 0 {
		return ""
	}
	e.sql = build(e.sql[:0], changes)
	return string(e.sql)
}

// narrow runs the parts of a statement that failed, until the rows at fault stand alone.
func (e *editor) narrow(ctx context.Context, build statement, changes []change, failure error, refuse refuser) error {
	refusal := e.refusal(failure, changes[0].Origin)
	if refusal == nil {
		return failure
	}
	if len(changes) == 1 {
		return refuse(changes[0], refusal)
	}
	const parts = 8
	for part := range slices.Chunk(changes, (len(changes)+parts-1)/parts) {
		if err := e.apply(ctx, build, part, refuse); err != nil {
			return err
		}
	}
	return nil
}

func checkAffected(affected int64, changes []change) error {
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
	rest, err := e.insertPrepared(ctx, changes)
	if err != nil {
		return err
	}
	return e.apply(ctx, e.insertStatement, rest, refuse)
}
