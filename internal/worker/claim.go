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
	var expected bool
	for ctx.Err() == nil {
		var wait time.Duration
		ok := w.attempt(ctx, "claim runs", func(ctx context.Context) (err error) {
			wait, err = w.claim(ctx, expected)
			return err
		})
		w.lastTurn.Store(new(time.Now()))
		wake := w.wake
		if !ok {
			w.strays.Store(true) // a commit may have gone through unheard
			wait, wake = poll, nil
		}
		if expected = wait == 0; w.rushing.Swap(expected) && !expected {
			w.pool.news.raise()
		}
		if expected {
			w.awaitRoom()
			continue
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-time.After(wait):
		}
	}
	w.rushing.Store(false)
	if w.strays.Load() {
		w.attempt(context.WithoutCancel(ctx), "put back runs", w.unclaimStrays)
	}
}

// awaitRoom gives short jobs a moment to end, which spares a claim for a handful of workers.
func (w *Worker) awaitRoom() {
	for deadline := time.After(2 * time.Millisecond); w.pool.load().busy > w.config.Load().settings.workers()/4; {
		select {
		case <-deadline:
			return
		case <-w.wake:
		}
	}
}

// claim starts as many ready runs as there are workers free, and says how long to wait
// for more. Unless some are expected, it looks before it takes any lock.
func (w *Worker) claim(ctx context.Context, expected bool) (wait time.Duration, err error) {
	if w.strays.Swap(false) {
		if err := w.unclaimStrays(ctx); err != nil {
			return 0, err
		}
	}
	t, config, load := w.keeper.term.Load(), w.config.Load(), w.pool.load()
	claim := store.Claim{
		Node: t.node, Abilities: config.abilities, Repeatable: config.repeatable,
		Limit: min(config.settings.workers()-load.busy, batch), Share: config.settings.share(), Held: w.pool.groups(),
	}
	if claim.Limit <= 0 || load.unrecorded >= maxUnrecorded || !t.holds() {
		return poll, nil
	}
	if !expected {
		ready, err := w.store.NextReady(ctx, claim, w.store.Now().Add(poll))
		if err != nil || ready.IsZero() {
			return poll, err
		}
		if wait := ready.Sub(w.store.Now()); wait > 0 {
			return wait, nil
		}
	}
	runs, more, err := w.store.Claim(ctx, claim)
	if !t.holds() {
		w.strays.Store(true) // they may be another node's by now
		return poll, err
	}
	for _, run := range runs {
		go w.admit(t, run).execute(config.bind(run))
	}
	if more {
		return 0, err
	}
	return poll, err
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
