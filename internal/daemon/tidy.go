package daemon

import (
	"context"
	"time"

	"github.com/go-co-op/gocron/v2"

	"example.com/schedulerd/ingest"
)

// tidy does the node's housekeeping, at once and then hourly, until ctx ends. Each chore
// is safe on every node at the same time, and one that fails waits for the next hour.
func (n *node) tidy(ctx context.Context) error {
	timers, err := gocron.NewScheduler()
	if err != nil {
		return err
	}
	for name, chore := range map[string]func(context.Context, *Parts) error{
		"mark the file store":  func(ctx context.Context, p *Parts) error { return p.Tasks.Announce(ctx, n.pools.owner) },
		"remove expired files": func(ctx context.Context, p *Parts) error { return p.Tasks.Expire(ctx) },
		"remove old rejects":   purgeRejects,
	} {
		task := gocron.NewTask(func() {
			if err := chore(ctx, n.current.Load()); err != nil && ctx.Err() == nil {
				n.options.Log.Warn("could not "+name, "error", err)
			}
		})
		_, err := timers.NewJob(gocron.DurationJob(time.Hour), task,
			gocron.WithStartAt(gocron.WithStartImmediately()), gocron.WithSingletonMode(gocron.LimitModeReschedule))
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
