package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"example.com/schedulerd/internal/sqldb"
)

// A run in a lane is ready only once it holds one of the lane's numbered slots. The
// unique index on lane and slot is what holds the limit across nodes, so there is no
// lock that a frozen node could keep from the others.

// inLine is a run that wants a slot now. It takes the time as its argument.
const inLine = "lane_slot IS NULL AND state = 'queued' AND (not_before IS NULL OR not_before <= ?)"

// inLanes is the part of a query that reads the lane index. SQLite uses a partial index
// only where the query repeats its condition.
func (s *Store) inLanes() string {
	return " FROM job_instance" + s.using("job_instance_lane") + " WHERE lane IS NOT NULL"
}

// firstInLanes maps each of the lanes that is busy to the oldest run in it that a fire
// would overlap, or to 0 if there is only a backfill, and what follows one, to wait behind.
// A retry that is still waiting out its delay does not make a lane busy.
func (s *Store) firstInLanes(ctx context.Context, tx *sql.Tx, lanes []string) (map[string]int64, error) {
	first := map[string]int64{}
	if len(lanes) == 0 {
		return first, nil
	}
	marks, args := in(lanes)
	_, err := sqldb.Collect(ctx, tx, func(row sqldb.Row) (id int64, err error) {
		var lane string
		err = row.Scan(&lane, &id)
		first[lane] = id
		return id, err
	}, "SELECT lane, COALESCE(MIN(CASE WHEN planned IS NOT NULL OR cause NOT IN ('backfill', 'run_after') THEN id END), 0)"+
		s.inLanes()+" AND lane IN "+marks+" AND (lane_slot IS NOT NULL OR "+inLine+") GROUP BY lane",
		append(args, sqldb.At(s.Now()))...)
	return first, err
}

// admit gives a lane's free slots to the runs that have waited longest.
func (s *Store) admit(ctx context.Context, tx *sql.Tx, lane string) error {
	if lane == "" {
		return nil
	}
	held, err := sqldb.Collect(ctx, tx, sqldb.Column[int], "SELECT lane_slot"+s.inLanes()+" AND lane = ? AND lane_slot IS NOT NULL", lane)
	for err == nil {
		var id int64
		var limit int
		// The index gives them in id order. Asked for that order, MariaDB sorts the whole line.
		err = tx.QueryRowContext(ctx, "SELECT id, lane_limit"+s.inLanes()+" AND lane = ? AND "+inLine+" LIMIT 1",
			lane, sqldb.At(s.Now())).Scan(&id, &limit)
		if err != nil || len(held) >= limit {
			break
		}
		slot := 1
		for slices.Contains(held, slot) {
			slot++
		}
		held, err = append(held, slot), s.giveSlot(ctx, tx, id, slot)
		if len(held) >= limit {
			break
		}
	}
	if errors.Is(err, sql.ErrNoRows) || sqldb.IsDuplicate(err) {
		return nil // nobody is waiting, or another node got there first
	}
	return err
}

func (s *Store) giveSlot(ctx context.Context, tx *sql.Tx, id int64, slot int) error {
	err := tx.QueryRowContext(ctx, "SELECT id FROM job_instance"+s.byID()+" WHERE id = ? AND state = 'queued' AND lane_slot IS NULL"+
		s.dialect.SkipLocked(), id).Scan(&id)
	if err == nil {
		_, err = tx.ExecContext(ctx, "UPDATE job_instance SET lane_slot = ?, ready_at = ? WHERE id = ?", slot, sqldb.At(s.Now()), id)
	}
	return err
}

// admitEach is admit for many lanes, few of which have anyone waiting.
func (s *Store) admitEach(ctx context.Context, tx *sql.Tx, lanes []string) error {
	if len(lanes) > 1 {
		marks, args := in(lanes)
		var err error
		lanes, err = sqldb.Collect(ctx, tx, sqldb.Column[string],
			"SELECT DISTINCT lane"+s.inLanes()+" AND lane IN "+marks+" AND lane_slot IS NULL ORDER BY lane", args...)
		if err != nil {
			return err
		}
	}
	for _, lane := range lanes {
		if err := s.admit(ctx, tx, lane); err != nil {
			return err
		}
	}
	return nil
}

// AdmitWaiting fills the slots that no ending has: for a retry whose delay is over, and for
// a run that arrived as the one before it was ending. It returns how many lanes had room.
func (s *Store) AdmitWaiting(ctx context.Context) (int, error) {
	var waiting bool
	err := s.db.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM job_instance"+s.using("job_instance_queue")+
		" WHERE state = 'queued' AND cancel_requested = 0 AND ready_at IS NULL)").Scan(&waiting)
	if err != nil || !waiting {
		return 0, err
	}
	lanes, err := sqldb.Collect(ctx, s.db, sqldb.Column[string], "SELECT lane"+s.inLanes()+
		" GROUP BY lane HAVING COUNT(lane_slot) < MAX(CASE WHEN "+inLine+" THEN lane_limit END)", sqldb.At(s.Now()))
	for chunk := range slices.Chunk(lanes, 100) {
		err = errors.Join(err, s.transact(ctx, func(tx *sql.Tx) error { return s.admitEach(ctx, tx, chunk) }))
	}
	return len(lanes), err
}

// leaveLanes frees the slots of runs that ended while their jobs were still running.
func (s *Store) leaveLanes(ctx context.Context, tx *sql.Tx, runs []Run) error {
	lanes := make([]string, len(runs))
	for i, run := range runs {
		lanes[i] = run.Lane
	}
	if err := execIn(ctx, tx, "UPDATE job_instance"+s.byID()+" SET lane = NULL, lane_slot = NULL WHERE id IN", idsOf(runs)); err != nil {
		return err
	}
	return s.admitEach(ctx, tx, lanes)
}
