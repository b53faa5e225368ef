package api

import (
	"bytes"
	"context"

	"example.com/schedulerd/internal/ops"
)

const tagCalendars = "Calendars"

type (
	calendarName struct {
		Name string `path:"name"`
	}
	calendarFile struct {
		Name    string `path:"name"`
		Replace bool   `query:"replace" doc:"Drop the days of other years too"`
		RawBody []byte `contentType:"text/csv"`
	}
)

func (h *handlers) calendarRoutes() {
	reply(h, route{
		id: "list-calendars", pattern: "GET /calendars", tag: tagCalendars, right: ops.Read,
		summary: "List calendars",
	}, func(ctx context.Context, a ops.Actor, _ *none) (listOf[ops.Calendar], error) {
		return list(h.Ops.Calendars(ctx, a))
	})
	reply(h, route{
		id: "get-calendar", pattern: "GET /calendars/{name}", tag: tagCalendars, right: ops.Read,
		summary: "List a calendar's days",
	}, func(ctx context.Context, a ops.Actor, in *calendarName) (listOf[ops.CalendarDay], error) {
		return list(h.Ops.CalendarDays(ctx, a, in.Name))
	})
	reply(h, route{
		id: "load-calendar", pattern: "POST /calendars/{name}", tag: tagCalendars, right: ops.Change,
		summary: "Load a calendar from CSV",
		about:   "Each line is a date, then holiday or workday. The file replaces the years that it covers.",
	}, func(ctx context.Context, a ops.Actor, in *calendarFile) (ops.Calendar, error) {
		return h.Ops.LoadCalendar(ctx, a, in.Name, bytes.NewReader(in.RawBody), in.Replace)
	})
	perform(h, route{
		id: "delete-calendar", pattern: "DELETE /calendars/{name}", tag: tagCalendars, right: ops.Change,
		summary: "Delete a calendar", about: "One that a schedule uses gives 409.",
	}, func(ctx context.Context, a ops.Actor, in *calendarName) error {
		return h.Ops.DeleteCalendar(ctx, a, in.Name)
	})
}
