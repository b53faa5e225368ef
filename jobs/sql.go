package jobs

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/registry"
)

// A script is a Statement that is ready for its database.
type script struct {
	Statement
	db    *sql.DB
	steps []step
}

type step struct {
	query string
	names []string // of the params, in placeholder order
}

type scriptSummary struct {
	RowsAffected int64 `json:"rows_affected"`
}

func (s script) run(ctx context.Context, run *registry.Run, known secrets) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer discard(conn)
	execute := s.inTransaction
	if s.Autocommit {
		execute = s.stepByStep
	}
	rows, err := execute(ctx, run, conn)
	if err != nil {
		return known.hide(err)
	}
	run.SetMessage(fmt.Sprintf("rows affected: %d", rows))
	return run.SetSummary(scriptSummary{RowsAffected: rows})
}

// discard keeps conn out of the pool, so that a USE or a SET in the user's SQL reaches nothing else.
func discard(conn *sql.Conn) {
	_ = conn.Raw(func(any) error { return driver.ErrBadConn })
}

// inTransaction does not retry a deadlock: a procedure may have committed part of its work.
func (s script) inTransaction(ctx context.Context, run *registry.Run, conn *sql.Conn) (int64, error) {
	var tx *sql.Tx
	err := sqldb.Retry(ctx, func() (err error) {
		tx, err = conn.BeginTx(ctx, nil)
		return err
	})
	if err != nil {
		return 0, err
	}
	defer func() { _ = tx.Rollback() }() // after Commit it does nothing
	rows, err := s.each(run, func(query string, args []any) (sql.Result, error) { return tx.ExecContext(ctx, query, args...) })
	if err != nil {
		return 0, err
	}
	fenced := tx
	if s.Database != "" {
		fenced = nil // the run's row is in another database
	}
	if err := run.Fence(ctx, fenced); err != nil {
		return 0, err
	}
	return rows, tx.Commit()
}

func (s script) stepByStep(ctx context.Context, run *registry.Run, conn *sql.Conn) (int64, error) {
	if sqldb.DialectOf(s.db) == sqldb.SQLite {
		// A step cannot be tried again, since it may hold several statements, so it waits for the lock.
		if _, err := conn.ExecContext(ctx, fmt.Sprint("PRAGMA busy_timeout = ", sqldb.UserLockWait.Milliseconds())); err != nil {
			return 0, err
		}
	}
	return s.each(run, func(query string, args []any) (sql.Result, error) {
		if err := run.Fence(ctx, nil); err != nil {
			return nil, err
		}
		return conn.ExecContext(ctx, query, args...)
	})
}

// each passes every step to exec, and adds up the rows affected.
func (s script) each(run *registry.Run, exec func(query string, args []any) (sql.Result, error)) (total int64, err error) {
	values, err := s.values(run)
	if err != nil {
		return 0, err
	}
	for i, step := range s.steps {
		args := make([]any, len(step.names))
		for n, name := range step.names {
			args[n] = values[name]
		}
		var rows int64
		result, err := exec(step.query, args)
		if err == nil {
			rows, err = result.RowsAffected()
		}
		if err != nil {
			return 0, fmt.Errorf("statement %d of %d: %w", i+1, len(s.steps), err)
		}
		total += rows
		run.Log.Info("statement ran", "number", i+1, "rows_affected", rows)
		run.Progress(int64(i+1), int64(len(s.steps)), "")
	}
	return total, nil
}
