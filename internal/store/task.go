package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// The values of file_task.task_status.
const (
	TaskProcessing = "processing"
	TaskCompleted  = "completed"
	TaskFailed     = "fail"
)

// The first and last values of file_task.phase. A run names those between.
const (
	TaskWaiting = "waiting"
	TaskDone    = "done"
)

// A Task is a row of file_task. Empty text stands for NULL.
type Task struct {
	ID                        int64
	TaskID, UserID            string
	Type, BusinessType        string
	BusinessData, Ext         string
	Lang, Format              string
	DryRun                    bool
	URL, FileName             string
	Status, ResultMessage     string
	ResultURL, ResultName     string
	Expired                   bool
	InstanceID                int64 // the one run that may write the row; 0 until it is queued
	CreatedTime, ModifiedTime time.Time
	TaskPlace

	// Of that run.
	CancelRequested             bool
	ProgressDone, ProgressTotal int64
	ProgressMessage             string
}

// A TaskPlace is how far a task has come.
type TaskPlace struct {
	Phase     string
	Rows      TaskRows
	LastLine  int    // rows up to this one are settled
	SentLine  int    // if past LastLine, the rows between may or may not have arrived
	Committed string // the same in words, in the task's language
}

// TaskRows counts a task's rows.
type TaskRows struct {
	Read     int64 `json:"read"`
	Written  int64 `json:"written"`
	Rejected int64 `json:"rejected"`
	Skipped  int64 `json:"skipped"`
}

// InWords is all that logs and notices say of a task's rows: its message may quote them.
func (r TaskRows) InWords() string {
	return fmt.Sprintf("%d read, %d written, %d rejected, %d skipped", r.Read, r.Written, r.Rejected, r.Skipped)
}

// givenTime reads a time that an application may have written in a form of its own, which
// SQLite allows. That reads as no time: an error would hold up every task after it.
type givenTime struct{ into *time.Time }

func (g givenTime) Scan(src any) error {
	if sqldb.Into(g.into).Scan(src) != nil {
		*g.into = time.Time{}
	}
	return nil
}

const selectTasks = `SELECT t.id, t.task_id, t.user_id, t.task_type, t.business_type,
	COALESCE(t.business_data, ''), COALESCE(t.ext, ''), t.lang, t.format, t.dry_run <> 0, COALESCE(t.url, ''), t.file_name,
	t.task_status, COALESCE(t.result_message, ''), COALESCE(t.result_url, ''), t.result_name, t.expired,
	COALESCE(t.instance_id, 0), t.created_time, t.modified_time,
	t.phase, t.rows_read, t.rows_written, t.rows_rejected, t.rows_skipped, t.last_line, t.sent_line, COALESCE(t.committed, ''),
	COALESCE(r.cancel_requested, 0) <> 0, COALESCE(r.progress_done, 0), COALESCE(r.progress_total, 0), COALESCE(r.progress_message, '')
	FROM file_task t LEFT JOIN job_instance r ON r.id = t.instance_id `

func scanTask(row sqldb.Row) (t Task, err error) {
	err = row.Scan(&t.ID, &t.TaskID, &t.UserID, &t.Type, &t.BusinessType,
		&t.BusinessData, &t.Ext, &t.Lang, &t.Format, &t.DryRun, &t.URL, &t.FileName,
		&t.Status, &t.ResultMessage, &t.ResultURL, &t.ResultName, &t.Expired,
		&t.InstanceID, givenTime{&t.CreatedTime}, givenTime{&t.ModifiedTime},
		&t.Phase, &t.Rows.Read, &t.Rows.Written, &t.Rows.Rejected, &t.Rows.Skipped, &t.LastLine, &t.SentLine, &t.Committed,
		&t.CancelRequested, &t.ProgressDone, &t.ProgressTotal, &t.ProgressMessage)
	return t, err
}

// Task finds a task by its task_id, or returns ErrNotFound.
func (s *Store) Task(ctx context.Context, taskID string) (Task, error) {
	return readTask(ctx, s.db, taskID)
}

func readTask(ctx context.Context, q sqldb.Querier, taskID string) (Task, error) {
	task, err := scanTask(q.QueryRowContext(ctx, selectTasks+"WHERE t.task_id = ?", taskID))
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	return task, err
}

// A TaskFilter picks tasks. Zero fields pick any.
type TaskFilter struct {
	UserID, Type, Status string
	BusinessTypes        []string // empty but not nil picks none
	Before               int64
	Limit                int
}

// Tasks lists tasks, newest first.
func (s *Store) Tasks(ctx context.Context, f TaskFilter) ([]Task, error) {
	if f.BusinessTypes != nil && len(f.BusinessTypes) == 0 {
		return nil, nil
	}
	conditions, args := []string{"1 = 1"}, []any{}
	where := func(set bool, condition string, values ...any) {
		if set {
			conditions, args = append(conditions, condition), append(args, values...)
		}
	}
	where(f.UserID != "", "t.user_id = ?", f.UserID)
	where(f.Type != "", "t.task_type = ?", f.Type)
	where(f.Status != "", "t.task_status = ?", f.Status)
	where(f.Before > 0, "t.id < ?", f.Before)
	if f.BusinessTypes != nil {
		where(true, "t.business_type IN ("+sqldb.Marks(len(f.BusinessTypes))+")", sqldb.Args(f.BusinessTypes)...)
	}
	query := selectTasks + "WHERE " + strings.Join(conditions, " AND ") + " ORDER BY t.id DESC LIMIT ?"
	return sqldb.Collect(ctx, s.db, scanTask, query, append(args, f.Limit)...)
}

// TasksEndedBefore lists, oldest first, ended tasks that still have their files, but for the first skip.
func (s *Store) TasksEndedBefore(ctx context.Context, before time.Time, skip, limit int) ([]Task, error) {
	return sqldb.Collect(ctx, s.db, scanTask, selectTasks+
		"WHERE t.expired = 0 AND t.modified_time < ? AND t.task_status <> ? ORDER BY t.modified_time, t.id LIMIT ? OFFSET ?",
		sqldb.At(before), TaskProcessing, limit, skip)
}

// ExpireTask records that a task's files are gone.
func (s *Store) ExpireTask(ctx context.Context, id int64) error {
	_, err := sqldb.Exec(ctx, s.db, "UPDATE file_task SET expired = 1, url = NULL, result_url = NULL WHERE id = ?", id)
	return err
}

// TaskFilesInUse lists the keys that tasks point at, if they are live or ended at or after since.
func (s *Store) TaskFilesInUse(ctx context.Context, since time.Time) ([]string, error) {
	const inUse = " FROM file_task WHERE expired = 0 AND (modified_time >= ? OR task_status = ?)"
	return sqldb.Collect(ctx, s.db, sqldb.Column[string],
		"SELECT COALESCE(url, '')"+inUse+" UNION ALL SELECT COALESCE(result_url, '')"+inUse,
		sqldb.At(since), TaskProcessing, sqldb.At(since), TaskProcessing)
}
