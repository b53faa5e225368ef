package api

import (
	"context"
	"net/http"

	"example.com/schedulerd/internal/ops"
)

const tagTasks = "File tasks"

type (
	taskQuery struct {
		UserID       string `query:"user_id"`
		TaskType     string `query:"task_type" enum:"import,export"`
		BusinessType string `query:"business_type"`
		Status       string `query:"task_status" enum:"processing,completed,fail"`
		Before       int64  `query:"before" minimum:"0" doc:"The last page's next"`
		Limit        int    `query:"limit" default:"50" minimum:"1" maximum:"1000"`
	}
	taskID struct {
		TaskID string `path:"task_id"`
	}
	templateQuery struct {
		Type string `path:"type"`
		Lang string `query:"lang" doc:"en or zh"`
	}
)

func (h *handlers) taskRoutes() {
	h.submitRoute()
	reply(h, route{
		id: "list-file-tasks", pattern: "GET /file-tasks", tag: tagTasks, right: ops.UseTasks,
		summary: "List file tasks, newest first", about: "A user sees only its own.",
	}, func(ctx context.Context, a ops.Actor, in *taskQuery) (ops.TaskPage, error) {
		return h.Ops.Tasks(ctx, a, ops.TaskFilter(*in))
	})
	reply(h, route{
		id: "get-file-task", pattern: "GET /file-tasks/{task_id}", tag: tagTasks, right: ops.UseTasks,
		summary: "Get a file task and its progress", about: "Poll it until state is over. Another user's task gives 404.",
	}, func(ctx context.Context, a ops.Actor, in *taskID) (ops.Task, error) {
		return h.Ops.Task(ctx, a, in.TaskID)
	})
	download(h, route{
		id: "download-result", pattern: "GET /file-tasks/{task_id}/result", tag: tagTasks, right: ops.UseTasks,
		summary: "Download an export, or an import's result workbook",
		about:   "It gives 409 while there is no file, and 410 once the file has expired.",
	}, func(ctx context.Context, a ops.Actor, in *taskID) (*ops.Download, error) {
		return h.Ops.TaskResult(ctx, a, in.TaskID)
	})
	reply(h, route{
		id: "cancel-file-task", pattern: "POST /file-tasks/{task_id}/cancel", tag: tagTasks, right: ops.UseTasks, status: http.StatusAccepted,
		summary: "Cancel a file task", about: "One that is already over gives 409.",
	}, func(ctx context.Context, a ops.Actor, in *taskID) (ops.Task, error) {
		if err := h.Ops.CancelTask(ctx, a, in.TaskID); err != nil {
			return ops.Task{}, err
		}
		return h.Ops.Task(ctx, a, in.TaskID)
	})
	reply(h, route{
		id: "list-file-task-types", pattern: "GET /file-task-types", tag: tagTasks, right: ops.UseTasks,
		summary: "List the imports and exports that the caller may use",
	}, func(ctx context.Context, a ops.Actor, _ *none) (listOf[ops.TaskType], error) {
		return list(h.Ops.TaskTypes(ctx, a))
	})
	download(h, route{
		id: "download-template", pattern: "GET /imports/{type}/template", tag: tagTasks, right: ops.UseTasks,
		summary: "Download an import's empty workbook",
	}, func(ctx context.Context, a ops.Actor, in *templateQuery) (*ops.Download, error) {
		return h.Ops.Template(ctx, a, in.Type, in.Lang)
	})
}
