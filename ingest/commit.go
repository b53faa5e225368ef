package ingest

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/go-sql-driver/mysql"

	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/internal/sqldb"
)

// commit writes the difference and its entry in the ledger. Where they are in two
// databases, the entry says in_doubt for as long as the commit is under way.
func (t *transfer) commit(ctx context.Context, difference *table.Difference) (table.Outcome, error) {
	id, committing := newLoadID(), false
	outcome, err := difference.Write(ctx, table.Hooks{
		Progress: func(written int64) {
			for _, p := range t.lastParts() {
				p.progress(writing, ratio(written, max(written, t.expected.Load())), "writing")
			}
		},
		BeforeCommit: func(tx *sql.Tx, outcome table.Outcome) (err error) {
			t.count(outcome)
			switch {
			case t.first.inMain():
				if err = t.record(ctx, tx, id, loaded, t.parts, outcome.After()); err == nil {
					err = t.run.Fence(ctx, tx)
				}
			case !committing:
				err = sqldb.Transact(ctx, t.main, func(tx *sql.Tx) error {
					return errors.Join(t.record(ctx, tx, id, inDoubt, t.parts, outcome.After()), t.run.Fence(ctx, tx))
				})
			}
			committing = err == nil
			return err
		},
	})
	switch {
	case err != nil && committing && sqldb.SQLiteCode(err) == 0:
		return outcome, fmt.Errorf("the commit to %s was not confirmed, so the table has either all of the load or none: %w", t.first.Table, err)
	case !committing || t.first.inMain():
		return outcome, t.explain(err)
	}
	// The rows are stored, or SQLite has refused them, whatever has become of the run.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	if err != nil {
		return outcome, errors.Join(t.explain(err), setState(ctx, t.main, id, refused))
	}
	if err := setState(ctx, t.main, id, loaded); err != nil {
		return outcome, fmt.Errorf("the rows are in %s, but ingest_file could not be told: %w", t.first.Table, err)
	}
	return outcome, nil
}

// explain says where a write went wrong, and that it left nothing behind.
func (t *transfer) explain(err error) error {
	refusal, isRefusal := errors.AsType[*table.Refusal](err)
	switch {
	case err == nil || errors.Is(err, errParsing):
		return err
	case isRefusal && refusal.Line > 0:
		p, hint := t.parts[refusal.Index], ""
		if refusal.Kind == table.Duplicate {
			hint = " (a unique key spans all scopes, and its collation may take a for A)"
		}
		return blame(p.source.Name, fmt.Errorf("%s line %d: table %s refuses the row: %w%s; nothing was loaded", p.file.Name(), refusal.Line, t.first.Table, err, hint))
	case errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn):
		return fmt.Errorf("the connection to the database was lost (%w); nothing was loaded", err)
	}
	return fmt.Errorf("load %s: %w; nothing was loaded", t.first.Table, err)
}
