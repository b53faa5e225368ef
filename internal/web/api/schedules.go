package api

import (
	"context"
	"net/http"

	"example.com/schedulerd/internal/ops"
)

const tagSchedules = "Schedules"

type (
	scheduleQuery struct {
		Search string `query:"search" doc:"Text in the name, job key or description"`
		State  string `query:"state" enum:"enabled,paused,invalid,failing,overdue"`
		After  string `query:"after" doc:"The last page's next"`
		Limit  int    `query:"limit" default:"50" minimum:"1" maximum:"1000"`
	}
	scheduleName struct {
		Name string `path:"name"`
	}
	scheduleEdit struct {
		Name string `path:"name"`
		Body ops.ScheduleChange
	}
	runRequest struct {
		Name string `path:"name"`
		Body *ops.RunRequest
	}
	durationsQuery struct {
		Name  string `path:"name"`
		Limit int    `query:"limit" default:"50" minimum:"1" maximum:"1000"`
	}
	firesQuery struct {
		Cron     string `query:"cron" required:"true"`
		Dialect  string `query:"cron_dialect"`
		Timezone string `query:"timezone"`
		Calendar string `query:"calendar"`
		Limit    int    `query:"limit" default:"5" minimum:"1" maximum:"1000"`
	}
)

func (h *handlers) scheduleRoutes() {
	reply(h, route{
		id: "list-schedules", pattern: "GET /schedules", tag: tagSchedules, right: ops.Read,
		summary: "List schedules by name",
	}, func(ctx context.Context, a ops.Actor, in *scheduleQuery) (ops.SchedulePage, error) {
		return h.Ops.Schedules(ctx, a, ops.ScheduleFilter(*in))
	})
	reply(h, route{
		id: "create-schedule", pattern: "POST /schedules", tag: tagSchedules, right: ops.Change, status: http.StatusCreated,
		summary: "Create a schedule", about: "It needs name, job_key, and cron or run_after. One that could not run is refused with 422.",
	}, func(ctx context.Context, a ops.Actor, in *body[ops.ScheduleChange]) (ops.Schedule, error) {
		return h.Ops.CreateSchedule(ctx, a, in.Body.Apply(ops.DefaultSpec()))
	})
	reply(h, route{
		id: "get-schedule", pattern: "GET /schedules/{name}", tag: tagSchedules, right: ops.Read,
		summary: "Get a schedule",
	}, func(ctx context.Context, a ops.Actor, in *scheduleName) (ops.Schedule, error) {
		return h.Ops.Schedule(ctx, a, in.Name)
	})
	reply(h, route{
		id: "change-schedule", pattern: "PATCH /schedules/{name}", tag: tagSchedules, right: ops.Change,
		summary: "Change, rename, pause or resume a schedule",
		about:   `A field that is absent or null stays as it is; "" or 0 returns it to its default.`,
	}, func(ctx context.Context, a ops.Actor, in *scheduleEdit) (ops.Schedule, error) {
		return h.Ops.ChangeSchedule(ctx, a, in.Name, in.Body)
	})
	perform(h, route{
		id: "delete-schedule", pattern: "DELETE /schedules/{name}", tag: tagSchedules, right: ops.Change,
		summary: "Delete a schedule", about: "Its history stays.",
	}, func(ctx context.Context, a ops.Actor, in *scheduleName) error {
		return h.Ops.DeleteSchedule(ctx, a, in.Name)
	})
	reply(h, route{
		id: "run-schedule", pattern: "POST /schedules/{name}/run", tag: tagSchedules, right: ops.Change, status: http.StatusAccepted,
		summary: "Queue a run or a backfill", about: "With no body it runs now.",
	}, h.runSchedule)
	reply(h, route{
		id: "list-durations", pattern: "GET /schedules/{name}/durations", tag: tagSchedules, right: ops.Read,
		summary: "List how long the latest runs took, oldest first",
	}, func(ctx context.Context, a ops.Actor, in *durationsQuery) (listOf[ops.Timing], error) {
		return list(h.Ops.Durations(ctx, a, in.Name, in.Limit))
	})
	reply(h, route{
		id: "next-fires", pattern: "GET /next-fires", tag: tagSchedules, right: ops.Read,
		summary: "Preview when a cron expression fires",
	}, func(ctx context.Context, a ops.Actor, in *firesQuery) (ops.Fires, error) {
		spec := ops.ScheduleSpec{Cron: in.Cron, CronDialect: in.Dialect, Timezone: in.Timezone, Calendar: in.Calendar}
		return h.Ops.NextFires(ctx, a, spec, in.Limit)
	})
	reply(h, route{
		id: "list-jobs", pattern: "GET /jobs", tag: tagSchedules, right: ops.Read,
		summary: "List the job keys that this node has",
	}, func(ctx context.Context, a ops.Actor, _ *none) (listOf[ops.Job], error) {
		return list(h.Ops.Jobs(ctx, a))
	})
}

func (h *handlers) runSchedule(ctx context.Context, a ops.Actor, in *runRequest) (ops.Queued, error) {
	var request ops.RunRequest
	if in.Body != nil {
		request = *in.Body
	}
	ids, err := h.Ops.RunSchedule(ctx, a, in.Name, request)
	if err != nil {
		return ops.Queued{}, err
	}
	return ops.QueuedAs(ids), nil
}
