package planner

import (
	"context"
	"errors"
	"strings"

	"example.com/schedulerd/internal/store"
)

// checkParents makes sure that each name in run_after is a schedule, and that none leads back.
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
	return nil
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
