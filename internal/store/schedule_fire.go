package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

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

// A Planning decides a schedule's firing as of a time. If it returns false, the schedule is left as it is.
type Planning func(Schedule, time.Time) (Firing, bool)

// Fire takes up to limit due schedules that no other node holds, queues their runs and
// advances them, in one transaction. It returns how many it advanced.
func (s *Store) Fire(ctx context.Context, limit int, plan Planning) (advanced int, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		now := s.Now()
		schedules, err := selectSchedules(ctx, tx, s.using("schedule_due")+
			" WHERE edited = 0 AND next_fire_at <= ? ORDER BY next_fire_at LIMIT ?"+s.dialect.SkipLocked(), sqldb.At(now), limit)
		if err != nil {
			return err
		}
		var due []dueRun
		if due, advanced, err = s.advance(ctx, tx, schedules, now, plan); err != nil {
			return err
		}
		return s.queueDue(ctx, tx, due)
	})
	return advanced, err
}

// FireAhead is Fire for a time that is about to come, so that only the claims are left to
// do when it does. A schedule with a live run is left until then, when overlap can be judged.
// It takes the schedules after an id, and returns the id to go on from, or 0.
func (s *Store) FireAhead(ctx context.Context, at time.Time, afterID int64, limit int, plan Planning) (next int64, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		schedules, err := selectSchedules(ctx, tx, s.using("schedule_due")+
			" WHERE edited = 0 AND next_fire_at = ? AND id > ? ORDER BY id LIMIT ?"+s.dialect.SkipLocked(), sqldb.At(at), afterID, limit)
		if next = 0; err != nil || len(schedules) == 0 {
			return err
		}
		next = schedules[len(schedules)-1].ID
		lanes := make([]string, len(schedules))
		for i, schedule := range schedules {
			lanes[i] = schedule.lane()
		}
		busy, err := s.firstInLanes(ctx, tx, lanes)
		if err != nil {
			return err
		}
		idle := slices.DeleteFunc(schedules, func(s Schedule) bool {
			_, found := busy[s.lane()]
			return found
		})
		due, _, err := s.advance(ctx, tx, idle, at, plan)
		if err != nil {
			return err
		}
		for i := range due {
			due[i].run.notBefore = at
		}
		return s.insertDue(ctx, tx, due, nil)
	})
	return next, err
}

// advance moves locked schedules to their next times, and returns the runs that they are owed.
func (s *Store) advance(ctx context.Context, tx *sql.Tx, schedules []Schedule, now time.Time, plan Planning) (due []dueRun, advanced int, err error) {
	alike := map[time.Time][]int64{}
	due = make([]dueRun, 0, len(schedules))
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
		if err := execIn(ctx, tx, "UPDATE schedule"+s.byID()+" SET next_fire_at = ? WHERE id IN", ids, sqldb.At(next)); err != nil {
			return nil, 0, err
		}
	}
	return due, advanced, nil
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
	return s.insertDue(ctx, tx, due, ahead)
}

// insertDue is queueDue, given the run that is first in each busy lane.
func (s *Store) insertDue(ctx context.Context, tx *sql.Tx, due []dueRun, ahead map[string]int64) error {
	rows, taken, skips := make([]Run, len(due)), make(map[string]bool, len(due)), false
	for i, d := range due {
		run := d.run
		first, busy := ahead[run.Lane]
		if first != 0 && d.droppable && d.skip == "" {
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
