package console

import (
	"slices"

	"example.com/schedulerd/internal/ops"
)

const chartedDays = 30

type sourcePage struct {
	ops.Source
	Chart *chart
	Days  []ops.DayRows // those with a load, newest first
}

func (v *visit) source() error {
	feed, name := v.query.Get("feed"), v.query.Get("source")
	days, err := v.Ops.RowsPerDay(v.ctx, v.actor, feed, name, chartedDays)
	if err != nil {
		return err
	}
	sources, err := v.Ops.Sources(v.ctx, v.actor)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(sources, func(s ops.Source) bool { return s.Feed == feed && s.Source == name })
	if i < 0 {
		return ops.ErrNotFound
	}
	page := sourcePage{Source: sources[i], Chart: rowsChart(days)}
	page.Days = slices.DeleteFunc(days, func(day ops.DayRows) bool { return day.Files == 0 })
	slices.Reverse(page.Days)
	return v.render("source", page)
}

func (v *visit) runSource() error {
	id, err := v.Ops.RunSource(v.ctx, v.actor, v.query.Get("feed"), v.query.Get("source"), v.r.PostFormValue("force") == "true")
	if err != nil {
		return err
	}
	return v.showRun(id)
}
