package planner

import (
	"slices"
	"time"

	"example.com/schedulerd/internal/cron"
	"example.com/schedulerd/internal/store"
)

const (
	// A time is missed, rather than late, if it passed while the planner was down, or is
	// older than patience, or is older than promptly and the next one is due as well.
	patience = time.Minute
	promptly = 5 * time.Second

	// Of the times that were missed, this many of the latest get a row each. One more row
	// stands for all that came before them.
	maxCatchUp  = 1000
	maxRecorded = 100
)

// fire decides what becomes of each time from a schedule's next_fire_at until now.
// The planner has been up since awake.
func (p Plan) fire(policy string, first, now, awake time.Time) store.Firing {
	firing := store.Firing{Next: p.Next(now)}
	if p.hasCalendar && !p.firesAt(first) { // the day was removed after the time was worked out
		if first = p.Next(first); first.IsZero() || first.After(now) {
			return firing
		}
	}
	limit := maxRecorded
	if policy == store.MisfireRunAll {
		limit = maxCatchUp
	}
	times := p.lastTimes(first, now, limit)
	if times[0].After(first) {
		firing.Fires = append(firing.Fires, store.Fire{At: first, Skip: "missed, as was every later time before " +
			times[0].In(p.Zone).Format(time.RFC3339) + ": too many to run or to list"})
	}
	missed := countMissed(times, now, awake)
	for i, at := range times {
		fire := store.Fire{At: at}
		switch {
		case i >= missed:
		case policy == store.MisfireRunAll, policy == store.MisfireRunOnce && i == missed-1:
			fire.CatchUp = true
		default:
			fire.Skip = "missed, and misfire is " + policy
		}
		firing.Fires = append(firing.Fires, fire)
	}
	return firing
}

func countMissed(times []time.Time, now, awake time.Time) int {
	for i, at := range times {
		late, overtaken := now.Sub(at), i+1 < len(times)
		if awake.Sub(at) <= time.Second && late <= patience && (late <= promptly || !overtaken) {
			return i
		}
	}
	return len(times)
}

// lastTimes lists first and the fires after it until now, or only the last limit of them.
func (p Plan) lastTimes(first, now time.Time, limit int) []time.Time {
	var times []time.Time
	for at := first; len(times) <= limit; at = p.Next(at) {
		if at.IsZero() || at.After(now) {
			return times
		}
		times = append(times, at)
	}
	// There may be millions, so go back from the end instead.
	times = times[:0]
	for until := now; len(times) < limit; until = times[len(times)-1].Add(-time.Second) {
		times = append(times, cron.Latest(p.times, first, until))
	}
	slices.Reverse(times)
	return times
}
