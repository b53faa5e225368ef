package planner

import (
	"context"
	"time"

	"example.com/schedulerd/internal/store"
)

func (p *Planner) fire(ctx context.Context) (int, error) { return p.store.Fire(ctx, batch, p.firing) }

func (p *Planner) firing(row store.Schedule, now time.Time) (store.Firing, bool) {
	plan, err := p.checker.Plan(row)
	if err != nil || !p.checker.live.Has(row.JobKey, row.Entry) {
		p.doubt.Store(true) // either the checker is behind, or the row is no longer valid
		return store.Firing{}, false
	}
	return plan.fire(row.MisfirePolicy(), row.NextFireAt, now, p.awake), true
}

// A crowd is one pass over the many schedules that share a time which is about to come.
type crowd struct {
	at     time.Time
	after  int64
	passed bool
}

// pending starts a pass if the pulse has seen a new crowd, and reports whether one is under way.
func (c *crowd) pending(seen, now time.Time) bool {
	if seen.After(c.at) {
		*c = crowd{at: seen}
	}
	return !c.passed && c.at.After(now)
}

func (p *Planner) fireAhead(ctx context.Context) (int, error) {
	next, err := p.store.FireAhead(ctx, p.crowd.at, p.crowd.after, batch, func(row store.Schedule, at time.Time) (store.Firing, bool) {
		if row.MisfirePolicy() == store.MisfireSkip {
			return store.Firing{}, false // once queued, it would run however late the nodes came back
		}
		return p.firing(row, at)
	})
	if err != nil {
		return 0, err
	}
	p.crowd.after, p.crowd.passed = next, next == 0
	return 1, nil
}
