package filetask

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/schedulerd/internal/sheet"
	"example.com/schedulerd/internal/store"
)

// A Request asks for a task.
type Request struct {
	TaskID       string // made up if empty
	UserID       string
	Kind         Kind
	BusinessType string
	BusinessData json.RawMessage // a JSON object, or empty
	Ext          json.RawMessage // the application's own
	Lang         string          // the type's if empty
	DryRun       bool            // imports only
	Format       string          // exports only; the type's if empty

	// An import has a File, which is streamed to the store, or an Upload that is there already.
	FileName string
	File     io.Reader
	Upload   *Upload

	// With, if set, is called by Submit in the transaction that queues the task.
	With func(ctx context.Context, tx *sql.Tx, taskID string) error
}

// The sizes of file_task's columns.
const (
	maxIdentifier = 190
	maxJSON       = 65535
)

// Submit queues a task. If its owner has already submitted that task_id, it returns
// that task instead, and created is false. An Upload that no task took is discarded.
func (s *Service) Submit(ctx context.Context, r Request) (task Task, created bool, err error) {
	row, t, err := s.vet(r)
	if err == nil && r.Kind == KindImport && r.File == nil && r.Upload == nil {
		err = refuse(ErrInvalid, "an import needs a file")
	}
	if err == nil {
		task, err = s.existing(ctx, row)
	}
	if !errors.Is(err, ErrNotFound) {
		s.Discard(ctx, r.Upload)
		return task, false, err
	}
	upload, err := s.attach(ctx, r, &row)
	if err != nil {
		return Task{}, false, err
	}
	with := func(tx *sql.Tx) error {
		if r.With == nil {
			return nil
		}
		return r.With(ctx, tx, row.TaskID)
	}
	switch err = s.store.AddTask(ctx, row, t.newRun(row.TaskID), s.settings.maxQueued(), with); {
	case errors.Is(err, store.ErrTaskExists), errors.Is(err, store.ErrTaskQueueFull):
		s.Discard(ctx, upload)
		if task, err = s.existing(ctx, row); errors.Is(err, ErrNotFound) {
			err = ErrQueueFull
		}
		return task, false, err
	case err != nil: // the commit may have gone through, so the upload stays
		return Task{}, false, err
	}
	s.wake()
	task, err = s.Get(ctx, row.TaskID)
	return task, true, err
}

// existing returns the task that a request repeats, ErrTaken or ErrNotFound.
func (s *Service) existing(ctx context.Context, row store.Task) (Task, error) {
	task, err := s.Get(ctx, row.TaskID)
	same := task.UserID == row.UserID && string(task.Kind) == row.Type && task.BusinessType == row.BusinessType && task.DryRun == row.DryRun
	if err == nil && !same {
		return Task{}, ErrTaken
	}
	return task, err
}

// vet turns a request into a row, all but its file.
func (s *Service) vet(r Request) (store.Task, *taskType, error) {
	row := store.Task{
		TaskID: cmp.Or(r.TaskID, strings.ToLower(rand.Text())), UserID: r.UserID, Type: string(r.Kind), BusinessType: r.BusinessType,
		BusinessData: string(r.BusinessData), Ext: string(r.Ext), DryRun: r.DryRun, Format: strings.ToLower(r.Format),
	}
	t := s.lookUp(r.Kind, r.BusinessType)
	if t == nil {
		return row, nil, unknownType(r.Kind, r.BusinessType, languageOf(r.Lang, english))
	}
	lang := languageOf(r.Lang, t.lang)
	row.Lang = string(lang)
	if err := errors.Join(r.checkFields(row.TaskID), r.checkKind()); err != nil {
		return row, nil, refuse(ErrInvalid, "%s", firstLine(err.Error()))
	}
	data, err := parseBusinessData(row.BusinessData, lang)
	if err == nil {
		err = t.checkData(data, lang)
	}
	if err != nil {
		return row, nil, refuse(ErrInvalid, "%v", err)
	}
	return row, t, nil
}

func (r Request) checkFields(taskID string) error {
	switch {
	case !isIdentifier(taskID) || strings.Contains(taskID, "/") || strings.Trim(taskID, ".") == "":
		return errors.New("task_id must be 1 to 190 bytes of text with no slash")
	case !isIdentifier(r.UserID):
		return errors.New("user_id must be 1 to 190 bytes of text")
	case len(r.BusinessData) > maxJSON || len(r.Ext) > maxJSON:
		return errors.New("business_data and ext must each be under 64 KB")
	case !utf8.Valid(r.BusinessData) || !utf8.Valid(r.Ext):
		return errors.New("business_data and ext must be UTF-8")
	}
	return nil
}

func (r Request) checkKind() error {
	switch {
	case r.Kind == KindImport && r.Format != "":
		return errors.New("format is for exports; an import's file is known by its content")
	case r.Kind == KindExport && r.DryRun:
		return errors.New("dry_run is for imports")
	case r.Kind == KindExport && (r.File != nil || r.Upload != nil):
		return errors.New("an export takes no file")
	}
	_, err := sheet.ParseFormat(r.Format)
	return err
}

func isIdentifier(text string) bool {
	return text != "" && len(text) <= maxIdentifier && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// newRun describes the run of a task. Its lane holds the type's concurrency across nodes.
func (t *taskType) newRun(taskID string) store.NewRun {
	params, _ := json.Marshal(importParams{Name: t.Name, TaskID: taskID}) // strings always encode
	return store.NewRun{
		JobKey: string(t.Kind), Entry: t.Name, Params: string(params), Cause: store.CauseTask, TaskID: taskID,
		MaxAttempts: 1, Lane: string(t.Kind) + ":" + t.Name, LaneLimit: t.pace.Concurrency,
	}
}
