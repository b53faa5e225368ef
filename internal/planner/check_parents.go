package planner

import (
	"context"
	"errors"
	"strings"
	"time"

	"example.com/schedulerd/internal/store"
)

// checkParents makes sure that each name in run_after is a schedule, that none leads back,
// and that they have a time in common.
func (c *Checker) checkParents(ctx context.Context, row store.Schedule) error {
	parents := row.Parents()
	if len(parents) == 0 {
		return nil
	}
	cycle, err := c.pathBack(ctx, row.Name, parents, map[string]bool{})
	if err != nil {
		return err
	}
	if cycle != nil {
		return invalid("run_after", "%s runs after %s, which is a cycle", row.Name, strings.Join(cycle, ", which runs after "))
	}
	for _, name := range parents {
		if c.named[name] == nil {
			return invalid("run_after", "no schedule is named %q; list names with commas between them", name)
		}
	}
	if len(parents) == 1 {
		return nil
	}
	if names, plans := c.clocksAbove(parents); neverMeet(plans, c.store.Now()) {
		return invalid("run_after", "it needs runs of %s for the same time, and they never fire together; "+
			"give them a time in common, or run one after the other", strings.Join(names, " and "))
	}
	return nil
}

// clocksAbove finds the schedules with a valid cron among the parents and theirs, which pathBack has read.
func (c *Checker) clocksAbove(parents []string) (names []string, plans []Plan) {
	seen := map[string]bool{}
	for i := 0; i < len(parents); i++ {
		name, row := parents[i], c.named[parents[i]]
		if row == nil || seen[name] {
			continue
		}
		seen[name], parents = true, append(parents, row.Parents()...)
		if plan, err := c.Plan(*row); err == nil && plan.times != nil {
			names, plans = append(names, name), append(plans, plan)
		}
	}
	return names, plans
}

// maxLeaps is how many of the rarest plan's fires are tried: 27 years of a daily one.
const maxLeaps = 10_000

// neverMeet moves each plan in turn to its first fire at or after the latest so far, until
// all agree. Plans that run out are not held against the child: they may have met already.
func neverMeet(plans []Plan, at time.Time) bool {
	agreed := 0
	for i := range maxLeaps * len(plans) {
		next := plans[i%len(plans)].Next(at.Add(-time.Nanosecond))
		if !next.Equal(at) {
			at, agreed = next, 0
		}
		if agreed++; agreed == len(plans) || at.IsZero() {
			return false
		}
	}
	return len(plans) > 0
}

// pathBack finds a chain of parents that starts with one of names and ends at the target.
func (c *Checker) pathBack(ctx context.Context, target string, names []string, seen map[string]bool) ([]string, error) {
	for _, name := range names {
		if name == target {
			return []string{name}, nil
		}
		if seen[name] {
			continue
		}
		seen[name] = true
		parent, err := c.schedule(ctx, name)
		if err != nil {
			return nil, err
		}
		if parent == nil {
			continue
		}
		if path, err := c.pathBack(ctx, target, parent.Parents(), seen); err != nil || path != nil {
			return append([]string{name}, path...), err
		}
	}
	return nil, nil
}

func (c *Checker) schedule(ctx context.Context, name string) (*store.Schedule, error) {
	if row, known := c.named[name]; known {
		return row, nil
	}
	row, err := c.store.Schedule(ctx, name)
	switch {
	case errors.Is(err, store.ErrNotFound):
		c.named[name] = nil
	case err != nil:
		return nil, err
	default:
		c.named[name] = &row
	}
	return c.named[name], nil
}
