package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"

	"example.com/schedulerd/internal/sqldb"
)

// NoCalendar is how a ScheduleSpec spells the empty calendar column, which sets the config's calendar aside.
const NoCalendar = "none"

// ScheduleSpec is the part of a schedule that its owner writes.
type ScheduleSpec struct {
	Name        string          `json:"name"`
	Cron        string          `json:"cron"`
	JobKey      string          `json:"job_key"`
	Params      json.RawMessage `json:"params"`
	Enabled     bool            `json:"enabled"`
	Description string          `json:"description"`
	Timezone    string          `json:"timezone" doc:"Empty takes the config's"`
	CronDialect string          `json:"cron_dialect" doc:"Empty takes the config's"`
	Calendar    string          `json:"calendar" doc:"Empty takes the config's; none takes no calendar"`
	Overlap     string          `json:"overlap"`
	Misfire     string          `json:"misfire"`
	TimeoutS    int             `json:"timeout_s" doc:"0 is no limit"`
	MaxAttempts int             `json:"max_attempts"`
	RetryDelayS int             `json:"retry_delay_s"`
	RunAfter    string          `json:"run_after"`
}

// DefaultSpec is what a new row holds before anything is set.
func DefaultSpec() ScheduleSpec {
	return ScheduleSpec{Enabled: true, Overlap: OverlapSkip, Misfire: MisfireRunOnce, MaxAttempts: 1, RetryDelayS: DefaultRetryDelayS}
}

// Row is the spec as the planner would read it back.
func (p ScheduleSpec) Row() Schedule {
	d := DefaultSpec()
	row := Schedule{
		Name: p.Name, Cron: p.Cron, JobKey: p.JobKey, Params: string(p.Params), Enabled: p.Enabled, Description: p.Description,
		Timezone: p.Timezone, CronDialect: p.CronDialect, Overlap: cmp.Or(p.Overlap, d.Overlap), Misfire: cmp.Or(p.Misfire, d.Misfire),
		TimeoutS: p.TimeoutS, MaxAttempts: cmp.Or(p.MaxAttempts, d.MaxAttempts), RunAfter: p.RunAfter,
	}
	if row.Params == "null" {
		row.Params = ""
	}
	if p.RetryDelayS != d.RetryDelayS {
		row.RetryDelayS = &p.RetryDelayS
	}
	if p.Calendar == NoCalendar {
		row.Calendar = new("")
	} else if p.Calendar != "" {
		row.Calendar = &p.Calendar
	}
	return row
}

// A ColumnEdit is one column's change. nil is NULL.
type ColumnEdit struct {
	Column   string
	From, To any
}

func (e ColumnEdit) String() string {
	return fmt.Sprintf("%s: %s -> %s", e.Column, spelt(e.From), spelt(e.To))
}

// Assignment spells the new value as SQL would set it.
func (e ColumnEdit) Assignment() string { return e.Column + " = " + spelt(e.To) }

func spelt(value any) string {
	if value == nil {
		return "NULL"
	}
	if text, ok := value.(string); ok {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return fmt.Sprint(value)
}

// EditsTo lists the columns in which two specs differ.
func (p ScheduleSpec) EditsTo(after ScheduleSpec) []ColumnEdit {
	a, b := p.Row(), after.Row()
	var edits []ColumnEdit
	for _, e := range []ColumnEdit{
		{"name", a.Name, b.Name},
		{"cron", orNull(a.Cron), orNull(b.Cron)},
		{"job_key", a.JobKey, b.JobKey},
		{"params", orNull(a.Params), orNull(b.Params)},
		{"enabled", a.Enabled, b.Enabled},
		{"description", orNull(a.Description), orNull(b.Description)},
		{"timezone", orNull(a.Timezone), orNull(b.Timezone)},
		{"cron_dialect", orNull(a.CronDialect), orNull(b.CronDialect)},
		{"calendar", pointee(a.Calendar), pointee(b.Calendar)},
		{"overlap", a.Overlap, b.Overlap},
		{"misfire", a.Misfire, b.Misfire},
		{"timeout_s", orNull(a.TimeoutS), orNull(b.TimeoutS)},
		{"max_attempts", a.MaxAttempts, b.MaxAttempts},
		{"retry_delay_s", pointee(a.RetryDelayS), pointee(b.RetryDelayS)},
		{"run_after", orNull(a.RunAfter), orNull(b.RunAfter)},
	} {
		if e.From != e.To {
			edits = append(edits, e)
		}
	}
	return edits
}

func pointee[T any](p *T) any {
	if p == nil {
		return nil
	}
	return *p
}

func splitEdits(edits []ColumnEdit) (columns []string, values []any) {
	for _, e := range edits {
		columns, values = append(columns, e.Column), append(values, e.To)
	}
	return columns, values
}

// AddSchedule inserts a schedule, as the edits that lead to it from DefaultSpec.
func (s *Store) AddSchedule(ctx context.Context, tx *sql.Tx, edits []ColumnEdit) error {
	columns, values := splitEdits(edits)
	query := fmt.Sprintf("INSERT INTO schedule (%s) VALUES (%s)", strings.Join(columns, ", "), sqldb.Marks(len(values))) //nolint:gosec // EditsTo names the columns.
	_, err := tx.ExecContext(ctx, query, values...)
	return err
}

// EditSchedule writes only the edited columns, so that two people's edits of different ones both hold.
func (s *Store) EditSchedule(ctx context.Context, tx *sql.Tx, name string, edits []ColumnEdit) error {
	columns, values := splitEdits(edits)
	query := fmt.Sprintf("UPDATE schedule SET %s = ? WHERE name = ?", strings.Join(columns, " = ?, ")) //nolint:gosec // EditsTo names the columns.
	if err := foundRow(tx.ExecContext(ctx, query, append(values, name)...)); err != nil || columns[0] != "name" {
		return err
	}
	// How it last ended follows the schedule to its new name.
	if _, err := tx.ExecContext(ctx, "DELETE FROM schedule_status WHERE schedule_name = ?", values[0]); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, "UPDATE schedule_status SET schedule_name = ? WHERE schedule_name = ?", values[0], name)
	return err
}

// RemoveSchedule deletes a schedule and leaves its runs.
func (s *Store) RemoveSchedule(ctx context.Context, tx *sql.Tx, name string) error {
	if err := foundRow(tx.ExecContext(ctx, "DELETE FROM schedule WHERE name = ?", name)); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, "DELETE FROM schedule_status WHERE schedule_name = ?", name)
	return err
}

func foundRow(result sql.Result, err error) error {
	if err != nil {
		return err
	}
	n, err := result.RowsAffected()
	if err == nil && n == 0 {
		return ErrNotFound
	}
	return err
}
