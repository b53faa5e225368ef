package filetask

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/store"
)

// batchGrace is how long a batch that has left for outside the main database may go
// on after a cancel or a shutdown. Cutting it short would leave its rows in doubt.
const batchGrace = 10 * time.Second

// A batchWork writes a batch, and may be called again after a rollback.
type batchWork func(ctx context.Context, tx *sql.Tx) error

// commit does work, and moves the task's place past b. After an error, the place is
// still the one on record.
func (im *importer) commit(ctx context.Context, b *batch, work batchWork) error {
	commit := im.commitTogether
	if !im.kind.onMain && (b.good > 0 || im.kind.rejectFile) {
		commit = im.commitApart
	}
	if err := commit(ctx, b, work); err != nil {
		if abandoned(ctx, err) {
			return err
		}
		// An error from COMMIT does not say which way it went.
		place, settleErr := im.settledPlace(ctx)
		if settleErr != nil {
			return errors.Join(err, errUnsettled, settleErr)
		}
		if place.LastLine == im.task.LastLine {
			return im.stopAt(b, place.SentLine, err)
		}
	}
	im.task = im.past(b)
	im.pending -= b.good
	im.noteBad(b.refused...)
	return nil
}

// commitTogether writes the rows and the place in one fenced transaction.
func (im *importer) commitTogether(ctx context.Context, b *batch, work batchWork) error {
	both := func(tx *sql.Tx) error {
		if err := work(ctx, tx); err != nil {
			return err
		}
		return im.savePast(ctx, tx, b)
	}
	if im.kind.db == nil { // a handler gets the kind of connection that a job gets
		return im.run.Tx(ctx, both)
	}
	return im.fenced(ctx, both)
}

// commitApart is for rows that cannot share a transaction with the task's row. It notes
// that the batch is leaving, commits it, and notes that it has arrived. Only a crash
// between the two notes leaves a doubt.
func (im *importer) commitApart(ctx context.Context, b *batch, work batchWork) (err error) {
	grace, stop := outlive(ctx, batchGrace)
	defer stop()
	noteLeaving := func() error {
		task := im.task
		task.SentLine, im.nextLine = max(task.SentLine, b.last), b.first
		task.Committed = im.describe(task.TaskPlace, im.firstBad)
		return persist(ctx, func() error {
			return im.fenced(ctx, func(tx *sql.Tx) error { return im.store.SaveTaskPlace(ctx, tx, task, "") })
		})
	}
	if im.kind.db != nil {
		err = sqldb.Transact(grace, im.kind.db, func(tx *sql.Tx) error {
			if err := work(ctx, tx); err != nil {
				return err
			}
			return noteLeaving()
		})
	} else if err = noteLeaving(); err == nil {
		err = work(grace, nil)
	}
	if err != nil {
		return err
	}
	return persist(grace, func() error {
		return sqldb.Transact(grace, im.store.DB(), func(tx *sql.Tx) error { return im.savePast(grace, tx, b) })
	})
}

// past is the task as it stands once b has committed.
func (im *importer) past(b *batch) store.Task {
	task, firstBad := im.task, im.firstBad
	task.LastLine, task.SentLine = b.last, max(task.SentLine, b.last)
	task.Rows.Written += int64(b.good - len(b.refused))
	task.Rows.Rejected += int64(len(b.refused))
	if len(b.refused) > 0 {
		firstBad = firstOf(firstBad, b.refused[0])
	}
	task.Committed = im.describe(task.TaskPlace, firstBad)
	return task
}

func (im *importer) savePast(ctx context.Context, tx *sql.Tx, b *batch) error {
	return im.store.SaveTaskPlace(ctx, tx, im.past(b), encodeBadRows(slices.Concat(b.bad, b.refused)))
}

func (im *importer) settledPlace(ctx context.Context) (place store.TaskPlace, err error) {
	ctx, stop := outlive(ctx, batchGrace)
	defer stop()
	err = persist(ctx, func() error {
		place, err = im.store.SettledTaskPlace(ctx, im.task)
		return err
	})
	return place, err
}

// stopAt takes in that b did not commit, or may not have.
func (im *importer) stopAt(b *batch, sentLine int, why error) error {
	im.task.SentLine, im.nextLine = sentLine, cmp.Or(b.first, im.nextLine)
	im.task.Committed = im.describe(im.task.TaskPlace, im.firstBad)
	if sentLine > im.task.LastLine && !im.kind.repeatable {
		im.retries = 0
	}
	return why
}
