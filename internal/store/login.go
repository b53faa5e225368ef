package store

import (
	"context"
	"database/sql"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// Login is a browser's session with the console.
type Login struct {
	ID        string
	Name      string
	Proof     string
	ExpiresAt time.Time
}

// AddLogin stores a login, and drops those that have expired by now.
func (s *Store) AddLogin(ctx context.Context, login Login, now time.Time) error {
	return sqldb.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "DELETE FROM console_login WHERE expires_at <= ?", sqldb.At(now)); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, "INSERT INTO console_login (id, name, proof, expires_at) VALUES (?, ?, ?, ?)",
			login.ID, login.Name, login.Proof, sqldb.At(login.ExpiresAt))
		return err
	})
}

// GetLogin returns a login that is still good at now, or ErrNotFound.
func (s *Store) GetLogin(ctx context.Context, id string, now time.Time) (Login, error) {
	return onlyRow(sqldb.Collect(ctx, s.db, func(row sqldb.Row) (l Login, err error) {
		err = row.Scan(&l.ID, &l.Name, &l.Proof, sqldb.Into(&l.ExpiresAt))
		return l, err
	}, "SELECT id, name, proof, expires_at FROM console_login WHERE id = ? AND expires_at > ?", id, sqldb.At(now)))
}

// RemoveLogin ends a login, if there is one.
func (s *Store) RemoveLogin(ctx context.Context, id string) error {
	_, err := sqldb.Exec(ctx, s.db, "DELETE FROM console_login WHERE id = ?", id)
	return err
}
