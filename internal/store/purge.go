package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// A batch holds this many runs, or fewer if their logs pass this many lines.
const (
	purgeBatch = 250
	purgeLines = 5000
)

// PurgeRuns deletes one small batch of the runs after an id that ended before a time,
// with their logs. It returns the id to go on from, or 0 once it reaches recent runs.
func (s *Store) PurgeRuns(ctx context.Context, afterID int64, before time.Time) (next int64, err error) {
	var old []int64
	var recent bool
	ids, err := sqldb.Collect(ctx, s.db, func(row sqldb.Row) (id int64, err error) {
		var finished time.Time
		var free bool
		err = row.Scan(&id, sqldb.Into(&finished), &free)
		if !finished.Before(before) {
			recent = true
		} else if free {
			old = append(old, id)
		}
		return id, err
	}, "SELECT id, finished_at, state = 'over' AND lane IS NULL FROM job_instance WHERE id > ? ORDER BY id LIMIT ?", afterID, purgeBatch)
	if err != nil {
		return 0, err
	}
	if len(ids) == purgeBatch && (len(old) > 0 || !recent) {
		next = ids[len(ids)-1]
	}
	if len(old) == 0 {
		return next, nil
	}
	marks, args := in(old)
	last, err := sqldb.Collect(ctx, s.db, sqldb.Column[int64],
		"SELECT instance_id FROM job_log WHERE instance_id IN "+marks+" ORDER BY instance_id LIMIT 1 OFFSET ?", append(args, purgeLines)...)
	if err != nil {
		return 0, err
	}
	if len(last) > 0 {
		old, next = old[:slices.Index(old, last[0])+1], last[0]
	}
	return next, s.transact(ctx, func(tx *sql.Tx) error {
		if err := execIn(ctx, tx, "DELETE FROM job_log WHERE instance_id IN", old); err != nil {
			return err
		}
		return execIn(ctx, tx, "DELETE FROM job_instance WHERE id IN", old)
	})
}

// PurgeRemoved deletes a batch of what is kept about schedules that no longer exist,
// and reports whether there may be more.
func (s *Store) PurgeRemoved(ctx context.Context) (more bool, err error) {
	names, err := sqldb.Collect(ctx, s.db, sqldb.Column[string], `SELECT schedule_name FROM schedule_status
		WHERE NOT EXISTS (SELECT 1 FROM schedule WHERE name = schedule_name) LIMIT ?`, purgeBatch)
	if err != nil {
		return false, err
	}
	children, err := sqldb.Collect(ctx, s.db, sqldb.Column[int64], `SELECT schedule_id FROM schedule_parent
		WHERE NOT EXISTS (SELECT 1 FROM schedule WHERE id = schedule_id) LIMIT ?`, purgeBatch)
	if err != nil || len(names)+len(children) == 0 {
		return false, err
	}
	return true, s.transact(ctx, func(tx *sql.Tx) error {
		marks, args := in(names)
		if _, err := tx.ExecContext(ctx, "DELETE FROM schedule_status WHERE schedule_name IN "+marks, args...); err != nil { //nolint:gosec // only placeholders are joined
			return err
		}
		return execIn(ctx, tx, "DELETE FROM schedule_parent WHERE schedule_id IN", children)
	})
}
