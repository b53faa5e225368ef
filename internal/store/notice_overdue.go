package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/sqldb"
)

// Only the clock's runs can be overdue: a backfill is old by design.
const (
	overdueColumns = `SELECT i.id, i.schedule_name, i.scheduled_at, i.attempt, COALESCE(i.result, i.state),
		COALESCE(i.message, i.progress_message, '') FROM job_instance i`
	causedByTheClock = "i.cause IN ('cron', 'catch_up', 'run_after')"
)

// NoticeOverdue implements [notify.Queue].
func (s *Store) NoticeOverdue(ctx context.Context, subscription notify.Subscription, after time.Duration) error {
	told, err := problemsTold(ctx, s.db, subscription.Target)
	if err != nil {
		return err
	}
	late, err := s.lateRuns(ctx, s.Now().Add(-after), told)
	if err != nil {
		return err
	}
	late = slices.DeleteFunc(late, func(n notify.Notice) bool { return !subscription.Wants(n) || told.of(n) })
	for some := range slices.Chunk(late, noticeRowsAtOnce) {
		if err := sqldb.Transact(ctx, s.db, func(tx *sql.Tx) error { return s.storeOverdue(ctx, tx, subscription.Target, some) }); err != nil {
			return err
		}
	}
	return nil
}

// toldTimes holds when a target was last told of each schedule's standing trouble.
type toldTimes map[string]time.Time

func (t toldTimes) of(late notify.Notice) bool { return !t[late.Schedule].Before(late.ScheduledAt) }

func problemsTold(ctx context.Context, q sqldb.Querier, target string) (toldTimes, error) {
	told := toldTimes{}
	_, err := sqldb.Collect(ctx, q, func(row sqldb.Row) (subject string, err error) {
		var at time.Time
		if err = row.Scan(&subject, sqldb.Into(&at)); err == nil {
			told[subject[len(scheduleSubject):]] = at
		}
		return subject, err
	}, "SELECT subject, MAX(happened_at) FROM notice WHERE target = ? AND standing = 1 AND event <> ? GROUP BY subject", target, notify.Invalid)
	return told, err
}

// lateRuns finds one run for each enabled schedule that has not completed since it
// was due, by cutoff: its oldest that is still live, or else its latest.
func (s *Store) lateRuns(ctx context.Context, cutoff time.Time, told toldTimes) ([]notify.Notice, error) {
	late, err := sqldb.Collect(ctx, s.db, s.scanOverdue, overdueColumns+s.using("job_instance_queue")+`
		JOIN schedule s ON s.name = i.schedule_name LEFT JOIN schedule_status t ON t.schedule_name = i.schedule_name
		WHERE i.state IN ('queued', 'running') AND i.scheduled_at <= ? AND `+causedByTheClock+` AND s.enabled <> 0
			AND (t.last_success_at IS NULL OR t.last_success_at < i.scheduled_at)
		ORDER BY i.schedule_name, i.scheduled_at`, sqldb.At(cutoff))
	if err != nil {
		return nil, err
	}
	late = slices.CompactFunc(late, func(a, b notify.Notice) bool { return a.Schedule == b.Schedule })
	live := map[string]bool{}
	for _, n := range late {
		live[n.Schedule] = true
	}

	unwell, err := s.unwellSchedules(ctx, cutoff)
	if err != nil {
		return nil, err
	}
	for _, u := range unwell {
		if live[u.name] || !told[u.name].Before(u.finished) || told[u.name].After(cutoff) {
			continue
		}
		latest, err := sqldb.Collect(ctx, s.db, s.scanOverdue, overdueColumns+s.using("job_instance_fire")+`
			WHERE i.schedule_name = ? AND i.scheduled_at > ? AND i.scheduled_at <= ? AND `+causedByTheClock+`
			ORDER BY i.scheduled_at DESC, i.attempt DESC LIMIT 1`, u.name, sqldb.At(u.succeeded), sqldb.At(cutoff))
		if err != nil {
			return nil, err
		}
		late = append(late, latest...)
	}
	return late, nil
}

type unwellSchedule struct {
	name                string
	finished, succeeded time.Time
}

func (s *Store) unwellSchedules(ctx context.Context, cutoff time.Time) ([]unwellSchedule, error) {
	return sqldb.Collect(ctx, s.db, func(row sqldb.Row) (u unwellSchedule, err error) {
		err = row.Scan(&u.name, sqldb.Into(&u.finished), sqldb.Into(&u.succeeded))
		if u.succeeded.IsZero() {
			u.succeeded = time.Unix(0, 0)
		}
		return u, err
	}, `SELECT t.schedule_name, t.last_finished_at, t.last_success_at FROM schedule_status t JOIN schedule s ON s.name = t.schedule_name
		WHERE t.last_result <> 'completed' AND (t.last_success_at IS NULL OR t.last_success_at < ?) AND s.enabled <> 0`, sqldb.At(cutoff))
}

func (s *Store) scanOverdue(row sqldb.Row) (notify.Notice, error) {
	n := notify.Notice{Event: notify.Overdue, At: s.Now()}
	err := row.Scan(&n.RunID, &n.Schedule, sqldb.Into(&n.ScheduledAt), &n.Attempt, &n.State, &n.Message)
	return n, err
}

// storeOverdue looks again under locks: another node may have told the target, and
// a run that has just completed would leave a problem that no recovery follows.
func (s *Store) storeOverdue(ctx context.Context, tx *sql.Tx, target string, late []notify.Notice) error {
	if _, err := s.lockTarget(ctx, tx, target); err != nil {
		return err
	}
	ids := make([]int64, len(late))
	for i, n := range late {
		ids[i] = n.RunID
	}
	unfinished, err := sqldb.Collect(ctx, tx, sqldb.Column[int64],
		"SELECT id FROM job_instance WHERE id IN ("+sqldb.Marks(len(ids))+") AND COALESCE(result, '') <> 'completed' "+s.dialect.SkipLocked(), sqldb.Args(ids)...)
	if err != nil {
		return err
	}
	told, err := problemsTold(ctx, tx, target)
	if err != nil {
		return err
	}
	box := newOutbox()
	for _, n := range late {
		if slices.Contains(unfinished, n.RunID) && !told.of(n) {
			box.add(target, n)
		}
	}
	return s.writeOutbox(ctx, tx, box)
}
