package api

import (
	"context"
	"net/http"

	"example.com/schedulerd/internal/ops"
)

const tagFeeds = "Feeds"

type (
	daysQuery struct {
		Feed   string `path:"feed"`
		Source string `path:"source"`
		Days   int    `query:"days" default:"30" minimum:"1" maximum:"366"`
	}
	sourceRun struct {
		Feed   string `path:"feed"`
		Source string `path:"source"`
		Body   *sourceRunOptions
	}
	sourceRunOptions struct {
		Force bool `json:"force,omitempty" doc:"Load a file that the guards or the record of loads would pass over"`
	}
)

func (h *handlers) sourceRoutes() {
	reply(h, route{
		id: "list-sources", pattern: "GET /sources", tag: tagFeeds, right: ops.Read,
		summary: "List every source with its last outcome",
	}, func(ctx context.Context, a ops.Actor, _ *none) (listOf[ops.Source], error) {
		return list(h.Ops.Sources(ctx, a))
	})
	reply(h, route{
		id: "list-source-days", pattern: "GET /sources/{feed}/{source}/days", tag: tagFeeds, right: ops.Read,
		summary: "List a source's rows per day, oldest first",
	}, func(ctx context.Context, a ops.Actor, in *daysQuery) (listOf[ops.DayRows], error) {
		return list(h.Ops.RowsPerDay(ctx, a, in.Feed, in.Source, in.Days))
	})
	reply(h, route{
		id: "run-source", pattern: "POST /sources/{feed}/{source}/run", tag: tagFeeds, right: ops.Change, status: http.StatusAccepted,
		summary: "Run one source again", about: "It looks for the same day's file as its last attempt did.",
	}, func(ctx context.Context, a ops.Actor, in *sourceRun) (ops.Queued, error) {
		id, err := h.Ops.RunSource(ctx, a, in.Feed, in.Source, in.Body != nil && in.Body.Force)
		return ops.QueuedAs([]int64{id}), err
	})
}
