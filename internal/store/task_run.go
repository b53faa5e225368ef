package store

import (
	"context"
	"database/sql"
	"errors"

	"example.com/schedulerd/internal/sqldb"
)

// ErrTaskTaken tells a run that its task has ended, gone to a later run or been deleted.
var ErrTaskTaken = errors.New("the task is no longer this run's")

// StartTask hands a task to a run, which shuts out every earlier run. A task that has
// ended is returned as it is: its last run died between ending it and saying so.
func (s *Store) StartTask(ctx context.Context, taskID string, runID int64, phase string) (task Task, err error) {
	err = sqldb.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if task, err = s.lockTask(ctx, tx, taskID); err != nil || task.Status != TaskProcessing {
			return err
		}
		if task.InstanceID == 0 || task.InstanceID > runID {
			return ErrTaskTaken
		}
		task.InstanceID, task.Phase = runID, phase
		_, err = tx.ExecContext(ctx, "UPDATE file_task SET instance_id = ?, phase = ?, modified_time = ? WHERE id = ?",
			runID, phase, sqldb.At(s.Now()), task.ID)
		return err
	})
	return task, err
}

// SaveTaskPlace records how far a task's run has come. badRows, unless empty, is kept
// for the batch that ends at the place's LastLine.
func (s *Store) SaveTaskPlace(ctx context.Context, tx *sql.Tx, t Task, badRows string) error {
	result, err := tx.ExecContext(ctx, `UPDATE file_task SET phase = ?, rows_read = ?, rows_written = ?, rows_rejected = ?,
		rows_skipped = ?, last_line = ?, sent_line = ?, committed = ?, modified_time = ?
		WHERE id = ? AND instance_id = ? AND task_status = ?`,
		t.Phase, t.Rows.Read, t.Rows.Written, t.Rows.Rejected, t.Rows.Skipped, t.LastLine, t.SentLine, t.Committed,
		sqldb.At(s.Now()), t.ID, t.InstanceID, TaskProcessing)
	if err != nil {
		return err
	}
	if found, err := result.RowsAffected(); err != nil {
		return err
	} else if found == 0 {
		return ErrTaskTaken
	}
	if badRows != "" {
		_, err = tx.ExecContext(ctx, "INSERT INTO file_task_batch (task, last_line, bad_rows) VALUES (?, ?, ?)", t.ID, t.LastLine, badRows)
	}
	return err
}

// TaskBadRows returns the bad rows of the first batch that has any and ends at or after
// line, and where it ends. It returns ErrNotFound if there is none.
func (s *Store) TaskBadRows(ctx context.Context, id int64, line int) (badRows []byte, lastLine int, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT bad_rows, last_line FROM file_task_batch WHERE task = ? AND last_line >= ? ORDER BY last_line LIMIT 1",
		id, line).Scan(&badRows, &lastLine)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	return badRows, lastLine, err
}

// SettledTaskPlace reads the place that is on record, waiting for a commit that is still under way.
func (s *Store) SettledTaskPlace(ctx context.Context, task Task) (place TaskPlace, err error) {
	err = s.whileOwned(ctx, task, func(_ *sql.Tx, now Task) error {
		place = now.TaskPlace
		return nil
	})
	return place, err
}

// FinishTask ends a task with the status, counts, message and result that it carries.
func (s *Store) FinishTask(ctx context.Context, task Task) error {
	return s.whileOwned(ctx, task, func(tx *sql.Tx, _ Task) error { return s.closeTask(ctx, tx, task) })
}

// RecordTask inserts a task that has already ended, in place of any with its task_id.
func (s *Store) RecordTask(ctx context.Context, tx *sql.Tx, task Task) error {
	if _, err := tx.ExecContext(ctx, "DELETE FROM file_task WHERE task_id = ?", task.TaskID); err != nil {
		return err
	}
	if err := s.InsertTask(ctx, tx, task, task.InstanceID); err != nil {
		return err
	}
	return s.closeTask(ctx, tx, task)
}

func (s *Store) whileOwned(ctx context.Context, task Task, fn func(tx *sql.Tx, now Task) error) error {
	return sqldb.Transact(ctx, s.db, func(tx *sql.Tx) error {
		now, err := s.lockTask(ctx, tx, task.TaskID)
		if errors.Is(err, ErrNotFound) || err == nil && (now.InstanceID != task.InstanceID || now.Status != TaskProcessing) {
			return ErrTaskTaken
		}
		if err != nil {
			return err
		}
		return fn(tx, now)
	})
}
