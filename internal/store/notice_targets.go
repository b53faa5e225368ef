package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/sqldb"
)

// Subscribe implements [notify.Queue]. A failing target is tried again at once: its address may be new.
func (s *Store) Subscribe(ctx context.Context, subscriptions []notify.Subscription) error {
	upsert := "INSERT INTO notice_target (name, subscription, subscribed_at, free_at) VALUES (?, ?, ?, ?) " +
		s.dialect.Pick("ON DUPLICATE KEY UPDATE", "ON CONFLICT DO UPDATE SET") +
		" subscription = ?, subscribed_at = ?, free_at = CASE WHEN error IS NULL THEN free_at ELSE ? END"
	for _, subscription := range subscriptions {
		text, err := json.Marshal(subscription)
		if err != nil {
			return err
		}
		now := sqldb.At(s.Now())
		if _, err := sqldb.Exec(ctx, s.db, upsert, subscription.Target, string(text), now, now, string(text), now, now); err != nil {
			return err
		}
	}
	return nil
}

func noticeSubscriptions(ctx context.Context, tx *sql.Tx) ([]notify.Subscription, error) {
	return sqldb.Collect(ctx, tx, func(row sqldb.Row) (subscription notify.Subscription, err error) {
		var text []byte
		if err := row.Scan(&text); err != nil {
			return subscription, err
		}
		// A row spoilt by hand wants nothing until the next Subscribe; it must not stop runs from ending.
		_ = json.Unmarshal(text, &subscription)
		return subscription, nil
	}, "SELECT subscription FROM notice_target")
}

// ExpireNotices implements [notify.Queue]. It also forgets the problems of deleted schedules.
func (s *Store) ExpireNotices(ctx context.Context, keep time.Duration) (dropped int64, err error) {
	old := sqldb.At(s.Now().Add(-keep))
	err = sqldb.Transact(ctx, s.db, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "DELETE FROM notice_target WHERE subscribed_at < ?", old); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM notice WHERE target NOT IN (SELECT name FROM notice_target)
			OR (due_at IS NULL AND NOT EXISTS (SELECT 1 FROM schedule WHERE name = SUBSTR(notice.subject, ?)))`, len(scheduleSubject)+1); err != nil {
			return err
		}
		result, err := tx.ExecContext(ctx, "DELETE FROM notice WHERE unsent > 0 AND standing = 0 AND due_at < ? AND happened_at < ?", old, old)
		if err != nil {
			return err
		}
		dropped, err = result.RowsAffected()
		return err
	})
	return dropped, err
}
