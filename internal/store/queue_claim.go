package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// claimable takes the time as its argument. A queued run with a node is kept for that node.
const claimable = "state = 'queued' AND cancel_requested = 0 AND ready_at <= ? AND node IS NULL"

// A Claim says which runs a node can take.
type Claim struct {
	Node       string
	Abilities  Abilities
	Repeatable []string // the job keys that are
	Limit      int
	// Share is the most runs that the node may hold of one group, and Held what it holds.
	Share int
	Held  map[Group]int
}

// A Group is runs that share a part of a node's workers: one schedule's, or all file tasks.
type Group struct {
	Schedule string
	Tasks    bool
}

// Group is the group that the run counts towards.
func (r NewRun) Group() Group {
	if r.TaskID != "" {
		return Group{Tasks: true}
	}
	return Group{Schedule: r.Schedule}
}

// from is the part of a query that picks the runs which the claim could take at a time.
func (s *Store) from(c Claim, at time.Time) (string, []any) {
	can, args := c.Abilities.condition()
	clause := s.using("job_instance_queue") + " WHERE " + claimable + " AND " + can
	args = slices.Insert(args, 0, any(sqldb.At(at)))
	for group, held := range c.Held {
		switch {
		case held < c.Share:
		case group.Tasks:
			clause += " AND task_id IS NULL"
		default:
			clause, args = clause+" AND (schedule_name <> ? OR task_id IS NOT NULL)", append(args, group.Schedule)
		}
	}
	return clause, args
}

// NextReady is the earliest time at which [Store.Claim] finds a run, if that is no later
// than the horizon; otherwise it is zero. It takes no lock.
func (s *Store) NextReady(ctx context.Context, c Claim, horizon time.Time) (at time.Time, err error) {
	from, args := s.from(c, horizon)
	err = s.db.QueryRowContext(ctx, "SELECT (SELECT ready_at FROM job_instance"+from+" ORDER BY ready_at LIMIT 1)", args...).Scan(sqldb.Into(&at))
	return at, err
}

// Claim marks the oldest ready runs as running on a node, and reports whether there may
// be more. After an error the runs may be marked all the same: see [Store.Unclaim].
func (s *Store) Claim(ctx context.Context, c Claim) (runs []Run, more bool, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		from, args := s.from(c, s.Now())
		ready, err := selectRuns(ctx, tx, from+" ORDER BY ready_at, id LIMIT ?"+s.dialect.SkipLocked(), append(args, c.Limit)...)
		if err != nil {
			return err
		}
		runs, more = ready[:0], len(ready) == c.Limit
		taken, byRepeatable := map[Group]int{}, map[bool][]int64{}
		for _, run := range ready {
			if taken[run.Group()]++; c.Held[run.Group()]+taken[run.Group()] > c.Share {
				continue
			}
			run.Node, run.state, run.repeatable = c.Node, Running, slices.Contains(c.Repeatable, run.JobKey)
			runs, byRepeatable[run.repeatable] = append(runs, run), append(byRepeatable[run.repeatable], run.ID)
		}
		for repeatable, ids := range byRepeatable {
			err := execIn(ctx, tx, "UPDATE job_instance"+s.byID()+" SET state = 'running', node = ?, repeatable = ? WHERE id IN", ids, c.Node, repeatable)
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, false, err
	}
	return runs, more, nil
}

// Unclaim puts back runs that are marked as a node's, and that it has not started.
func (s *Store) Unclaim(ctx context.Context, node string, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	return s.transact(ctx, func(tx *sql.Tx) error {
		return execIn(ctx, tx, "UPDATE job_instance"+s.byID()+" SET state = 'queued', node = NULL WHERE state = 'running' AND node = ? AND id IN", ids, node)
	})
}

// Reserve queues a run that only one node may take, by [Store.Take]. If the node is
// lost, the run is too.
func (s *Store) Reserve(ctx context.Context, tx *sql.Tx, node string, request NewRun, repeatable bool) (int64, error) {
	run := Run{NewRun: request, Attempt: 1, Node: node, repeatable: repeatable}
	if run.Lane == "" {
		run.state = Running
	}
	id, err := s.insertOne(ctx, tx, run)
	if err != nil {
		return 0, err
	}
	return id, s.admit(ctx, tx, run.Lane)
}

// ErrWaiting is a reserved run whose turn has not come.
var ErrWaiting = errors.New("the run is waiting for its turn")

// Take starts a reserved run, or returns [ErrWaiting] or [ErrOver].
func (s *Store) Take(ctx context.Context, id int64) (run Run, err error) {
	var refusal error
	err = s.transact(ctx, func(tx *sql.Tx) error {
		runs, err := selectRuns(ctx, tx, "WHERE id = ?"+s.dialect.ForUpdate(), id)
		switch {
		case err != nil:
			return err
		case len(runs) == 0 || runs[0].state == Over:
			refusal = ErrOver
		case runs[0].state == Queued && runs[0].cancelled:
			refusal = ErrOver
			return s.end(ctx, tx, []ending{s.endingOf(runs[0], Interrupted, cancelledInQueue)})
		case runs[0].Lane != "" && runs[0].slot == 0:
			refusal = ErrWaiting
			return s.admit(ctx, tx, runs[0].Lane)
		default:
			run, refusal = runs[0], nil
			_, err = tx.ExecContext(ctx, "UPDATE job_instance SET state = 'running' WHERE id = ?", id)
		}
		return err
	})
	return run, errors.Join(err, refusal)
}

// Holdings lists the runs that are marked as running on a node, and whether each has been cancelled.
func (s *Store) Holdings(ctx context.Context, node string) (map[int64]bool, error) {
	held := map[int64]bool{}
	_, err := sqldb.Collect(ctx, s.db, func(row sqldb.Row) (id int64, err error) {
		var cancelled bool
		err = row.Scan(&id, &cancelled)
		held[id] = cancelled
		return id, err
	}, "SELECT id, cancel_requested <> 0 FROM job_instance"+s.using("job_instance_queue")+" WHERE state = 'running' AND node = ?", node)
	return held, err
}

// Owns reports whether a run is still running on its node, and whether it has been
// cancelled. Given a transaction, it locks the row so that the answer holds until the end.
func (s *Store) Owns(ctx context.Context, tx *sql.Tx, run Run) (owned, cancelled bool, err error) {
	var q sqldb.Querier = s.db
	query := "SELECT cancel_requested <> 0 FROM job_instance" + s.byID() + " WHERE id = ? AND state = 'running' AND node = ?"
	if tx != nil {
		q, query = tx, query+s.dialect.ForUpdate()
	}
	err = q.QueryRowContext(ctx, query, run.ID, run.Node).Scan(&cancelled)
	if errors.Is(err, sql.ErrNoRows) {
		return false, false, nil
	}
	return err == nil, cancelled, err
}
