package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// A Pulse says what a planner has to do. Reading one costs a few index probes.
type Pulse struct {
	Due       bool      // a schedule's time has come
	Next      time.Time // the earliest time that has not
	Edited    bool      // a schedule needs validating
	Inserted  bool      // a run was inserted by hand
	Cancelled bool      // a queued run was cancelled
	Signalled bool      // a parent in run_after has ended
}

// Pulse reads the pulse, and sets the store's clock by the database's.
func (s *Store) Pulse(ctx context.Context) (p Pulse, err error) {
	schedules := " FROM schedule" + s.using("schedule_due") + " WHERE edited = "
	queued := " FROM job_instance" + s.using("job_instance_queue") + " WHERE state = 'queued' AND cancel_requested"
	asked, now := time.Now(), sqldb.At(s.Now())
	var clock time.Time
	err = s.db.QueryRowContext(ctx, "SELECT "+s.dialect.Now()+
		", EXISTS (SELECT 1"+schedules+"0 AND next_fire_at <= ?)"+
		", (SELECT next_fire_at"+schedules+"0 AND next_fire_at > ? ORDER BY next_fire_at LIMIT 1)"+
		", EXISTS (SELECT 1"+schedules+"1)"+
		", EXISTS (SELECT 1"+queued+" = 0 AND ready_at = "+byHand+")"+
		", EXISTS (SELECT 1"+queued+" > 0)"+
		", EXISTS (SELECT 1 FROM schedule_signal)", now, now,
	).Scan(sqldb.Into(&clock), &p.Due, sqldb.Into(&p.Next), &p.Edited, &p.Inserted, &p.Cancelled, &p.Signalled)
	if err == nil {
		s.observeClock(asked, clock)
	}
	return p, err
}

// A Fire is one due time of a schedule.
type Fire struct {
	At      time.Time
	CatchUp bool   // it was missed, and waits its turn
	Skip    string // if set, why it is only recorded
}

func (f Fire) of(schedule Schedule) dueRun {
	cause := CauseCron
	if f.CatchUp {
		cause = CauseCatchUp
	}
	return newDueRun(schedule, cause, f.At, !f.CatchUp, f.Skip)
}

// A Firing is what becomes of a due schedule.
type Firing struct {
	Fires []Fire    // in order
	Next  time.Time // zero if there is none
}

// maxFires ends a batch early when downtime has left each schedule many times.
const maxFires = 2000

// Fire takes up to limit due schedules that no other node holds, queues their runs and
// advances them, in one transaction. A schedule for which plan returns false stays due.
// It returns how many it advanced.
func (s *Store) Fire(ctx context.Context, limit int, plan func(Schedule, time.Time) (Firing, bool)) (advanced int, err error) {
	err = sqldb.Transact(ctx, s.db, func(tx *sql.Tx) error {
		now := s.Now()
		schedules, err := selectSchedules(ctx, tx, s.using("schedule_due")+
			" WHERE edited = 0 AND next_fire_at <= ? ORDER BY next_fire_at LIMIT ?"+s.dialect.SkipLocked(), sqldb.At(now), limit)
		if err != nil {
			return err
		}
		advanced = 0
		var due []dueRun
		alike := map[time.Time][]int64{}
		for _, schedule := range schedules {
			firing, ok := plan(schedule, now)
			if !ok {
				continue
			}
			for _, fire := range firing.Fires {
				due = append(due, fire.of(schedule))
			}
			alike[firing.Next.UTC()] = append(alike[firing.Next.UTC()], schedule.ID)
			if advanced++; len(due) >= maxFires {
				break
			}
		}
		for next, ids := range alike {
			if err := execIn(ctx, tx, "UPDATE schedule SET next_fire_at = ? WHERE id IN", ids, sqldb.At(next)); err != nil {
				return err
			}
		}
		return s.queueDue(ctx, tx, due)
	})
	return advanced, err
}

// A dueRun is a first attempt that the daemon itself asks for.
type dueRun struct {
	run       Run
	droppable bool // by overlap: skip
	skip      string
}

func newDueRun(schedule Schedule, cause Cause, at time.Time, onTime bool, skip string) dueRun {
	return dueRun{
		run:       Run{NewRun: schedule.newRun(cause, at), Attempt: 1, planned: true},
		droppable: onTime && schedule.OverlapPolicy() == OverlapSkip,
		skip:      skip,
	}
}

// queueDue gives each due run a row: queued, or skipped with the reason.
func (s *Store) queueDue(ctx context.Context, tx *sql.Tx, due []dueRun) error {
	var lanes []string
	for _, d := range due {
		if d.skip == "" && d.run.Lane != "" {
			lanes = append(lanes, d.run.Lane)
		}
	}
	ahead, err := s.firstInLanes(ctx, tx, lanes)
	if err != nil {
		return err
	}
	rows, taken, skips := make([]Run, len(due)), make(map[string]bool, len(lanes)), false
	for i, d := range due {
		run := d.run
		first, busy := ahead[run.Lane]
		if busy && d.droppable && d.skip == "" {
			d.skip = fmt.Sprintf("run %d had not ended, and overlap is skip", first)
		}
		if d.skip != "" {
			run.state, run.message, run.Lane, skips = skipping, d.skip, "", true
		} else if run.Lane != "" && !busy && !taken[run.Lane] {
			run.slot, taken[run.Lane] = 1, true
		}
		rows[i] = run
	}
	if err := s.insertRuns(ctx, tx, rows); err != nil || !skips {
		return err
	}
	return s.endSkipped(ctx, tx)
}

// skipping is a state that is never committed. It lets a transaction find the rows
// that it has inserted in bulk, and end them as any others are ended.
const skipping State = "skipping"

func (s *Store) endSkipped(ctx context.Context, tx *sql.Tx) error {
	for {
		runs, err := selectRuns(ctx, tx, s.using("job_instance_queue")+" WHERE state = ? LIMIT ?", skipping, endBatch)
		if err != nil || len(runs) == 0 {
			return err
		}
		endings := make([]ending, len(runs))
		for i, run := range runs {
			endings[i] = s.endingOf(run, Skipped, run.message)
		}
		if err := s.end(ctx, tx, endings); err != nil {
			return err
		}
	}
}
