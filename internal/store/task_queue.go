package store

import (
	"context"
	"database/sql"
	"errors"

	"example.com/schedulerd/internal/sqldb"
)

// Why AddTask refuses.
var (
	ErrTaskExists    = errors.New("the task_id is taken")
	ErrTaskQueueFull = errors.New("too many tasks are waiting")
)

// WaitingTasks counts the tasks that no node has started.
func (s *Store) WaitingTasks(ctx context.Context) (int, error) { return countWaitingTasks(ctx, s.db) }

func countWaitingTasks(ctx context.Context, q sqldb.Querier) (n int, err error) {
	err = q.QueryRowContext(ctx, "SELECT COUNT(*) FROM file_task WHERE task_status = ? AND phase = ?", TaskProcessing, TaskWaiting).Scan(&n)
	return n, err
}

// AddTask inserts a task and queues its run, unless maxWaiting tasks are waiting already.
// It calls with last, in the same transaction.
func (s *Store) AddTask(ctx context.Context, task Task, run NewRun, maxWaiting int, with func(tx *sql.Tx) error) error {
	return sqldb.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if _, err := sqldb.Collect(ctx, tx, sqldb.Column[int], "SELECT id FROM file_task_gate "+s.dialect.ForUpdate()); err != nil {
			return err
		}
		waiting, err := countWaitingTasks(ctx, tx)
		if err != nil {
			return err
		}
		if waiting >= maxWaiting {
			return ErrTaskQueueFull
		}
		runID, err := s.Enqueue(ctx, tx, run)
		if err != nil {
			return err
		}
		if err := s.InsertTask(ctx, tx, task, runID); err != nil {
			return err
		}
		return with(tx)
	})
}

// InsertTask inserts a task whose run the same transaction has queued.
func (s *Store) InsertTask(ctx context.Context, tx *sql.Tx, t Task, runID int64) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO file_task
		(task_id, user_id, task_type, business_type, business_data, ext, url, lang, format, dry_run, file_name, instance_id)
		VALUES (?, ?, ?, ?, NULLIF(?, ''), NULLIF(?, ''), NULLIF(?, ''), ?, ?, ?, ?, ?)`,
		t.TaskID, t.UserID, t.Type, t.BusinessType, t.BusinessData, t.Ext, t.URL, t.Lang, t.Format, t.DryRun, t.FileName, runID)
	if sqldb.IsDuplicate(err) {
		return ErrTaskExists
	}
	return err
}

// UnqueuedTasks lists, in arrival order, the tasks that applications inserted and that have no run yet.
func (s *Store) UnqueuedTasks(ctx context.Context, afterID int64, limit int) ([]Task, error) {
	return sqldb.Collect(ctx, s.db, scanTask, selectTasks+
		"WHERE t.task_status = ? AND t.instance_id IS NULL AND t.id > ? ORDER BY t.id LIMIT ?", TaskProcessing, afterID, limit)
}

// QueueTask gives an unqueued task its run and its language, unless another node has seen to it.
func (s *Store) QueueTask(ctx context.Context, task Task, run NewRun) error {
	return s.whileUnqueued(ctx, task, func(tx *sql.Tx) error {
		runID, err := s.Enqueue(ctx, tx, run)
		if err == nil {
			_, err = tx.ExecContext(ctx, "UPDATE file_task SET instance_id = ?, lang = ? WHERE id = ?", runID, task.Lang, task.ID)
		}
		return err
	})
}

// RefuseTask fails an unqueued task, unless another node has seen to it.
func (s *Store) RefuseTask(ctx context.Context, task Task, message string) error {
	task.Status, task.ResultMessage = TaskFailed, message
	return s.whileUnqueued(ctx, task, func(tx *sql.Tx) error { return s.closeTask(ctx, tx, task) })
}

func (s *Store) whileUnqueued(ctx context.Context, task Task, fn func(tx *sql.Tx) error) error {
	return sqldb.Transact(ctx, s.db, func(tx *sql.Tx) error {
		now, err := s.lockTask(ctx, tx, task.TaskID)
		if errors.Is(err, ErrNotFound) {
			return nil
		}
		if err != nil || now.ID != task.ID || now.InstanceID != 0 || now.Status != TaskProcessing {
			return err
		}
		return fn(tx)
	})
}

// lockTask reads a task for update. The lock is taken apart, since a locking join would hold the run's row too.
func (s *Store) lockTask(ctx context.Context, tx *sql.Tx, taskID string) (Task, error) {
	if _, err := sqldb.Collect(ctx, tx, sqldb.Column[int64], "SELECT id FROM file_task WHERE task_id = ? "+s.dialect.ForUpdate(), taskID); err != nil {
		return Task{}, err
	}
	return readTask(ctx, tx, taskID)
}

// CancelTask ends a waiting task, or asks a running one to stop. It returns ErrNotFound or ErrOver.
func (s *Store) CancelTask(ctx context.Context, taskID string) error {
	for {
		task, err := s.Task(ctx, taskID)
		if err != nil {
			return err
		}
		if task.Status != TaskProcessing {
			return ErrOver
		}
		if done, err := s.cancelTaskRun(ctx, task); done || err != nil {
			return err
		}
	}
}

// cancelTaskRun reports false if the task got another run meanwhile.
func (s *Store) cancelTaskRun(ctx context.Context, task Task) (done bool, err error) {
	liveRuns := func(tx *sql.Tx) ([]int64, error) {
		return sqldb.Collect(ctx, tx, sqldb.Column[int64],
			"SELECT id FROM job_instance WHERE task_id = ? AND state <> ? ORDER BY id DESC", task.TaskID, Over)
	}
	err = sqldb.Transact(ctx, s.db, func(tx *sql.Tx) error {
		runs, err := liveRuns(tx)
		if err != nil {
			return err
		}
		if done = len(runs) > 0; done {
			return s.Cancel(ctx, tx, runs[0])
		}
		// It is not queued yet, or its run was deleted by hand.
		now, err := s.lockTask(ctx, tx, task.TaskID)
		if err == nil {
			runs, err = liveRuns(tx)
		}
		if done = len(runs) == 0 && now.Status == TaskProcessing; err != nil || !done {
			return err
		}
		return s.closeTask(ctx, tx, stoppedTask(now, Ended{Cancelled: true}))
	})
	if errors.Is(err, ErrOver) {
		return false, nil
	}
	return done, err
}
