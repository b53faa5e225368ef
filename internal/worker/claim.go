package worker

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/registry"
)

// maxUnrecorded stops a node from running far ahead of what it has been able to record.
const maxUnrecorded = 20_000

func (w *Worker) claimLoop(ctx context.Context) {
	var more bool
	for ctx.Err() == nil {
		ok := w.attempt(ctx, "claim runs", func(ctx context.Context) (err error) {
			more, err = w.claim(ctx, more)
			return err
		})
		w.lastTurn.Store(new(time.Now()))
		wake := w.wake
		if !ok {
			w.strays.Store(true) // a commit may have gone through unheard
			wake = nil
		} else if more {
			continue
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-time.After(poll):
		}
	}
	if w.strays.Load() {
		w.attempt(context.WithoutCancel(ctx), "put back runs", w.unclaimStrays)
	}
}

// claim starts as many ready runs as there are workers free, and reports whether more may
// be ready. Unless some are expected, it looks before it takes any lock.
func (w *Worker) claim(ctx context.Context, expected bool) (more bool, err error) {
	if w.strays.Swap(false) {
		if err := w.unclaimStrays(ctx); err != nil {
			return false, err
		}
	}
	t, config, load := w.keeper.term.Load(), w.config.Load(), w.pool.load()
	claim := store.Claim{
		Node: t.node, Abilities: config.abilities, Repeatable: config.repeatable,
		Limit: min(config.settings.workers()-load.busy, batch), Share: config.settings.share(), Held: w.pool.groups(),
	}
	if claim.Limit <= 0 || load.unrecorded >= maxUnrecorded || !t.holds() {
		return false, nil
	}
	if !expected {
		if found, err := w.store.Claimable(ctx, claim); !found {
			return false, err
		}
	}
	runs, more, err := w.store.Claim(ctx, claim)
	if !t.holds() {
		w.strays.Store(true) // they may be another node's by now
		return false, err
	}
	for _, run := range runs {
		go w.admit(t, run).execute(config.bind(run))
	}
	return more, err
}

// bind leaves the decoding of params to the run's own goroutine, where a panic is caught.
func (c *config) bind(run store.Run) registry.Func {
	return func(ctx context.Context, r *registry.Run) error {
		job, ok := c.jobs.Job(run.JobKey)
		if !ok {
			return fmt.Errorf("this node has no job %q", run.JobKey)
		}
		fn, err := job.Bind([]byte(run.Params))
		if err != nil {
			return err
		}
		return fn(ctx, r)
	}
}

// compare holds the runs that this node knows against those that the database says are
// its own. It stops any that were cancelled or taken away, and returns any that it does not know.
func (w *Worker) compare(ctx context.Context, node string) (strays []int64, err error) {
	known := w.pool.list() // first: each of these was claimed before the database is asked
	held, err := w.store.Holdings(ctx, node)
	if err != nil {
		return nil, err
	}
	for _, e := range known {
		if cancelled, ours := held[e.run.ID]; cancelled {
			e.cancel(registry.ErrCancelled)
		} else if !ours && e.run.Node == node {
			e.cancel(registry.ErrLost)
		}
		delete(held, e.run.ID)
	}
	return slices.Collect(maps.Keys(held)), nil
}

// watch cannot tell a stray from a run that is being claimed, so it leaves that to the claiming loop.
func (w *Worker) watch(ctx context.Context) error {
	strays, err := w.compare(ctx, w.keeper.term.Load().node)
	if len(strays) > 0 {
		w.strays.Store(true)
	}
	return err
}

func (w *Worker) unclaimStrays(ctx context.Context) error {
	node := w.keeper.term.Load().node
	strays, err := w.compare(ctx, node)
	if err != nil {
		return err
	}
	return w.store.Unclaim(ctx, node, strays)
}
