package store

import (
	"context"
	"database/sql"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// AuditEntry records one change made through the console, the API or the command line.
type AuditEntry struct {
	ID     int64     `json:"id"`
	At     time.Time `json:"made_at"`
	Actor  string    `json:"actor" doc:"A token's name, or the system user"`
	Via    string    `json:"via" enum:"api,console,cli"`
	Action string    `json:"action" doc:"Such as schedule.change or run.cancel"`
	Target string    `json:"target"`
	Detail string    `json:"detail"`
}

// AddAudit stores an entry in the transaction of the change that it records.
func (s *Store) AddAudit(ctx context.Context, tx *sql.Tx, e AuditEntry) error {
	_, err := tx.ExecContext(ctx, "INSERT INTO audit_log (made_at, actor, via, action, target, detail) VALUES (?, ?, ?, ?, ?, ?)",
		sqldb.At(s.Now()), Clip(e.Actor, 250), e.Via, e.Action, e.Target, e.Detail)
	return err
}

// ListAudit returns entries with ids below before, newest first. "" and 0 do not filter.
func (s *Store) ListAudit(ctx context.Context, target string, before int64, limit int) ([]AuditEntry, error) {
	c := condition{}.andIf(target != "", "target = ?", target).andIf(before > 0, "id < ?", before)
	return sqldb.Collect(ctx, s.db, func(row sqldb.Row) (e AuditEntry, err error) {
		err = row.Scan(&e.ID, sqldb.Into(&e.At), &e.Actor, &e.Via, &e.Action, &e.Target, &e.Detail)
		return e, err
	}, "SELECT id, made_at, actor, via, action, target, detail FROM audit_log"+c.where()+" ORDER BY id DESC LIMIT ?", c.then(limit)...)
}
