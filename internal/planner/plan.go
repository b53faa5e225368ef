package planner

import (
	"errors"
	"fmt"
	"time"

	"example.com/schedulerd/internal/cron"
)

// MaxBackfill is the most runs that one backfill queues.
const MaxBackfill = 10_000

// A Plan is when a schedule fires.
type Plan struct {
	Zone *time.Location

	times       cron.Schedule // nil if the schedule runs after others
	hasCalendar bool
}

// Next is the first fire after a time, or zero if there is none.
func (p Plan) Next(after time.Time) time.Time {
	if p.times == nil {
		return time.Time{}
	}
	return p.times.Next(after)
}

// firesAt reports whether t is one of the plan's times.
func (p Plan) firesAt(t time.Time) bool { return p.Next(t.Add(-time.Nanosecond)).Equal(t) }

// Between lists the fires from one time to another, both included, for a backfill. A span
// that starts in the past ends now at the latest: the fires to come will run when they do.
func (p Plan) Between(from, to time.Time) ([]time.Time, error) {
	if p.times == nil {
		return nil, errors.New("the schedule has no times of its own; backfill the schedules in its run_after, and it will follow")
	}
	if now := time.Now(); from.Before(now) && to.After(now) {
		to = now
	}
	span := from.In(p.Zone).Format(time.RFC3339) + " and " + to.In(p.Zone).Format(time.RFC3339)
	var times []time.Time
	for at := p.Next(from.Add(-time.Nanosecond)); !at.IsZero() && !at.After(to); at = p.Next(at) {
		if len(times) == MaxBackfill {
			return nil, fmt.Errorf("the schedule fires more than %d times between %s; backfill a shorter span", MaxBackfill, span)
		}
		times = append(times, at)
	}
	if len(times) == 0 {
		return nil, fmt.Errorf("the schedule does not fire between %s", span)
	}
	return times, nil
}
