package console

import (
	"errors"
	"fmt"

	"example.com/schedulerd/internal/ops"
)

const (
	scheduleRuns    = 10
	scheduleChanges = 5
)

type schedulePage struct {
	ops.Schedule
	Fires   firesPreview
	Sources []ops.Source
	Chart   *chart
	Runs    []ops.Run
	Changes []ops.AuditEntry
}

func (v *visit) schedule() error {
	s, err := v.Ops.Schedule(v.ctx, v.actor, v.query.Get("name"))
	if err != nil {
		return err
	}
	page := schedulePage{Schedule: s}
	if page.Fires, err = v.fires(s.ScheduleSpec); err != nil {
		return err
	}
	if page.Sources, err = v.Ops.SourcesOf(v.ctx, v.actor, s); err != nil {
		return err
	}
	if page.Chart, err = v.durationChart(s.Name); err != nil {
		return err
	}
	runs, err := v.Ops.Runs(v.ctx, v.actor, ops.RunFilter{Schedule: s.Name, Limit: scheduleRuns})
	if err != nil {
		return err
	}
	page.Runs = runs.Items
	if v.actor.Can(ops.Inspect) {
		if page.Changes, err = v.Ops.Audit(v.ctx, v.actor, s.Name, 0, scheduleChanges); err != nil {
			return err
		}
	}
	return v.render("schedule", page)
}

// runSchedule runs a schedule now, for one scheduled time, or for a range of them.
func (v *visit) runSchedule() error {
	at, atErr := v.timeOf("at")
	from, fromErr := v.timeOf("from")
	to, toErr := v.timeOf("to")
	if err := errors.Join(atErr, fromErr, toErr); err != nil {
		return err
	}
	name := v.query.Get("name")
	ids, err := v.Ops.RunSchedule(v.ctx, v.actor, name, ops.RunRequest{At: at, From: from, To: to})
	if err != nil {
		return err
	}
	if len(ids) == 1 {
		return v.showRun(ids[0])
	}
	return v.redirect("/runs", "schedule", name, "done", "queued")
}

func (v *visit) showRun(id int64) error { return v.redirect(runPath(id)) }

func runPath(id int64) string { return fmt.Sprintf("/runs/%d", id) }

func (v *visit) enableSchedule() error {
	if err := v.Ops.SetEnabled(v.ctx, v.actor, v.query.Get("name"), v.r.PostFormValue("enabled") == "true"); err != nil {
		return err
	}
	return v.goBack()
}

func (v *visit) deleteSchedule() error {
	if err := v.Ops.DeleteSchedule(v.ctx, v.actor, v.query.Get("name")); err != nil {
		return err
	}
	return v.redirect("/schedules", "done", "deleted")
}
