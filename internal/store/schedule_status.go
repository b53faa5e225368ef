package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"example.com/schedulerd/internal/sqldb"
)

// owesLaterFire reports whether the schedule has a fire after the run's time that has
// failed, or that nothing has completed since. Last week's backfill does not make up for it.
func (s *Store) owesLaterFire(ctx context.Context, tx *sql.Tx, run Run) (owes bool, err error) {
	at := sqldb.At(run.ScheduledAt)
	var succeeded sqldb.Time
	err = tx.QueryRowContext(ctx, `SELECT MAX(t.last_success_at), COUNT(failed.id) > 0 FROM schedule_status t
		LEFT JOIN job_instance failed ON failed.id = t.failed_run_id AND failed.planned IS NOT NULL AND failed.scheduled_at > ?
		WHERE t.schedule_name = ?`, at, run.Schedule).Scan(&succeeded, &owes)
	if err != nil || owes {
		return owes, err
	}
	if succeeded.After(at.Time) {
		at = succeeded
	}
	// From the newest, so as not to walk the rest of a backfill.
	err = tx.QueryRowContext(ctx, "SELECT (SELECT planned FROM job_instance"+s.using("job_instance_fire")+
		" WHERE schedule_name = ? AND scheduled_at > ? AND planned IS NOT NULL ORDER BY scheduled_at DESC LIMIT 1) IS NOT NULL", run.Schedule, at).Scan(&owes)
	return owes, err
}

// noteLastResults keeps schedule_status, so that no reader has to search the history.
func (s *Store) noteLastResults(ctx context.Context, tx *sql.Tx, ended []Ended) error {
	// One order of locking for every node.
	ended = slices.SortedFunc(slices.Values(ended), func(a, b Ended) int {
		return cmp.Or(cmp.Compare(a.Schedule, b.Schedule), a.FinishedAt.Compare(b.FinishedAt), cmp.Compare(a.ID, b.ID))
	})
	rows := make([][]any, 0, len(ended))
	for _, e := range ended {
		var success sqldb.Time
		var failed int64
		switch {
		case e.Schedule == "" || e.Behind:
			continue
		case e.Result == Completed:
			success = sqldb.At(e.FinishedAt)
		case e.Last && !e.Cancelled && e.Result != Skipped:
			failed = e.ID
		}
		rows = append(rows, []any{e.Schedule, e.ID, string(e.Result), sqldb.At(e.FinishedAt), success, orNull(failed)})
	}
	given := func(column string) string { return s.dialect.Pick("VALUES("+column+")", "excluded."+column) }
	return s.insertRows(ctx, tx,
		"INSERT INTO schedule_status (schedule_name, last_run_id, last_result, last_finished_at, last_success_at, failed_run_id)",
		s.dialect.Pick(" ON DUPLICATE KEY UPDATE", " ON CONFLICT (schedule_name) DO UPDATE SET")+
			" last_run_id = "+given("last_run_id")+", last_result = "+given("last_result")+", last_finished_at = "+given("last_finished_at")+
			", last_success_at = COALESCE("+given("last_success_at")+", last_success_at)"+
			", failed_run_id = CASE WHEN "+given("last_success_at")+" IS NULL THEN COALESCE("+given("failed_run_id")+", failed_run_id) END", rows)
}
