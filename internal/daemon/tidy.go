package daemon

import (
	"context"
	"time"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/internal/chores"
)

// tidy does the node's housekeeping, hourly, until ctx ends. Each chore
// is safe on every node at the same time, and one that fails waits for the next hour.
func (n *node) tidy(ctx context.Context) error {
	hourly := func(after time.Duration, failure string, do func(context.Context, *Parts) error) chores.Chore {
		return chores.Chore{Every: time.Hour, After: after, Do: func() {
			if err := do(ctx, n.current.Load()); err != nil && ctx.Err() == nil {
				n.options.Log.Warn(failure, "error", err)
			}
		}}
	}
	stop, err := chores.Start(
		hourly(0, "could not mark the file store", func(ctx context.Context, p *Parts) error { return p.Tasks.Announce(ctx, n.pools.owner) }),
		hourly(0, "could not remove expired files", func(ctx context.Context, p *Parts) error { return p.Tasks.Expire(ctx) }),
		hourly(0, "could not remove old rejects", purgeRejects),
		// Nodes that start together have made their marks by then.
		hourly(time.Minute, "file tasks may fail", func(ctx context.Context, p *Parts) error { return p.Tasks.CheckShared(ctx) }))
	if err != nil {
		return err
	}
	<-ctx.Done()
	return stop()
}

func purgeRejects(ctx context.Context, p *Parts) error {
	keep := p.Config.Planning.KeepHistory
	if keep == 0 {
		return nil
	}
	_, err := ingest.PurgeRejects(ctx, p.Databases[""], time.Now().Add(-keep))
	return err
}
