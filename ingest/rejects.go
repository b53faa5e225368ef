package ingest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/internal/sheet"
	"example.com/schedulerd/internal/sqldb"
)

const (
	rejectBatchRows  = 2000
	rejectBatchBytes = 4 << 20
	// longestRejectText keeps a row, which may be a whole file with no line ends, within any server's packet.
	longestRejectText = 512 << 10
)

// A rejectKeeper stores bad rows in ingest_reject, outside the load's transaction.
type rejectKeeper struct {
	*feedRun
	batch table.Batch
	bytes int
}

func (k *rejectKeeper) add(ctx context.Context, p *part, row badRow) error {
	if row.line <= p.source.rejectsKept[p.hash+p.path()] {
		return nil
	}
	p.source.rejectsKept[p.hash+p.path()] = row.line
	text := clip(row.text)
	var values [][]byte
	for _, value := range []string{
		strconv.FormatInt(k.run.ID, 10), k.req.Feed, p.source.Name, p.path(), strconv.Itoa(row.line), text, clip(row.reason),
		time.Now().UTC().Format("2006-01-02 15:04:05.000"),
	} {
		values = append(values, []byte(value))
	}
	k.batch.Add(row.line, values)
	if k.bytes += len(text); k.batch.Len() < rejectBatchRows && k.bytes < rejectBatchBytes {
		return nil
	}
	return k.flush(ctx)
}

func clip(text string) string {
	if len(text) > longestRejectText {
		text = fmt.Sprintf("%s... (%d bytes in all)", text[:longestRejectText], len(text))
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

func (k *rejectKeeper) flush(ctx context.Context) error {
	if k.batch.Len() == 0 {
		return nil
	}
	t, err := k.rejectTable()
	if err != nil {
		return err
	}
	writer, err := table.NewWriter(t, []string{"run_id", "feed", "source", "path", "line", "text", "reason", "created_at"}, nil)
	if err != nil {
		return err
	}
	err = sqldb.Transact(ctx, k.main, func(tx *sql.Tx) error {
		written, err := writer.Write(ctx, tx, &k.batch)
		if err == nil && len(written.Refused) > 0 {
			return errors.New(written.Refused[0].Message)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("keep the bad rows in ingest_reject: %w", err)
	}
	k.batch.Reset()
	k.bytes = 0
	return nil
}

// A Reject is a bad row of a file.
type Reject struct {
	ID     int64  `json:"id"`
	Feed   string `json:"feed"`
	Source string `json:"source"`
	File   string `json:"file"`
	Line   int64  `json:"line"`
	Text   string `json:"text"`
	Reason string `json:"reason"`
}

// Rejects lists up to limit of a run's bad rows in the order found, after the one whose ID is after.
func Rejects(ctx context.Context, db *sql.DB, runID, after int64, limit int) ([]Reject, error) {
	return sqldb.Collect(ctx, db, func(row sqldb.Row) (r Reject, err error) {
		err = row.Scan(&r.ID, &r.Feed, &r.Source, &r.File, &r.Line, &r.Text, &r.Reason)
		return r, err
	}, "SELECT id, feed, source, path, line, text, reason FROM ingest_reject WHERE run_id = ? AND id > ? ORDER BY id LIMIT ?", runID, after, limit)
}

// eachReject visits all of a run's bad rows, reading them a page at a time.
func eachReject(ctx context.Context, db *sql.DB, runID int64, visit func(Reject) error) error {
	for after := int64(0); ; {
		page, err := Rejects(ctx, db, runID, after, 500)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, reject := range page {
			if err := visit(reject); err != nil {
				return err
			}
			after = reject.ID
		}
	}
}

// WriteRejects writes all of a run's bad rows as a CSV file that Excel opens safely.
func WriteRejects(ctx context.Context, db *sql.DB, runID int64, w io.Writer) error {
	file, err := sheet.NewWriter(w, sheet.CSV, sheet.Layout{Columns: []sheet.Column{{Name: "source"}, {Name: "file"}, {Name: "line"}, {Name: "reason"}, {Name: "text"}}})
	if err != nil {
		return err
	}
	defer file.Discard()
	err = eachReject(ctx, db, runID, func(r Reject) error {
		var cells []sheet.Cell
		for _, text := range []string{r.Source, r.File, strconv.FormatInt(r.Line, 10), r.Reason, r.Text} {
			cells = append(cells, sheet.Cell{Value: []byte(text)})
		}
		return file.Write(cells)
	})
	if err != nil {
		return err
	}
	return file.Close()
}

// PurgeRejects deletes the bad rows that were kept before a time, in small batches, and returns how many.
func PurgeRejects(ctx context.Context, db *sql.DB, before time.Time) (purged int64, err error) {
	statement := sqldb.DialectOf(db).Pick(
		"DELETE FROM ingest_reject WHERE created_at < ? ORDER BY created_at, id LIMIT 1000",
		"DELETE FROM ingest_reject WHERE id IN (SELECT id FROM ingest_reject WHERE created_at < ? LIMIT 1000)")
	for {
		result, err := sqldb.Exec(ctx, db, statement, sqldb.At(before))
		if err != nil {
			return purged, fmt.Errorf("purge ingest_reject: %w", err)
		}
		deleted, err := result.RowsAffected()
		if purged += deleted; deleted == 0 || err != nil {
			return purged, err
		}
	}
}
