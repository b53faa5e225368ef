package console

import (
	"example.com/schedulerd/internal/ops"
)

const (
	sparkDays = 14
	// maxSparks bounds the page's queries, since each small chart takes one.
	maxSparks = 100
)

type feedGroup struct {
	Name, Table, Mode string
	Sources           []sourceRow
}

type sourceRow struct {
	ops.Source
	Chart *chart
}

func (v *visit) feeds() error {
	sources, err := v.Ops.Sources(v.ctx, v.actor)
	if err != nil {
		return err
	}
	var feeds []*feedGroup
	for i, source := range sources {
		if i == 0 || source.Feed != sources[i-1].Feed {
			feeds = append(feeds, &feedGroup{Name: source.Feed, Table: source.Table, Mode: source.Mode})
		}
		row := sourceRow{Source: source}
		if i < maxSparks {
			days, err := v.Ops.RowsPerDay(v.ctx, v.actor, source.Feed, source.Source, sparkDays)
			if err != nil {
				return err
			}
			row.Chart = rowsChart(days)
		}
		feed := feeds[len(feeds)-1]
		feed.Sources = append(feed.Sources, row)
	}
	return v.render("feeds", feeds)
}

// rowsChart draws the rows read each day. A day with bad rows stands out, and so does one with no file.
func rowsChart(days []ops.DayRows) *chart {
	bars := make([]bar, len(days))
	for i, day := range days {
		bars[i] = bar{Value: float64(day.Read), Tip: day.Day + " · " + number(day.Read), Tone: "busy"}
		if day.Rejected > 0 {
			bars[i].Tone = "warn"
		} else if day.Files == 0 {
			bars[i].Tone = "quiet"
		}
	}
	c := newChart(bars, wholeStep, func(value float64) string { return number(int64(value)) })
	if c != nil {
		c.First, c.Last = days[0].Day, days[len(days)-1].Day
	}
	return c
}
