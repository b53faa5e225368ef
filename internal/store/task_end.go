package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/sqldb"
)

// endTasks fails each task whose last run ended without ending it, and puts one whose
// run will be repeated back among the waiting.
func (s *Store) endTasks(ctx context.Context, tx *sql.Tx, ended []Ended) error {
	for _, run := range ended {
		if run.TaskID == "" {
			continue
		}
		task, err := s.lockTask(ctx, tx, run.TaskID)
		switch {
		case errors.Is(err, ErrNotFound):
			continue
		case err != nil:
		case task.Status != TaskProcessing || task.InstanceID == 0 || task.InstanceID > run.ID:
		case run.Last:
			err = s.closeTask(ctx, tx, stoppedTask(task, run))
		default:
			_, err = tx.ExecContext(ctx, "UPDATE file_task SET phase = ? WHERE id = ?", TaskWaiting, task.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// stoppedTask words the ending of a task whose run could not. The run's own message is for operators.
func stoppedTask(task Task, run Ended) Task {
	cancelled, stopped, nothing, separator := "cancelled", "stopped; an operator can see why in run %d", "nothing was written", "; "
	if strings.HasPrefix(strings.ToLower(task.Lang), "zh") {
		cancelled, stopped, nothing, separator = "已取消", "已中止，管理员可在运行记录 %d 中查看原因", "未写入任何数据", "；"
	}
	why := fmt.Sprintf(stopped, run.ID)
	if run.Cancelled {
		why = cancelled
	}
	task.Status, task.ResultMessage = TaskFailed, why+separator+cmp.Or(task.Committed, nothing)
	return task
}

// closeTask is the one way in which a task ends.
func (s *Store) closeTask(ctx context.Context, tx *sql.Tx, t Task) error {
	_, err := tx.ExecContext(ctx, `UPDATE file_task SET task_status = ?, phase = ?, result_message = ?, result_url = NULLIF(?, ''),
		result_name = ?, rows_read = ?, rows_written = ?, rows_rejected = ?, rows_skipped = ?, modified_time = ?
		WHERE task_id = ?`,
		t.Status, TaskDone, t.ResultMessage, t.ResultURL, t.ResultName,
		t.Rows.Read, t.Rows.Written, t.Rows.Rejected, t.Rows.Skipped, sqldb.At(s.Now()), t.TaskID)
	if err == nil {
		_, err = tx.ExecContext(ctx, "DELETE FROM file_task_batch WHERE task = ?", t.ID)
	}
	if err != nil {
		return err
	}
	return s.announce(ctx, tx, []news{{Notice: notify.Notice{
		Event: notify.TaskFinished, At: s.Now(), Message: t.Rows.InWords(),
		Task: &notify.Task{ID: t.TaskID, UserID: t.UserID, Type: t.Type, BusinessType: t.BusinessType, Status: t.Status},
	}}})
}
