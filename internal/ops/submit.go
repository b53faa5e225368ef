package ops

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"

	"example.com/schedulerd/internal/filetask"
)

// TaskRequest asks for an import or an export.
type TaskRequest struct {
	TaskID       string          `json:"task_id,omitempty" doc:"Makes the request safe to repeat; made up if absent"`
	UserID       string          `json:"user_id,omitempty" doc:"The owner; the token's name if absent"`
	TaskType     string          `json:"task_type,omitempty" enum:"import,export" doc:"If absent: import with a file, export without"`
	BusinessType string          `json:"business_type" doc:"An entry of imports or exports"`
	BusinessData json.RawMessage `json:"business_data,omitempty" doc:"An object: an export's params, or the values that an import sets"`
	Ext          json.RawMessage `json:"ext,omitempty" doc:"The application's own, returned as given"`
	Lang         string          `json:"lang,omitempty" doc:"en or zh: the language of messages and of the result column"`
	DryRun       bool            `json:"dry_run,omitempty" doc:"Check an import's rows and write none"`
	Format       string          `json:"format,omitempty" doc:"An export's: xlsx or csv"`

	FileName string    `json:"-"`
	File     io.Reader `json:"-"`
}

// SubmitTask queues a file task. If its task_id is already queued for the same owner, that task is returned and created is false.
func (s *Service) SubmitTask(ctx context.Context, a Actor, r TaskRequest) (task Task, created bool, err error) {
	if err := a.maySubmit(r); err != nil {
		return Task{}, false, err
	}
	return s.submit(ctx, a, r, nil)
}

func (a Actor) maySubmit(r TaskRequest) error {
	return cmp.Or(a.Need(UseTasks), a.needOwner(r.UserID), a.needType(r.BusinessType))
}

func (s *Service) submit(ctx context.Context, a Actor, r TaskRequest, upload *filetask.Upload) (Task, bool, error) {
	kind := filetask.KindExport
	if r.File != nil {
		kind = filetask.KindImport
	}
	kind, owner := cmp.Or(filetask.Kind(r.TaskType), kind), cmp.Or(r.UserID, a.Name)
	return s.deps().Tasks.Submit(ctx, filetask.Request{
		TaskID: r.TaskID, UserID: owner, Kind: kind, BusinessType: r.BusinessType, BusinessData: r.BusinessData, Ext: r.Ext,
		Lang: r.Lang, DryRun: r.DryRun, Format: r.Format, FileName: r.FileName, File: r.File, Upload: upload,
		With: func(ctx context.Context, tx *sql.Tx, taskID string) error {
			return s.audit(ctx, a, tx, "task.submit", taskID, describeTask(kind, r.BusinessType, owner))
		},
	})
}

// SubmitUpload is SubmitTask for a multipart form, whose fields are named as in JSON and may come
// in any order. The part named file streams to the file store.
func (s *Service) SubmitUpload(ctx context.Context, a Actor, form *multipart.Reader) (task Task, created bool, err error) {
	if err := a.Need(UseTasks); err != nil {
		return Task{}, false, err
	}
	request, upload, err := s.readForm(ctx, a, form)
	if err = cmp.Or(err, a.maySubmit(request)); err != nil {
		s.deps().Tasks.Discard(ctx, upload)
		return Task{}, false, err
	}
	return s.submit(ctx, a, request, upload)
}

// readForm may return an upload together with an error.
func (s *Service) readForm(ctx context.Context, a Actor, form *multipart.Reader) (r TaskRequest, upload *filetask.Upload, _ error) {
	seen := map[string]bool{}
	for {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // A form that is cut short gives an error that wraps io.EOF.
			return r, upload, nil
		} else if err != nil {
			return r, upload, unreadable(err)
		}
		name := part.FormName()
		switch {
		case seen[name]:
			err = refuse(ErrInvalid, "%s: is given twice", name)
		case name == "file":
			r.FileName, r.File = part.FileName(), requestReader{part}
			upload, err = s.upload(ctx, a, r)
		default:
			err = r.readField(name, part)
		}
		if seen[name] = true; err != nil {
			return r, upload, err
		}
	}
}

// upload stores a file, unless the fields before it show that it will be refused or is not needed.
func (s *Service) upload(ctx context.Context, a Actor, r TaskRequest) (*filetask.Upload, error) {
	if err := a.maySubmit(r); err != nil {
		return nil, err
	}
	tasks := s.deps().Tasks
	if r.TaskID != "" {
		if _, err := tasks.Get(ctx, r.TaskID); !errors.Is(err, filetask.ErrNotFound) {
			return nil, err
		}
	}
	return tasks.Upload(ctx, r.FileName, r.File)
}
