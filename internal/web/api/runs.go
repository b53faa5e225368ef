package api

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"example.com/schedulerd/internal/ops"
)

const tagRuns = "Runs"

type (
	runQuery struct {
		Schedule string    `query:"schedule" doc:"A schedule's name"`
		State    string    `query:"state" enum:"queued,running,over"`
		Result   string    `query:"result" enum:"completed,aborted,interrupted,skipped"`
		Since    time.Time `query:"since" doc:"Scheduled at or after this time"`
		Until    time.Time `query:"until" doc:"Scheduled before this time"`
		Before   int64     `query:"before" minimum:"0" doc:"The last page's next"`
		Limit    int       `query:"limit" default:"50" minimum:"1" maximum:"1000"`
	}
	runID struct {
		ID int64 `path:"id"`
	}
	linesQuery struct {
		ID    int64 `path:"id"`
		After int64 `query:"after" minimum:"0" doc:"The id of the last item already read"`
		Limit int   `query:"limit" default:"1000" minimum:"1" maximum:"1000"`
	}
)

func (h *handlers) runRoutes() {
	reply(h, route{
		id: "list-instances", pattern: "GET /instances", tag: tagRuns, right: ops.Read,
		summary: "List runs, newest first",
	}, func(ctx context.Context, a ops.Actor, in *runQuery) (ops.RunPage, error) {
		return h.Ops.Runs(ctx, a, ops.RunFilter(*in))
	})
	reply(h, route{
		id: "get-instance", pattern: "GET /instances/{id}", tag: tagRuns, right: ops.Read,
		summary: "Get a run", about: "A viewer sees a file task's run without its params, task_id, messages and summary.",
	}, func(ctx context.Context, a ops.Actor, in *runID) (ops.Run, error) {
		return h.Ops.Run(ctx, a, in.ID)
	})
	reply(h, route{
		id: "cancel-instance", pattern: "POST /instances/{id}/cancel", tag: tagRuns, right: ops.Change, status: http.StatusAccepted,
		summary: "Cancel a run", about: "It stops within 2 s, on whichever node. One that is already over gives 409.",
	}, func(ctx context.Context, a ops.Actor, in *runID) (ops.Run, error) {
		if err := h.Ops.CancelRun(ctx, a, in.ID); err != nil {
			return ops.Run{}, err
		}
		return h.Ops.Run(ctx, a, in.ID)
	})
	reply(h, route{
		id: "list-logs", pattern: "GET /instances/{id}/logs", tag: tagRuns, right: ops.Inspect,
		summary: "Read a run's log, oldest line first",
	}, func(ctx context.Context, a ops.Actor, in *linesQuery) (listOf[ops.LogLine], error) {
		return list(h.Ops.Logs(ctx, a, in.ID, in.After, in.Limit))
	})
	reply(h, route{
		id: "list-rejects", pattern: "GET /instances/{id}/rejects", tag: tagRuns, right: ops.Inspect,
		summary: "List the rows that a feed's run rejected",
	}, func(ctx context.Context, a ops.Actor, in *linesQuery) (listOf[ops.Reject], error) {
		return list(h.Ops.Rejects(ctx, a, in.ID, in.After, in.Limit))
	})
	stream(h, route{
		id: "download-rejects", pattern: "GET /instances/{id}/rejects.csv", tag: tagRuns, right: ops.Inspect,
		summary: "Download every rejected row as CSV",
	}, "text/csv", h.rejectsFile)
}

func (h *handlers) rejectsFile(ctx context.Context, a ops.Actor, in *runID) (http.HandlerFunc, error) {
	_, err := h.Ops.Run(ctx, a, in.ID)
	return func(w http.ResponseWriter, _ *http.Request) {
		Attach(w, fmt.Sprintf("rejects-%d.csv", in.ID), "text/csv; charset=utf-8")
		if err := h.Ops.WriteRejects(ctx, a, in.ID, w); err != nil {
			h.Log.WarnContext(ctx, "download of rejects cut short", "run", in.ID, "error", err)
			panic(http.ErrAbortHandler) // Half a file must not look like a whole one.
		}
	}, err
}
