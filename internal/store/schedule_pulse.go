package store

import (
	"context"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

const (
	// crowd is how many schedules must share a time for them to be queued ahead of it.
	crowd = 500
	// lead is how far ahead. With a poll, it is within the two seconds that an edit may take.
	lead = 1500 * time.Millisecond
)

// A Pulse says what a planner has to do. Reading one costs a few index probes.
type Pulse struct {
	Due       bool      // a schedule's time has come
	Next      time.Time // the earliest time that has not
	Crowd     time.Time // a time, over a second away, that is worth [Store.FireAhead]
	Edited    bool      // a schedule needs validating
	Inserted  bool      // a run was inserted by hand
	Cancelled bool      // a queued run was cancelled
	Signalled bool      // a parent in run_after has ended
}

// Pulse reads the pulse, and sets the store's clock by the database's.
func (s *Store) Pulse(ctx context.Context) (p Pulse, err error) {
	schedules := " FROM schedule" + s.using("schedule_due") + " WHERE edited = "
	queued := " FROM job_instance" + s.using("job_instance_queue") + " WHERE state = 'queued' AND cancel_requested"
	asked, now := time.Now(), s.Now()
	var clock time.Time
	soon := now.Add(lead).Truncate(time.Second)
	err = s.db.QueryRowContext(ctx, "SELECT "+s.dialect.Now()+
		", EXISTS (SELECT 1"+schedules+"0 AND next_fire_at <= ?)"+
		", (SELECT next_fire_at"+schedules+"0 AND next_fire_at > ? ORDER BY next_fire_at LIMIT 1)"+
		", (SELECT next_fire_at"+schedules+"0 AND next_fire_at = ? AND ? LIMIT 1 OFFSET ?)"+
		", EXISTS (SELECT 1"+schedules+"1)"+
		", EXISTS (SELECT 1"+queued+" = 0 AND ready_at = "+byHand+")"+
		", EXISTS (SELECT 1"+queued+" > 0)"+
		", EXISTS (SELECT 1 FROM schedule_signal)", sqldb.At(now), sqldb.At(now), sqldb.At(soon), soon.Sub(now) > time.Second, crowd-1,
	).Scan(sqldb.Into(&clock), &p.Due, sqldb.Into(&p.Next), sqldb.Into(&p.Crowd), &p.Edited, &p.Inserted, &p.Cancelled, &p.Signalled)
	if err == nil {
		s.observeClock(asked, clock)
	}
	return p, err
}
