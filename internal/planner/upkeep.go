package planner

import (
	"context"
	"slices"
	"time"

	"example.com/schedulerd/internal/chores"
)

const (
	// strandedAfter is long enough for a rolling restart to bring a job back.
	strandedAfter = 5 * time.Minute
	// purgePause leaves the database to others between batches.
	purgePause = 20 * time.Millisecond
)

// startUpkeep starts the work that every node does on its own timers.
func (p *Planner) startUpkeep(ctx context.Context) (stop func() error, err error) {
	var all []chores.Chore
	every := func(interval time.Duration, step string, do func(context.Context) error) {
		all = append(all, chores.Chore{Every: interval, Do: func() { p.complain(ctx, step, do(ctx)) }})
	}
	every(time.Second, "review schedules", (&reviewer{Planner: p}).review)
	every(2*poll, "admit waiting runs", bounded(p.admit))
	for _, sweep := range p.sweeps {
		every(2*poll, "sweep", bounded(sweep))
	}
	every(strandedAfter, "end stranded runs", bounded(p.strandedEnder()))
	every(time.Minute, "purge history", p.purgeHistory)
	every(time.Hour, "purge removed schedules", func(ctx context.Context) error { return inBatches(ctx, p.store.PurgeRemoved) })
	return chores.Start(all...)
}

func bounded(do func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, stepTimeout)
		defer cancel()
		return do(ctx)
	}
}

func (p *Planner) admit(ctx context.Context) error {
	lanes, err := p.store.AdmitWaiting(ctx)
	if lanes > 0 {
		p.queued()
	}
	return err
}

// strandedEnder aborts the runs that no live node could claim at this call or the one before.
func (p *Planner) strandedEnder() func(context.Context) error {
	var before []int64
	return func(ctx context.Context) error {
		checker, err := p.newChecker(ctx)
		if err != nil {
			return err
		}
		now, err := p.store.Stranded(ctx, checker.live)
		if err != nil {
			return err
		}
		both := slices.DeleteFunc(before, func(id int64) bool { return !slices.Contains(now, id) })
		before = now
		return p.store.EndStranded(ctx, both)
	}
}

func (p *Planner) purgeHistory(ctx context.Context) error {
	keep := p.config.Load().settings.KeepHistory
	if keep == 0 {
		return nil
	}
	var after int64
	return inBatches(ctx, func(ctx context.Context) (more bool, err error) {
		after, err = p.store.PurgeRuns(ctx, after, p.store.Now().Add(-keep))
		return after != 0, err
	})
}

// inBatches calls batch, with pauses, for as long as it reports more to do.
func inBatches(ctx context.Context, batch func(context.Context) (more bool, err error)) error {
	for {
		step, cancel := context.WithTimeout(ctx, stepTimeout)
		more, err := batch(step)
		cancel()
		if err != nil || !more {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(purgePause):
		}
	}
}
