package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/registry"
)

// A SourceStatus is a source, and how its last attempt ended. Times are in UTC, and zero is never.
type SourceStatus struct {
	Feed   string `json:"feed"`
	Source string `json:"source"`
	Table  string `json:"table"`
	Mode   string `json:"mode"`
	Server string `json:"server"`
	// Pattern is the path in the config, and Path the last file that was read or looked for.
	Pattern string `json:"pattern"`
	Path    string `json:"path"`
	// Outcome is empty if the source has never run.
	Outcome   Outcome   `json:"outcome"`
	Reason    string    `json:"reason"`
	RunID     int64     `json:"run_id"`
	Schedule  string    `json:"schedule"`
	CheckedAt time.Time `json:"checked_at,omitzero"`
	// LastSuccess is when it was last loaded or found unchanged.
	LastSuccess time.Time `json:"last_success,omitzero"`
	LastLoaded  time.Time `json:"last_loaded,omitzero"`
	Counts
}

// saveStatus records a source's outcome in ingest_source. That only informs, so a failure is logged.
func (r *feedRun) saveStatus(ctx context.Context, source string, s SourceSummary) {
	if r.req.DryRun || errors.Is(context.Cause(ctx), registry.ErrLost) {
		return
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
	}
	now, success, load := time.Now(), time.Time{}, time.Time{}
	if s.Outcome == Loaded || s.Outcome == Unchanged {
		success = now
	}
	if s.Files > 0 {
		load = now
	}
	values := slices.Concat([]any{r.req.Feed, source, r.run.ID, r.run.Schedule, s.Outcome, clip(s.Reason), s.File, sqldb.At(now)}, s.values(), []any{sqldb.At(success), sqldb.At(load)})
	if _, err := sqldb.Exec(ctx, r.main, saveStatusStatement(sqldb.DialectOf(r.main)), values...); err != nil {
		r.run.Log.WarnContext(ctx, "the source's status was not saved", "source", source, "error", err)
	}
}

const statusColumns = "feed, source, run_id, schedule_name, outcome, reason, path, checked_at, " + countColumns + ", last_success_at, last_loaded_at"

func saveStatusStatement(dialect sqldb.Dialect) string {
	columns := strings.Split(statusColumns, ", ")
	var assignments []string
	for _, column := range columns[2:] {
		assignments = append(assignments, fmt.Sprintf("%s = COALESCE(%s, %[1]s)", column, dialect.Pick("VALUES("+column+")", "excluded."+column)))
	}
	return "INSERT INTO ingest_source (" + statusColumns + ") VALUES (" + sqldb.Marks(len(columns)) + ") " +
		dialect.Pick("ON DUPLICATE KEY UPDATE ", "ON CONFLICT DO UPDATE SET ") + strings.Join(assignments, ", ")
}

// Statuses lists every source of the config, by feed name and then in the config's order.
func (l *Loader) Statuses(ctx context.Context) (statuses []SourceStatus, err error) {
	rows, err := sqldb.Collect(ctx, l.main, func(row sqldb.Row) (s SourceStatus, err error) {
		err = row.Scan(slices.Concat([]any{&s.Feed, &s.Source, &s.RunID, &s.Schedule, &s.Outcome, &s.Reason, &s.Path, sqldb.Into(&s.CheckedAt)},
			s.targets(), []any{sqldb.Into(&s.LastSuccess), sqldb.Into(&s.LastLoaded)})...)
		return s, err
	}, "SELECT "+statusColumns+" FROM ingest_source")
	if err != nil {
		return nil, fmt.Errorf("read ingest_source: %w", err)
	}
	saved := map[[2]string]SourceStatus{}
	for _, row := range rows {
		saved[[2]string{row.Feed, row.Source}] = row
	}
	for _, feed := range l.Feeds() {
		for _, source := range l.settings.Feeds[feed].sources() {
			s := saved[[2]string{feed, source.Name}]
			s.Feed, s.Source, s.Table, s.Mode, s.Server, s.Pattern = feed, source.Name, source.Table, string(source.Mode), source.Server, source.Path
			statuses = append(statuses, s)
		}
	}
	return statuses, nil
}
