package table

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"example.com/schedulerd/internal/sqldb"
)

// Hooks let the caller of [Difference.Write] take part in it.
type Hooks struct {
	// Progress hears how many rows have been written, after each batch.
	Progress func(written int64)
	// BeforeCommit is the last step of the transaction. An error rolls it all back.
	BeforeCommit func(tx *sql.Tx, outcome Outcome) error
}

// Write deletes, updates and inserts, in one transaction that is repeated after a deadlock.
// If the database refuses a row, nothing is written and the error is a [*Refusal].
func (d *Difference) Write(ctx context.Context, hooks Hooks) (outcome Outcome, err error) {
	l := d.load
	// SQLite's one write lock is not held while a file is parsed, and no server is kept
	// in a transaction while the first rows are awaited.
	if l.dialect == sqldb.SQLite {
		err = l.rows.awaitEnd(ctx)
	} else {
		_, err = l.rows.await(ctx, 0)
	}
	if err != nil {
		return Outcome{}, err
	}
	restore, err := l.prepareSession(ctx, d.turn.Conn)
	if err != nil {
		return Outcome{}, err
	}
	defer restore()
	err = sqldb.Transact(ctx, d.turn.Conn, func(tx *sql.Tx) (err error) {
		w := &loadWrite{Difference: d, editor: &editor{layout: l.layout, tx: tx}, progress: hooks.Progress}
		for _, step := range []func(context.Context) error{w.delete, w.update, w.restamp, w.insertAll} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		if outcome, err = d.Outcome(ctx); err != nil || hooks.BeforeCommit == nil {
			return err
		}
		return hooks.BeforeCommit(tx, outcome)
	})
	return outcome, err
}

// A loadWrite is one attempt at a load's transaction.
type loadWrite struct {
	*Difference
	*editor
	progress func(written int64)
	written  int64
}

func (w *loadWrite) advance(rows int) {
	if w.written += int64(rows); w.progress != nil {
		w.progress(w.written)
	}
}

func (w *loadWrite) applyAll(ctx context.Context, changes *spool, build statement, refuse refuser) error {
	if w.Streams() || w.replace {
		return nil
	}
	return inBatches(bulkRows, bulkBytes,
		func(visit func(change) error) error { return changes.each(ctx, visit) },
		func(batch []change) error {
			defer w.advance(len(batch))
			return w.apply(ctx, build, batch, refuse)
		})
}

func (w *loadWrite) delete(ctx context.Context) error {
	if w.replace {
		_, err := w.exec(ctx, "DELETE t FROM "+w.quoted()+" AS t WHERE "+w.inScope) // only MySQL has rows with no id
		w.advance(int(w.deleted))
		return err
	}
	return w.applyAll(ctx, w.deletes, w.deleteStatement, func(c change, r *Refusal) error {
		r.Message = fmt.Sprintf("the row with %s is no longer in the file, and cannot be deleted: %s", describe(w.id, c.id), r.Message)
		return r
	})
}

func (w *loadWrite) update(ctx context.Context) error {
	var blocked changeList
	var first *Refusal
	err := w.applyAll(ctx, w.updates, w.updateStatement, func(c change, r *Refusal) error {
		if r.Kind != Duplicate || len(blocked.changes) == mostBlocked {
			return r
		}
		if blocked.add(c); first == nil {
			first = r
		}
		return nil
	})
	if err != nil || first == nil {
		return err
	}
	return w.untangle(ctx, blocked.changes, first)
}

// restamp comes before the inserts, which carry the stamp themselves.
func (w *loadWrite) restamp(ctx context.Context) error {
	if !w.load.spec.StampAll || w.stamp == nil {
		return nil
	}
	_, err := w.exec(ctx, "UPDATE "+w.quoted()+" AS t SET "+strings.Join(w.besides(nil), ", ")+" WHERE "+w.inScope)
	return err
}

func (w *loadWrite) insertAll(ctx context.Context) error {
	return inBatches(bulkRows, bulkBytes,
		func(visit func(change) error) error { return w.eachInsert(ctx, visit) },
		func(batch []change) error {
			defer w.advance(len(batch))
			return w.insert(ctx, batch, stopAtRefusal)
		})
}
