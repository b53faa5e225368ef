package store

import (
	"context"
	"database/sql"

	"example.com/schedulerd/internal/sqldb"
)

// A CalendarDay removes a date from a calendar, or adds it as a working day.
type CalendarDay struct {
	Calendar string
	Day      string // as in 2027-01-02
	Working  bool
	Note     string
}

// CalendarDays lists the days of every calendar, by calendar and day.
func (s *Store) CalendarDays(ctx context.Context) ([]CalendarDay, error) {
	return sqldb.Collect(ctx, s.db, func(row sqldb.Row) (d CalendarDay, err error) {
		err = row.Scan(&d.Calendar, &d.Day, &d.Working, &d.Note)
		return d, err
	}, "SELECT calendar, day, working <> 0, COALESCE(note, '') FROM calendar_day ORDER BY calendar, day")
}

// ReplaceCalendar makes a calendar hold these days and no others. With none, it is removed.
func (s *Store) ReplaceCalendar(ctx context.Context, tx *sql.Tx, name string, days []CalendarDay) error {
	if _, err := tx.ExecContext(ctx, "DELETE FROM calendar_day WHERE calendar = ?", name); err != nil {
		return err
	}
	rows := make([][]any, len(days))
	for i, day := range days {
		rows[i] = []any{name, day.Day, day.Working, orNull(day.Note)}
	}
	return s.insertRows(ctx, tx, "INSERT INTO calendar_day (calendar, day, working, note)", "", rows)
}
