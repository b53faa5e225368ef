package console

import (
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"example.com/schedulerd/internal/filetask"
	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/web/api"
)

const (
	tasksPerPage = 20
	maxFormBytes = 64 << 10 // of all but the file
	maxFields    = 500
	paramPrefix  = "param."
)

type tasksPage struct {
	Panels []taskPanel
	Tasks  []ops.Task
	Pager  pager
}

// Busy reports whether a listed task is still under way.
func (p tasksPage) Busy() bool {
	return slices.ContainsFunc(p.Tasks, func(task ops.Task) bool { return task.Status == filetask.StatusProcessing })
}

// A taskPanel is the form that starts an import or an export, of one chosen type.
type taskPanel struct {
	ops.TaskType
	MaxUpload int64
	Choices   []ops.TaskType
	Typed     url.Values // what a refused form held
	Problem   string
}

// Value is what a param's field shows.
func (p taskPanel) Value(name, fallback string) string {
	if p.Typed == nil {
		return fallback
	}
	return p.Typed.Get(paramPrefix + name)
}

// inputType is the kind of HTML field for a param's type.
func inputType(paramType string) string {
	switch paramType {
	case "number", "integer":
		return "number"
	case "date":
		return "date"
	case "datetime":
		return "datetime-local"
	default:
		return "text"
	}
}

func (v *visit) tasks() error { return v.showTasks(http.StatusOK, nil, "") }

func (v *visit) showTasks(status int, typed url.Values, problem string) error {
	types, err := v.Ops.TaskTypes(v.ctx, v.actor)
	if err != nil {
		return err
	}
	tasks, err := v.Ops.Tasks(v.ctx, v.actor, ops.TaskFilter{Before: v.cursor("before"), Limit: tasksPerPage})
	if err != nil {
		return err
	}
	page := tasksPage{Tasks: tasks.Items, Pager: pagerFor(v, "before", tasks.Next)}
	for i, taskType := range types {
		kind := string(taskType.Kind)
		if i == 0 || taskType.Kind != types[i-1].Kind {
			page.Panels = append(page.Panels, taskPanel{TaskType: taskType, MaxUpload: v.Ops.MaxUpload()})
		}
		panel := &page.Panels[len(page.Panels)-1]
		panel.Choices = append(panel.Choices, taskType)
		if v.query.Get(kind) == taskType.Name {
			panel.TaskType, panel.Typed, panel.Problem = taskType, typed, problem
		}
	}
	return v.renderPart(status, "tasks", "layout", page)
}

// submitTask starts the task that the query names, as ?import=TYPE or ?export=TYPE.
func (v *visit) submitTask() error {
	v.takeTime()
	request := ops.TaskRequest{TaskType: "export", BusinessType: v.query.Get("export"), Lang: v.Lang}
	if v.query.Has("import") {
		request.TaskType, request.BusinessType = "import", v.query.Get("import")
	}
	typed, err := v.readTaskForm(&request)
	if err == nil {
		_, _, err = v.Ops.SubmitTask(v.ctx, v.actor, request)
	}
	if refusal(err) && !errors.Is(err, ops.ErrForbidden) && !errors.Is(err, filetask.ErrUnknownType) {
		return v.showTasks(ops.Status(err), typed, err.Error())
	} else if err != nil {
		return err
	}
	return v.redirect("/tasks", request.TaskType, request.BusinessType)
}

// readTaskForm reads up to the file, which the form puts last so that it can stream to the store.
func (v *visit) readTaskForm(request *ops.TaskRequest) (url.Values, error) {
	form, err := v.r.MultipartReader()
	if err != nil {
		return nil, formError(err.Error())
	}
	typed, file, err := readFields(form)
	if err != nil {
		return nil, formError("the form could not be read: " + err.Error())
	}
	if file != nil {
		request.FileName, request.File = file.FileName(), file
	}
	params := map[string]string{}
	for field := range typed {
		if name, ok := strings.CutPrefix(field, paramPrefix); ok && typed.Get(field) != "" {
			params[name] = typed.Get(field)
		}
	}
	request.Format, request.DryRun = typed.Get("format"), typed.Has("dry_run")
	request.BusinessData, err = json.Marshal(params)
	return typed, err
}

func readFields(form *multipart.Reader) (fields url.Values, file *multipart.Part, err error) {
	fields = url.Values{}
	room := int64(maxFormBytes)
	for range maxFields {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a cut form
			return fields, nil, nil
		} else if err != nil || part.FileName() != "" {
			return fields, part, err
		}
		value, err := io.ReadAll(io.LimitReader(part, room))
		if err != nil {
			return nil, nil, err
		}
		if room -= int64(len(value)); room == 0 {
			break
		}
		fields.Set(part.FormName(), string(value))
	}
	return nil, nil, errors.New("its fields are too many or too long")
}

func (v *visit) cancelTask() error {
	if err := v.Ops.CancelTask(v.ctx, v.actor, v.query.Get("id")); err != nil {
		return err
	}
	return v.redirect("/tasks")
}

func (v *visit) downloadResult() error {
	v.takeTime()
	return v.send(v.Ops.TaskResult(v.ctx, v.actor, v.query.Get("id")))
}

func (v *visit) downloadTemplate() error {
	return v.send(v.Ops.Template(v.ctx, v.actor, v.query.Get("import"), v.Lang))
}

func (v *visit) send(file *ops.Download, err error) error {
	if err == nil {
		api.ServeDownload(v.w, v.r, file)
	}
	return err
}
