package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// Two parents may end at once on two nodes, each blind to the other's transaction. So
// an ending only leaves a signal, and the child is judged after it has committed.

// MaxName is the width of schedule.name, in characters.
const MaxName = 190

// invalidSchedule and the schedule's error are the message of a run that it could not have.
const invalidSchedule = "the schedule is invalid: "

// A Link is one name in a schedule's run_after.
type Link struct {
	Child  int64
	Parent string
	// Version changes with each edit of the parent, and is empty if no schedule has that name.
	Version string
}

// Links lists every link, by child.
func (s *Store) Links(ctx context.Context) ([]Link, error) {
	return sqldb.Collect(ctx, s.db, func(row sqldb.Row) (l Link, err error) {
		err = row.Scan(&l.Child, &l.Parent, &l.Version)
		return l, err
	}, `SELECT link.schedule_id, link.parent, COALESCE(schedule.definition, '')
		FROM schedule_parent link LEFT JOIN schedule ON schedule.name = link.parent ORDER BY link.schedule_id, link.parent`)
}

func (s *Store) linkParents(ctx context.Context, tx *sql.Tx, verdicts []Verdict) error {
	var children []int64
	var links [][]any
	for _, v := range verdicts {
		children = append(children, v.Schedule.ID)
		for _, parent := range v.Schedule.Parents() {
			if len([]rune(parent)) <= MaxName {
				links = append(links, []any{parent, v.Schedule.ID})
			}
		}
	}
	if err := execIn(ctx, tx, "DELETE FROM schedule_parent WHERE schedule_id IN", children); err != nil {
		return err
	}
	return s.insertRows(ctx, tx, "INSERT INTO schedule_parent (parent, schedule_id)", "", links)
}

func (s *Store) signalChildren(ctx context.Context, tx *sql.Tx, ended []Ended) error {
	times := map[string][]time.Time{}
	var parents []string
	for _, e := range ended {
		if e.Last && e.Schedule != "" {
			times[e.Schedule], parents = append(times[e.Schedule], e.ScheduledAt), append(parents, e.Schedule)
		}
	}
	marks, args := in(parents)
	links, err := sqldb.Collect(ctx, tx, func(row sqldb.Row) (l Link, err error) {
		err = row.Scan(&l.Child, &l.Parent)
		return l, err
	}, "SELECT schedule_id, parent FROM schedule_parent WHERE parent IN "+marks, args...)
	if err != nil {
		return err
	}
	var signals [][]any
	for _, link := range links {
		for _, at := range times[link.Parent] {
			signals = append(signals, []any{link.Child, sqldb.At(at)})
		}
	}
	return s.insertRows(ctx, tx, "INSERT INTO schedule_signal (schedule_id, scheduled_at)", "", signals)
}

type signal struct {
	id, child int64
	at        time.Time
}

// Follow queues or skips the schedules whose parents have ended. It takes up to limit
// signals, and returns how many it used up.
func (s *Store) Follow(ctx context.Context, limit int) (int, error) {
	var used []int64
	err := s.transact(ctx, func(tx *sql.Tx) error {
		signals, err := sqldb.Collect(ctx, tx, func(row sqldb.Row) (g signal, err error) {
			err = row.Scan(&g.id, &g.child, sqldb.Into(&g.at))
			return g, err
		}, "SELECT id, schedule_id, scheduled_at FROM schedule_signal ORDER BY id LIMIT ?"+s.dialect.SkipLocked(), limit)
		if err != nil {
			return err
		}
		used = nil
		for _, g := range signals {
			done, err := s.follow(ctx, tx, g)
			if err != nil {
				return err
			}
			if done {
				used = append(used, g.id)
			}
		}
		for _, id := range used { // one by one: with a list, MySQL may scan into another node's signals and wait
			if _, err := tx.ExecContext(ctx, "DELETE FROM schedule_signal WHERE id = ?", id); err != nil {
				return err
			}
		}
		return nil
	})
	return len(used), err
}

// follow acts on one signal, unless the child is locked or has yet to be validated.
func (s *Store) follow(ctx context.Context, tx *sql.Tx, g signal) (done bool, err error) {
	rows, err := selectSchedules(ctx, tx, "WHERE id = ?"+s.dialect.SkipLocked(), g.child)
	if err != nil {
		return false, err
	}
	if len(rows) == 0 {
		err = tx.QueryRowContext(ctx, "SELECT NOT EXISTS (SELECT 1 FROM schedule WHERE id = ?)", g.child).Scan(&done)
		return done, err
	}
	child := rows[0]
	if child.Edited || !child.Enabled || len(child.Parents()) == 0 {
		return !child.Edited, nil
	}
	due, err := s.judgeParents(ctx, tx, child, g.at)
	if err != nil {
		return false, err
	}
	return true, s.queueDue(ctx, tx, due)
}

// judgeParents goes by each parent's latest run for the time. The child runs once for
// each such set of runs, so running a failed parent again brings the child after it.
func (s *Store) judgeParents(ctx context.Context, tx *sql.Tx, child Schedule, at time.Time) ([]dueRun, error) {
	own, err := s.latestRun(ctx, tx, child.Name, at)
	if err != nil {
		return nil, err
	}
	complete, news, onTime, skip := true, false, own.id == 0, ""
	for _, name := range child.Parents() {
		parent, err := s.latestRun(ctx, tx, name, at)
		if err != nil {
			return nil, err
		}
		complete, news, onTime = complete && parent.result == Completed, news || parent.id > own.id, onTime && parent.onTime
		if parent.result != "" && parent.result != Completed && parent.id > own.id && own.result != Skipped {
			skip = fmt.Sprintf("it runs after %s, whose run %d was %s", name, parent.id, parent.result)
		}
	}
	if skip == "" && (!complete || !news) {
		return nil, nil
	}
	if skip == "" && child.Error != "" {
		skip = invalidSchedule + child.Error
	}
	due := newDueRun(child, CauseAfter, at, onTime, skip)
	due.run.planned = onTime
	return []dueRun{due}, nil
}

type latest struct {
	id     int64 // 0 if there is no run
	result Result
	onTime bool // not a catch-up, a backfill or a manual run, nor after one
}

func (s *Store) latestRun(ctx context.Context, tx *sql.Tx, schedule string, at time.Time) (l latest, err error) {
	err = tx.QueryRowContext(ctx, "SELECT id, COALESCE(result, ''), planned IS NOT NULL AND cause <> ? FROM job_instance"+
		s.using("job_instance_fire")+" WHERE schedule_name = ? AND scheduled_at = ? ORDER BY id DESC LIMIT 1",
		CauseCatchUp, schedule, sqldb.At(at)).Scan(&l.id, &l.result, &l.onTime)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return l, err
}
