package planner

import (
	"cmp"
	"context"
	"errors"
	"time"

	"example.com/schedulerd/internal/store"
)

// maxError keeps schedule.error readable whatever a row holds.
const maxError = 4000

// judge works out the standing of each row that this node can validate.
func (c *Checker) judge(ctx context.Context, rows []store.Schedule) ([]store.Verdict, error) {
	verdicts := make([]store.Verdict, 0, len(rows))
	now := c.store.Now()
	for _, row := range rows {
		plan, entry, err := c.check(ctx, row)
		if refusal, ok := errors.AsType[*Invalid](err); ok {
			verdicts = append(verdicts, refuse(row, refusal))
		} else if err == nil {
			verdicts = append(verdicts, accept(row, plan, entry, now))
		} else if !errors.Is(err, errElsewhere) {
			return nil, err
		}
	}
	return verdicts, nil
}

// refuse stops a row. One that nobody edited, as when the only node with its job is
// restarting, keeps its place: what it misses meanwhile is then handled as downtime.
func refuse(row store.Schedule, refusal *Invalid) store.Verdict {
	verdict := store.Verdict{Schedule: row, Standing: store.Standing{Error: store.Clip(refusal.Error(), maxError)}}
	if !row.Edited {
		verdict.Standing.ResumeAt = cmp.Or(row.NextFireAt, row.ResumeAt)
	}
	return verdict
}

// accept gives a valid row its next fire.
func accept(row store.Schedule, plan Plan, entry string, now time.Time) store.Verdict {
	verdict := store.Verdict{Schedule: row, Standing: store.Standing{Entry: entry}}
	if !row.Enabled {
		return verdict
	}
	next, pending := plan.Next(now), cmp.Or(row.NextFireAt, row.ResumeAt)
	switch {
	case pending.IsZero() || pending.After(now):
	case !row.Edited:
		next = pending
	case now.Sub(pending) > promptly:
		verdict.Missed = []store.Fire{{At: pending, Skip: "this and any later time until " + now.In(plan.Zone).Format(time.RFC3339) +
			" was missed, and an edited schedule starts from now"}}
	case plan.firesAt(pending):
		next = pending // an edit at the very moment of a fire does not cost it
	}
	verdict.Standing.NextFireAt = next.UTC()
	return verdict
}
