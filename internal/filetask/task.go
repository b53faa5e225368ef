package filetask

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"example.com/schedulerd/internal/store"
)

// The values of task_status.
const (
	StatusProcessing = store.TaskProcessing
	StatusCompleted  = store.TaskCompleted
	StatusFail       = store.TaskFailed
)

// The phases of a running task.
const (
	phaseChecking  = "checking"
	phaseWriting   = "writing"
	phaseExporting = "exporting"
	phaseSaving    = "saving"
)

// Rows counts a task's rows: read from the file or query, written, rejected as bad,
// and skipped as imported earlier.
type Rows = store.TaskRows

// A Task is a row of file_task, with the progress of its run.
type Task struct {
	ID              int64           `json:"id"`
	TaskID          string          `json:"task_id"`
	UserID          string          `json:"user_id"`
	Kind            Kind            `json:"task_type"`
	BusinessType    string          `json:"business_type"`
	BusinessData    json.RawMessage `json:"business_data,omitempty"`
	Ext             json.RawMessage `json:"ext,omitempty"`
	Status          string          `json:"task_status"`
	State           string          `json:"state"` // queued, running or over
	Phase           string          `json:"phase"` // waiting, checking, writing, exporting, saving or done
	Lang            string          `json:"lang"`
	DryRun          bool            `json:"dry_run"`
	FileName        string          `json:"file_name"`
	ResultName      string          `json:"result_name"`
	URL             string          `json:"url"`        // a key in the file store
	ResultURL       string          `json:"result_url"` // likewise; empty if there is nothing to download
	ResultMessage   string          `json:"result_message"`
	Expired         bool            `json:"expired"`
	CancelRequested bool            `json:"cancel_requested"`
	ProgressDone    int64           `json:"progress_done"`
	ProgressTotal   int64           `json:"progress_total"` // 0 if unknown
	ProgressMessage string          `json:"progress_message"`
	Rows            Rows            `json:"rows"`
	InstanceID      int64           `json:"instance_id"` // its latest run; 0 before it is queued
	CreatedTime     time.Time       `json:"created_time"`
	ModifiedTime    time.Time       `json:"modified_time"`
}

func view(t store.Task) Task {
	task := Task{
		ID: t.ID, TaskID: t.TaskID, UserID: t.UserID, Kind: Kind(t.Type), BusinessType: t.BusinessType,
		BusinessData: store.ShownJSON(t.BusinessData), Ext: store.ShownJSON(t.Ext),
		Status: t.Status, State: string(store.Running), Phase: t.Phase, Lang: string(languageOf(t.Lang, english)), DryRun: t.DryRun,
		FileName: t.FileName, ResultName: t.ResultName, URL: t.URL, ResultURL: t.ResultURL, ResultMessage: t.ResultMessage,
		Expired: t.Expired, CancelRequested: t.CancelRequested,
		ProgressDone: t.ProgressDone, ProgressTotal: t.ProgressTotal, ProgressMessage: t.ProgressMessage,
		Rows: t.Rows, InstanceID: t.InstanceID, CreatedTime: t.CreatedTime, ModifiedTime: t.ModifiedTime,
	}
	switch {
	case t.Status == StatusCompleted: // the run's own progress may lag by a second, or be purged
		task.ProgressDone, task.ProgressTotal = t.Rows.Read, t.Rows.Read
		fallthrough
	case t.Status != StatusProcessing:
		task.State, task.Phase, task.ProgressMessage = string(store.Over), store.TaskDone, ""
	case t.Phase == store.TaskWaiting:
		task.State = string(store.Queued)
	}
	return task
}

func asJSONString(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

// Get finds a task.
func (s *Service) Get(ctx context.Context, taskID string) (Task, error) {
	task, err := s.store.Task(ctx, taskID)
	if errors.Is(err, store.ErrNotFound) {
		err = ErrNotFound
	}
	if err != nil {
		return Task{}, err
	}
	return view(task), nil
}

// A Filter picks tasks. Zero fields pick any.
type Filter struct {
	UserID        string
	Kind          Kind
	BusinessTypes []string
	Status        string
	Before        int64 // only ids below this, for paging
	Limit         int   // 50 by default
}

// List returns tasks, newest first.
func (s *Service) List(ctx context.Context, f Filter) ([]Task, error) {
	rows, err := s.store.Tasks(ctx, store.TaskFilter{
		UserID: f.UserID, Type: string(f.Kind), Status: f.Status, BusinessTypes: f.BusinessTypes,
		Before: f.Before, Limit: cmp.Or(max(f.Limit, 0), 50),
	})
	tasks := make([]Task, len(rows))
	for i, row := range rows {
		tasks[i] = view(row)
	}
	return tasks, err
}

// Cancel ends a waiting task at once, and asks a running one to stop.
func (s *Service) Cancel(ctx context.Context, taskID string) (Task, error) {
	switch err := s.store.CancelTask(ctx, taskID); {
	case errors.Is(err, store.ErrNotFound):
		return Task{}, ErrNotFound
	case errors.Is(err, store.ErrOver):
		return Task{}, ErrFinished
	case err != nil:
		return Task{}, err
	}
	s.wake()
	return s.Get(ctx, taskID)
}
