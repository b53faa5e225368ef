package filetask

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io"
)

// A batch ends early at this size, so that no rows make a statement or a journal entry too large.
const maxBatchBytes = 4 << 20

// A batch is a stretch of the upload that commits as one.
type batch struct {
	first   int      // the line of its first good row
	last    int      // the line at which it ends
	good    int      // rows sent to the destination
	bad     []badRow // those that the check found
	refused []badRow // those of the good ones that the destination did not take
}

// errRefusedRows rolls back a reject_file import.
var errRefusedRows = errors.New("the database refused some rows")

// write commits the pending rows, and tells result what became of them.
func (im *importer) write(ctx context.Context, result *resultWriter) error {
	if im.task.SentLine > im.task.LastLine && !im.kind.repeatable {
		return sayInterrupted.refuse(im.lang)
	}
	if im.task.DryRun || im.pending == 0 || im.kind.rejectFile && im.task.Rows.Rejected > 0 {
		return im.enter(ctx, phaseSaving)
	}
	im.reportWriting(0, im.nextLine)
	if err := im.enter(ctx, phaseWriting); err != nil {
		return err
	}
	if im.kind.rejectFile {
		return im.writeAtOnce(ctx, result)
	}
	return im.writeBatches(ctx, result)
}

func (im *importer) writeBatches(ctx context.Context, result *resultWriter) error {
	for rows := im.spool.read(); ; {
		b, err := im.fill(rows)
		if err == nil {
			err = im.commit(ctx, b, func(ctx context.Context, tx *sql.Tx) error { return im.send(ctx, tx, b) })
		}
		if err != nil {
			return err
		}
		result.decide(decision{upTo: b.last, outcome: imported, refused: b.refused})
		im.reportWriting(0, b.last)
		if im.pending == 0 {
			return nil
		}
		if b.good > 0 {
			if err := sleep(ctx, im.kind.pace.BatchPause); err != nil {
				return err
			}
		}
	}
}

// writeAtOnce goes on past a refused row, so that the user learns of them all, and then rolls back.
func (im *importer) writeAtOnce(ctx context.Context, result *resultWriter) error {
	var all batch
	err := im.commit(ctx, &all, func(ctx context.Context, tx *sql.Tx) error {
		all = batch{first: im.nextLine}
		for rows := im.spool.read(); all.good < im.pending; {
			b, err := im.fill(rows)
			if err == nil {
				err = im.send(ctx, tx, b)
			}
			if err != nil {
				return err
			}
			all.last, all.good, all.refused = b.last, all.good+b.good, append(all.refused, b.refused...)
			im.reportWriting(all.good, b.last)
		}
		if all.refused != nil {
			return errRefusedRows
		}
		return nil
	})
	switch {
	case err == nil:
		result.decide(decision{upTo: all.last, outcome: imported})
	case errors.Is(err, errRefusedRows):
		result.decide(decision{upTo: all.last, outcome: unsent, refused: all.refused})
		im.task.Rows.Rejected += int64(len(all.refused))
		im.noteBad(all.refused...)
		im.task.Committed = im.describe(im.task.TaskPlace, im.firstBad)
		return nil
	}
	return err
}

// fill moves the next batch from the spool into the destination.
func (im *importer) fill(rows *spoolReader) (*batch, error) {
	im.dest.reset()
	b := &batch{}
	for size := 0; b.good < im.kind.pace.BatchSize && size < maxBatchBytes; {
		row, err := rows.next()
		if errors.Is(err, io.EOF) && b.last > 0 {
			break
		}
		if err != nil {
			return nil, err
		}
		if row.line <= im.task.LastLine {
			continue
		}
		switch b.last = row.line; row.outcome {
		case pending:
			im.dest.add(row.line, row.values)
			b.first, b.good, size = cmp.Or(b.first, row.line), b.good+1, size+row.size
		case rejected:
			b.bad, size = append(b.bad, badRowOf(row)), size+row.size
		default:
		}
	}
	return b, nil
}

func (im *importer) send(ctx context.Context, tx *sql.Tx, b *batch) error {
	if b.refused = nil; b.good == 0 {
		return nil
	}
	refused, err := im.dest.write(ctx, tx)
	for _, row := range refused {
		b.refused = append(b.refused, im.layout.refusal(row, im.lang))
	}
	return err
}

// reportWriting counts in the rows that are written and not yet committed.
func (im *importer) reportWriting(uncommitted, line int) {
	im.run.Progress(im.task.Rows.Read-int64(im.pending-uncommitted), im.task.Rows.Read, sayWriting.in(im.lang, line))
}
