package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/sqldb"
)

// ClaimNotices implements [notify.Queue]. When nothing is due it costs one indexed read.
func (s *Store) ClaimNotices(ctx context.Context, target string, lease time.Duration) (batch *notify.Batch, err error) {
	now := sqldb.At(s.Now())
	free, err := sqldb.Collect(ctx, s.db, func(row sqldb.Row) (*notify.Batch, error) {
		b := &notify.Batch{Target: target}
		return b, row.Scan(&b.Turn, &b.Failures)
	}, `SELECT turn + 1, failures FROM notice_target WHERE name = ? AND free_at <= ?
		AND EXISTS (SELECT 1 FROM notice WHERE target = ? AND due_at <= ?)`, target, now, target, now)
	if err != nil || len(free) == 0 {
		return nil, err
	}
	err = sqldb.Transact(ctx, s.db, func(tx *sql.Tx) (err error) {
		batch, err = s.takeTurn(ctx, tx, free[0], lease)
		return err
	})
	if err != nil {
		return nil, err
	}
	return batch, nil
}

func (s *Store) takeTurn(ctx context.Context, tx *sql.Tx, b *notify.Batch, lease time.Duration) (*notify.Batch, error) {
	if latest, err := s.lockTarget(ctx, tx, b.Target); err != nil || latest != b.Turn-1 {
		return nil, err
	}
	now := sqldb.At(s.Now())
	for _, tidy := range []string{
		"DELETE FROM notice WHERE target = ? AND due_at <= ? AND unsent = 0 AND standing = 0",
		"UPDATE notice SET due_at = NULL WHERE target = ? AND due_at <= ? AND unsent = 0",
	} {
		if _, err := tx.ExecContext(ctx, tidy, b.Target, now); err != nil {
			return nil, err
		}
	}
	var err error
	if b.Notices, err = dueNotices(ctx, tx, b.Target, now); err != nil || len(b.Notices) == 0 {
		return nil, err
	}
	_, err = tx.ExecContext(ctx, "UPDATE notice_target SET turn = ?, free_at = ?, error = NULL WHERE name = ?", b.Turn, sqldb.At(now.Add(lease)), b.Target)
	return b, err
}

// lockTarget returns the target's latest turn.
func (s *Store) lockTarget(ctx context.Context, tx *sql.Tx, target string) (turn int64, err error) {
	err = tx.QueryRowContext(ctx, "SELECT turn FROM notice_target WHERE name = ?"+s.dialect.ForUpdate(), target).Scan(&turn)
	return turn, err
}

// dueNotices takes along all that waits on the same subjects, so that a schedule's
// failures and recovery arrive in order and its last line is its present state.
func dueNotices(ctx context.Context, tx *sql.Tx, target string, now sqldb.Time) ([]notify.Notice, error) {
	subjects, err := sqldb.Collect(ctx, tx, sqldb.Column[string],
		"SELECT subject FROM notice WHERE target = ? AND due_at <= ? ORDER BY due_at LIMIT ?", target, now, noticeRowsAtOnce)
	if err != nil || len(subjects) == 0 {
		return nil, err
	}
	notices, err := sqldb.Collect(ctx, tx, func(row sqldb.Row) (n notify.Notice, err error) {
		var latest []byte
		var unsent int
		if err := row.Scan(&latest, &unsent); err != nil {
			return n, err
		}
		err = json.Unmarshal(latest, &n)
		n.Count = unsent
		return n, err
	}, "SELECT latest, unsent FROM notice WHERE subject IN ("+sqldb.Marks(len(subjects))+") AND target = ? AND unsent > 0",
		append(sqldb.Args(subjects), target)...)
	slices.SortStableFunc(notices, func(a, b notify.Notice) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.RunID, b.RunID)) })
	return notices, err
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
