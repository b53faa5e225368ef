package ops

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"

	"example.com/schedulerd/internal/filetask"
)

type (
	// Task is an import or an export, with its progress.
	Task = filetask.Task
	// TaskType is a kind of import or export.
	TaskType = filetask.Type
	// Download is a file to send, which its receiver closes.
	Download = filetask.Download
)

// TaskFilter picks file tasks. Zero fields do not filter.
type TaskFilter struct {
	UserID       string
	TaskType     string
	BusinessType string
	Status       string
	Before       int64
	Limit        int
}

// TaskPage is a page of file tasks, newest first.
type TaskPage struct {
	Items []Task `json:"items" nullable:"false"`
	Next  int64  `json:"next,omitempty" doc:"Pass it as before; absent when there is no more"`
}

// Tasks lists the file tasks that the actor may see.
func (s *Service) Tasks(ctx context.Context, a Actor, f TaskFilter) (page TaskPage, err error) {
	if err := cmp.Or(
		a.Need(UseTasks), a.needOwner(f.UserID), a.needType(f.BusinessType),
		oneOf("task_type", f.TaskType, filetask.KindImport, filetask.KindExport),
		oneOf("task_status", f.Status, filetask.StatusProcessing, filetask.StatusCompleted, filetask.StatusFail),
	); err != nil {
		return page, err
	}
	size := pageSize(f.Limit)
	filter := filetask.Filter{
		UserID: f.UserID, Kind: filetask.Kind(f.TaskType), BusinessTypes: a.Types, Status: f.Status, Before: f.Before, Limit: size + 1,
	}
	if !a.Can(AnyOwner) {
		filter.UserID = a.Name
	}
	if f.BusinessType != "" {
		filter.BusinessTypes = []string{f.BusinessType}
	}
	tasks, err := s.deps().Tasks.List(ctx, filter)
	page.Items, page.Next = cutPage(tasks, size, func(last Task) int64 { return last.ID })
	return page, err
}

// needOwner refuses a user who names another.
func (a Actor) needOwner(userID string) error {
	if userID == "" || userID == a.Name || a.Can(AnyOwner) {
		return nil
	}
	return refuse(ErrForbidden, "user_id: this token acts only for %q", a.Name)
}

// needType refuses a type that the token is not for.
func (a Actor) needType(businessType string) error {
	if businessType == "" || a.mayUseType(businessType) {
		return nil
	}
	return refuse(ErrForbidden, "business_type: this token may use only %q", a.Types)
}

func (a Actor) maySee(task Task) bool {
	return (task.UserID == a.Name || a.Can(AnyOwner)) && a.mayUseType(task.BusinessType)
}

// Task returns one file task. One that is not the actor's is reported as if it did not exist.
func (s *Service) Task(ctx context.Context, a Actor, taskID string) (Task, error) {
	if err := a.Need(UseTasks); err != nil {
		return Task{}, err
	}
	task, err := s.deps().Tasks.Get(ctx, taskID)
	if errors.Is(err, filetask.ErrNotFound) || err == nil && !a.maySee(task) {
		return Task{}, refuse(ErrNotFound, "there is no file task %q", taskID)
	}
	return task, err
}

// CancelTask stops a file task.
func (s *Service) CancelTask(ctx context.Context, a Actor, taskID string) error {
	if _, err := s.Task(ctx, a, taskID); err != nil {
		return err
	}
	task, err := s.deps().Tasks.Cancel(ctx, taskID)
	if err != nil {
		return err
	}
	// The task is already cancelled, so the record is written even if the caller has left.
	return s.record(context.WithoutCancel(ctx), a, "task.cancel", taskID, func(*sql.Tx) (string, error) {
		return describeTask(task.Kind, task.BusinessType, task.UserID), nil
	})
}

func describeTask(kind filetask.Kind, businessType, owner string) string {
	return string(kind) + " " + businessType + " for " + owner
}

// TaskResult opens an export's file, or an import's result workbook.
func (s *Service) TaskResult(ctx context.Context, a Actor, taskID string) (*Download, error) {
	if _, err := s.Task(ctx, a, taskID); err != nil {
		return nil, err
	}
	return s.deps().Tasks.Result(ctx, taskID)
}

// TaskTypes lists the imports and exports that the actor may use.
func (s *Service) TaskTypes(_ context.Context, a Actor) ([]TaskType, error) {
	if err := a.Need(UseTasks); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(s.deps().Tasks.Types()), func(t TaskType) bool { return !a.mayUseType(t.Name) }), nil
}

// Template makes an import's empty workbook.
func (s *Service) Template(ctx context.Context, a Actor, businessType, lang string) (*Download, error) {
	if err := cmp.Or(a.Need(UseTasks), a.needType(businessType)); err != nil {
		return nil, err
	}
	file, err := s.deps().Tasks.Template(ctx, businessType, lang)
	if errors.Is(err, filetask.ErrUnknownType) {
		return nil, refuse(ErrNotFound, "there is no import named %q", businessType)
	}
	return file, err
}

// MaxUpload is the size of the largest file that an import takes.
func (s *Service) MaxUpload() int64 { return s.deps().Tasks.MaxUpload() }
