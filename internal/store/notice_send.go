package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/sqldb"
)

// ClaimNotices implements [notify.Queue]. When nothing is due it costs one indexed read.
func (s *Store) ClaimNotices(ctx context.Context, target string, lease time.Duration) (*notify.Batch, error) {
	// What is due may be only holds that have run out, with real notices behind them.
	for {
		now, b := sqldb.At(s.Now()), &notify.Batch{Target: target}
		err := s.db.QueryRowContext(ctx, `SELECT turn + 1, failures FROM notice_target WHERE name = ? AND free_at <= ?
			AND EXISTS (SELECT 1 FROM notice WHERE target = ? AND due_at <= ?)`, target, now, target, now).Scan(&b.Turn, &b.Failures)
		if errors.Is(err, sql.ErrNoRows) {
			return nil, nil
		}
		if err == nil {
			err = sqldb.Transact(ctx, s.db, func(tx *sql.Tx) error { return s.takeTurn(ctx, tx, b, lease) })
		}
		if err != nil {
			return nil, err
		}
		if len(b.Notices) > 0 {
			return b, nil
		}
	}
}

// takeTurn fills b, unless another node got there first or there is nothing to send.
func (s *Store) takeTurn(ctx context.Context, tx *sql.Tx, b *notify.Batch, lease time.Duration) error {
	b.Notices = nil
	if latest, err := s.lockTarget(ctx, tx, b.Target); err != nil || latest != b.Turn-1 {
		return err
	}
	now := sqldb.At(s.Now())
	subjects, err := dueSubjects(ctx, tx, b.Target, now)
	if err != nil {
		return err
	}
	// All that waits on these subjects goes too, so that a schedule's failures and
	// recovery arrive in order and its last line is its present state.
	where, args := whereSubjects(b.Target, subjects)
	b.Notices, err = sqldb.Collect(ctx, tx, scanNotice, "SELECT latest, unsent FROM notice"+where+" AND unsent > 0", args...)
	if err != nil || len(b.Notices) == 0 {
		return err
	}
	slices.SortStableFunc(b.Notices, func(a, b notify.Notice) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.RunID, b.RunID)) })
	_, err = tx.ExecContext(ctx, "UPDATE notice_target SET turn = ?, free_at = ?, error = NULL WHERE name = ?", b.Turn, sqldb.At(now.Add(lease)), b.Target)
	return err
}

// dueSubjects takes the rows that have been due longest, clears away those with
// nothing to send, and returns the subjects of the others.
func dueSubjects(ctx context.Context, tx *sql.Tx, target string, now sqldb.Time) ([]string, error) {
	subjects, err := sqldb.Collect(ctx, tx, sqldb.Column[string],
		"SELECT subject FROM notice WHERE target = ? AND due_at <= ? ORDER BY due_at LIMIT ?", target, now, noticeRowsAtOnce)
	if err != nil {
		return nil, err
	}
	where, args := whereSubjects(target, subjects)
	where, args = where+" AND due_at <= ?", append(args, now)
	for _, tidy := range []string{"DELETE FROM notice" + where + " AND standing = 0", "UPDATE notice SET due_at = NULL" + where} {
		if _, err := tx.ExecContext(ctx, tidy+" AND unsent = 0", args...); err != nil { //nolint:gosec // only placeholders are joined
			return nil, err
		}
	}
	return sqldb.Collect(ctx, tx, sqldb.Column[string], "SELECT subject FROM notice"+where, args...)
}

// whereSubjects hides target in a function, which keeps both engines on the primary
// key and off the target's whole backlog.
func whereSubjects(target string, subjects []string) (string, []any) {
	marks, args := in(subjects)
	return " WHERE subject IN " + marks + " AND CONCAT(target) = ?", append(args, target)
}

// lockTarget returns the target's latest turn.
func (s *Store) lockTarget(ctx context.Context, tx *sql.Tx, target string) (turn int64, err error) {
	err = tx.QueryRowContext(ctx, "SELECT turn FROM notice_target WHERE name = ?"+s.dialect.ForUpdate(), target).Scan(&turn)
	return turn, err
}

func scanNotice(row sqldb.Row) (n notify.Notice, err error) {
	var latest []byte
	var unsent int
	if err = row.Scan(&latest, &unsent); err == nil {
		err = json.Unmarshal(latest, &n)
	}
	n.Count = unsent
	return n, err
}

// NoticesSent implements [notify.Queue]. It subtracts what was sent, which keeps what was folded in meanwhile.
func (s *Store) NoticesSent(ctx context.Context, b *notify.Batch, pause, hold time.Duration) error {
	return sqldb.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if latest, err := s.lockTarget(ctx, tx, b.Target); err != nil || latest != b.Turn {
			return err
		}
		now := s.Now()
		for _, n := range b.Notices {
			if err := markNoticeSent(ctx, tx, b.Target, n, now, hold); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, "UPDATE notice_target SET free_at = ?, failures = 0 WHERE name = ?", sqldb.At(now.Add(pause)), b.Target)
		return err
	})
}

func markNoticeSent(ctx context.Context, tx *sql.Tx, target string, n notify.Notice, now time.Time, hold time.Duration) error {
	k, due := keyOfNotice(target, n), now
	if n.Event.IsHeld() {
		due = now.Add(hold)
	}
	_, err := tx.ExecContext(ctx, "UPDATE notice SET unsent = unsent - ?, due_at = ?"+whereNoticeKey, n.Count, sqldb.At(due), k.subject, target, k.event)
	if err == nil && n.Event == notify.Recovered {
		// The reader now believes that all is well, so the next failure is news and not a repeat.
		_, err = tx.ExecContext(ctx, "UPDATE notice SET due_at = ? WHERE subject = ? AND target = ? AND event <> ?", sqldb.At(now), k.subject, target, notify.Skipped)
	}
	return err
}

// NoticesFailed implements [notify.Queue].
func (s *Store) NoticesFailed(ctx context.Context, b *notify.Batch, pause time.Duration, reason string) error {
	_, err := sqldb.Exec(ctx, s.db, "UPDATE notice_target SET free_at = ?, failures = failures + 1, error = ? WHERE name = ? AND turn = ?",
		sqldb.At(s.Now().Add(pause)), Clip(reason, maxNoticeMessage), b.Target, b.Turn)
	return err
}
