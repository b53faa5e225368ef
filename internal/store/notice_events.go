package store

import (
	"context"
	"database/sql"
	"slices"

	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/sqldb"
)

// news is a notice, and the standing problems of its schedule that it ends. A run by
// hand proves nothing of an invalid row, and a mended row nothing of its runs.
type news struct {
	notify.Notice
	ends []notify.Event
}

// noticeRuns stores the news of schedules' runs that have ended for good.
func (s *Store) noticeRuns(ctx context.Context, tx *sql.Tx, ended []Ended) error {
	var all []news
	for _, e := range ended {
		if !e.Last || e.Schedule == "" {
			continue
		}
		n := news{Notice: notify.Notice{
			Event: notify.Event(e.Result), At: e.FinishedAt, Schedule: e.Schedule,
			RunID: e.ID, ScheduledAt: e.ScheduledAt.UTC(), Attempt: e.Attempt, Message: e.Message,
		}}
		if e.Result == Completed && !e.Behind {
			n.ends = []notify.Event{notify.Aborted, notify.Interrupted, notify.Overdue}
		}
		all = append(all, n)
	}
	return s.announce(ctx, tx, all)
}

// noticeValidity stores the news of schedules that have turned invalid or valid.
func (s *Store) noticeValidity(ctx context.Context, tx *sql.Tx, changes []Validity) error {
	all := make([]news, len(changes))
	for i, c := range changes {
		all[i].Notice = notify.Notice{Event: notify.Invalid, At: s.Now(), Schedule: c.Schedule, Message: c.Error}
		if c.Error == "" {
			all[i].Event, all[i].ends = notify.Recovered, []notify.Event{notify.Invalid}
		}
	}
	return s.announce(ctx, tx, all)
}

// announce stores each piece of news for the targets that want it, and a recovery
// for those that were told of a problem which it ends. With no targets it costs one read.
func (s *Store) announce(ctx context.Context, tx *sql.Tx, all []news) error {
	if len(all) == 0 {
		return nil
	}
	subscriptions, err := noticeSubscriptions(ctx, tx)
	if err != nil || len(subscriptions) == 0 {
		return err
	}
	box, err := openOutbox(ctx, tx, all)
	if err != nil {
		return err
	}
	for _, n := range all {
		for _, subscription := range subscriptions {
			if recovery := recoveryOf(n.Notice); box.resolve(subscription.Target, n) && subscription.Wants(recovery) {
				box.add(subscription.Target, recovery)
			}
			if n.Event != notify.Recovered && subscription.Wants(n.Notice) {
				box.add(subscription.Target, n.Notice)
			}
		}
	}
	return s.writeOutbox(ctx, tx, box)
}

func recoveryOf(n notify.Notice) notify.Notice {
	n.Event = notify.Recovered
	return n
}

// openOutbox reads the standing problems that the news may end.
func openOutbox(ctx context.Context, tx *sql.Tx, all []news) (*outbox, error) {
	box := newOutbox()
	var subjects []string
	for _, n := range all {
		if n.ends != nil {
			subjects = append(subjects, scheduleSubject+n.Schedule)
		}
	}
	for some := range slices.Chunk(subjects, noticeRowsAtOnce) {
		keys, err := sqldb.Collect(ctx, tx, func(row sqldb.Row) (k noticeKey, err error) {
			err = row.Scan(&k.subject, &k.target, &k.event)
			return k, err
		}, "SELECT subject, target, event FROM notice WHERE standing = 1 AND subject IN ("+sqldb.Marks(len(some))+")", sqldb.Args(some)...)
		if err != nil {
			return nil, err
		}
		for _, key := range keys {
			box.standing[key] = true
		}
	}
	return box, nil
}
