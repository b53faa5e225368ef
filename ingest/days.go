package ingest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/internal/sqldb"
)

// DayRows is what a source loaded in the runs scheduled on one day. For a snapshot, whose
// every load reads all its rows again, Read, Unchanged and Rejected are those of the day's last.
type DayRows struct {
	Day   string `json:"day"` // 2006-01-02, in the config's zone
	Files int64  `json:"files"`
	Counts
}

// RowsPerDay sums a source's loads for each of the last days, oldest first, today included.
func (l *Loader) RowsPerDay(ctx context.Context, feed, source string, days int) ([]DayRows, error) {
	year, month, today := time.Now().In(l.settings.Zone).Date()
	noon := func(day int) time.Time { return time.Date(year, month, day, 12, 0, 0, 0, l.settings.Zone) }
	result, byDay := make([]DayRows, max(days, 0)), map[string]*DayRows{}
	for i := range result {
		result[i].Day = noon(today - days + 1 + i).Format(time.DateOnly)
		byDay[result[i].Day] = &result[i]
	}
	snapshot := slices.ContainsFunc(l.settings.Feeds[feed].sources(), func(s Source) bool { return s.Name == source && s.Mode == table.Snapshot })
	sums, err := sqldb.Collect(ctx, l.main, func(row sqldb.Row) (sum DayRows, err error) {
		var at time.Time
		err = row.Scan(append([]any{sqldb.Into(&at), &sum.Files}, sum.targets()...)...)
		sum.Day = at.In(l.settings.Zone).Format(time.DateOnly)
		return sum, err
	}, "SELECT scheduled_at, COUNT(*), SUM("+strings.ReplaceAll(countColumns, ", ", "), SUM(")+`) FROM ingest_file
		WHERE feed = ? AND source = ? AND scheduled_at >= ? AND state = ? GROUP BY scheduled_at, run_id ORDER BY run_id`,
		feed, source, sqldb.At(noon(today-days)), loaded)
	if err != nil {
		return nil, fmt.Errorf("read ingest_file: %w", err)
	}
	for _, sum := range sums {
		day := byDay[sum.Day]
		if day == nil {
			continue
		}
		if day.Files += sum.Files; snapshot {
			day.Read, day.Unchanged, day.Rejected = 0, 0, 0
		}
		day.add(sum.Counts)
	}
	return result, nil
}
