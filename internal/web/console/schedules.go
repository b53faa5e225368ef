package console

import (
	"strings"

	"example.com/schedulerd/internal/ops"
)

type schedulesPage struct {
	Filter    ops.ScheduleFilter
	Schedules []ops.Schedule
	Pager     pager
}

func (v *visit) schedules() error {
	filter := ops.ScheduleFilter{Search: strings.TrimSpace(v.query.Get("q")), State: v.query.Get("state"), After: v.query.Get("after")}
	page, err := v.Ops.Schedules(v.ctx, v.actor, filter)
	if err != nil {
		return err
	}
	return v.render("schedules", schedulesPage{filter, page.Items, pagerFor(v, "after", page.Next)})
}
