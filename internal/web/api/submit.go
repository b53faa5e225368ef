package api

import (
	"context"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"example.com/schedulerd/internal/ops"
)

// submission gives the handler the request itself: huma would spool an upload before calling it.
type submission struct{ request *http.Request }

func (s *submission) Resolve(ctx huma.Context) []error {
	s.request, _ = humago.Unwrap(ctx)
	return nil
}

type submitted struct {
	Status   int
	Location string `header:"Location"`
	Body     ops.Task
}

func (h *handlers) submitRoute() {
	op := register(h, route{
		id: "submit-file-task", pattern: "POST /file-tasks", tag: tagTasks, right: ops.UseTasks,
		status: http.StatusAccepted, streams: true,
		summary: "Queue an import or an export",
		about: "Send JSON for an export, and a multipart form with a part named file for an import. The same task_id again " +
			"returns the same task with 200, or 409 if it is another's. Too large a file gives 413, a full queue 429.",
	}, h.submit)

	schemas := h.api.OpenAPI().Components.Schemas
	fields := schemas.Schema(reflect.TypeFor[ops.TaskRequest](), true, "")
	form := *schemas.SchemaFromRef(fields.Ref)
	form.Properties = maps.Clone(form.Properties)
	form.Properties["file"] = &huma.Schema{Type: huma.TypeString, Format: "binary", Description: "The workbook or CSV file to import"}
	op.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		"application/json": {Schema: fields}, "multipart/form-data": {Schema: &form},
	}}
	op.Responses["200"] = &huma.Response{Description: "This task_id was already queued", Content: op.Responses["202"].Content}
}

func (h *handlers) submit(ctx context.Context, a ops.Actor, in *submission) (*submitted, error) {
	task, created, err := h.submitBody(ctx, a, in.request)
	out := &submitted{Status: http.StatusOK, Body: task}
	if created {
		out.Status, out.Location = http.StatusAccepted, h.Prefix+basePath+"/file-tasks/"+url.PathEscape(task.TaskID)
	}
	return out, err
}

func (h *handlers) submitBody(ctx context.Context, a ops.Actor, r *http.Request) (task ops.Task, created bool, err error) {
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch kind {
	case "application/json", "":
		request, err := ops.DecodeTaskRequest(r.Body)
		if err != nil {
			return task, false, err
		}
		return h.Ops.SubmitTask(ctx, a, request)
	case "multipart/form-data":
		if limit := h.Ops.MaxUpload(); r.ContentLength > limit+MaxBody {
			return task, false, huma.NewError(http.StatusRequestEntityTooLarge,
				fmt.Sprintf("the upload has %d bytes, and max_upload is %d; split the file", r.ContentLength, limit))
		}
		form, err := r.MultipartReader()
		if err != nil {
			return task, false, huma.Error400BadRequest(err.Error() + "; let the HTTP client set Content-Type itself")
		}
		return h.Ops.SubmitUpload(ctx, a, form)
	default:
		return task, false, huma.Error415UnsupportedMediaType(
			"send application/json for an export, or multipart/form-data for an import")
	}
}
