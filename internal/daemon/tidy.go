package daemon

import (
	"context"
	"time"

	"github.com/go-co-op/gocron/v2"

	"example.com/schedulerd/ingest"
)

// tidy does the node's housekeeping, hourly, until ctx ends. Each chore
// is safe on every node at the same time, and one that fails waits for the next hour.
func (n *node) tidy(ctx context.Context) error {
	timers, err := gocron.NewScheduler()
	if err != nil {
		return err
	}
	atOnce := gocron.WithStartImmediately()
	for _, chore := range []struct {
		failure string
		first   gocron.StartAtOption
		do      func(context.Context, *Parts) error
	}{
		{"could not mark the file store", atOnce, func(ctx context.Context, p *Parts) error { return p.Tasks.Announce(ctx, n.pools.owner) }},
		{"could not remove expired files", atOnce, func(ctx context.Context, p *Parts) error { return p.Tasks.Expire(ctx) }},
		{"could not remove old rejects", atOnce, purgeRejects},
		// Nodes that start together have made their marks by then.
		{"file tasks may fail", gocron.WithStartDateTime(time.Now().Add(time.Minute)), func(ctx context.Context, p *Parts) error { return p.Tasks.CheckShared(ctx) }},
	} {
		task := gocron.NewTask(func() {
			if err := chore.do(ctx, n.current.Load()); err != nil && ctx.Err() == nil {
				n.options.Log.Warn(chore.failure, "error", err)
			}
		})
		_, err := timers.NewJob(gocron.DurationJob(time.Hour), task, gocron.WithStartAt(chore.first), gocron.WithSingletonMode(gocron.LimitModeReschedule))
		if err != nil {
			return err
		}
	}
	timers.Start()
	<-ctx.Done()
	return timers.Shutdown()
}

func purgeRejects(ctx context.Context, p *Parts) error {
	keep := p.Config.Planning.KeepHistory
	if keep == 0 {
		return nil
	}
	_, err := ingest.PurgeRejects(ctx, p.Databases[""], time.Now().Add(-keep))
	return err
}
