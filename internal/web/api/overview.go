package api

import (
	"context"

	"example.com/schedulerd/internal/ops"
)

const tagOverview = "Overview"

type auditQuery struct {
	Target string `query:"target" doc:"What was changed, such as a schedule's name"`
	Before int64  `query:"before" minimum:"0" doc:"The id of the last entry already read"`
	Limit  int    `query:"limit" default:"50" minimum:"1" maximum:"1000"`
}

func (h *handlers) overviewRoutes() {
	reply(h, route{
		id: "get-status", pattern: "GET /status", tag: tagOverview, right: ops.Read,
		summary: "Get what needs attention", about: "The counts are whole; each list holds at most 50.",
	}, func(ctx context.Context, a ops.Actor, _ *none) (ops.Attention, error) {
		return h.Ops.Attention(ctx, a)
	})
	reply(h, route{
		id: "list-nodes", pattern: "GET /nodes", tag: tagOverview, right: ops.Read,
		summary: "List nodes",
	}, func(ctx context.Context, a ops.Actor, _ *none) (listOf[ops.Node], error) {
		return list(h.Ops.Nodes(ctx, a))
	})
	reply(h, route{
		id: "list-audit", pattern: "GET /audit", tag: tagOverview, right: ops.Inspect,
		summary: "List who changed what, newest first",
	}, func(ctx context.Context, a ops.Actor, in *auditQuery) (listOf[ops.AuditEntry], error) {
		return list(h.Ops.Audit(ctx, a, in.Target, in.Before, in.Limit))
	})
	reply(h, route{
		id: "get-me", pattern: "GET /me", tag: tagOverview, right: ops.Anyone,
		summary: "Get the caller's name and role",
	}, func(_ context.Context, a ops.Actor, _ *none) (ops.Actor, error) { return a, nil })
}
