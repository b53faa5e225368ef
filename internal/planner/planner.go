// Package planner validates schedules and fires them.
//
// Every node runs a planner. They agree through the database alone: whichever locks
// a due row fires it, and the others pass over it.
package planner

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/registry"
)

const (
	// poll is how soon a write by anyone else is noticed. A fire has a timer of its own.
	poll = 250 * time.Millisecond
	// batch is the most rows that one transaction takes.
	batch = 500
	// stepTimeout keeps a stalled connection from stalling a loop.
	stepTimeout = 15 * time.Second
)

// Options are what a planner works with.
type Options struct {
	Store    *store.Store
	Jobs     *registry.Registry
	Settings Settings
	Log      *slog.Logger
	// Queued, if set, is called when there may be new runs to claim. It must not block.
	Queued func()
	// Sweeps are each called about twice a second, and never delay a fire.
	Sweeps []func(context.Context) error
}

type config struct {
	jobs     *registry.Registry
	settings Settings
}

// A Planner turns schedules into queued runs.
type Planner struct {
	store  *store.Store
	log    *slog.Logger
	queued func()
	sweeps []func(context.Context) error

	config   atomic.Pointer[config]
	stale    atomic.Bool // the firing loop's checker is out of date
	doubt    atomic.Bool // a due schedule could not be fired, so a review is needed
	wake     chan struct{}
	lastTurn atomic.Pointer[time.Time]
	outages  rate.Sometimes

	// Only the firing loop uses these.
	checker *Checker
	edited  []int64 // schedules yet to be validated
	crowd   crowd
	awake   time.Time // since when the database has answered; zero while it does not
}

// New returns a planner that does nothing until it is run.
func New(o Options) *Planner {
	p := &Planner{
		store: o.Store, log: o.Log, queued: o.Queued, sweeps: o.Sweeps,
		wake: make(chan struct{}, 1), outages: rate.Sometimes{Interval: 30 * time.Second},
	}
	if p.queued == nil {
		p.queued = func() {}
	}
	p.Reload(o.Jobs, o.Settings)
	p.lastTurn.Store(new(time.Now()))
	return p
}

// Reload puts new jobs and settings in force. Every schedule is validated again.
func (p *Planner) Reload(jobs *registry.Registry, settings Settings) {
	p.config.Store(&config{jobs: jobs, settings: settings})
	p.stale.Store(true)
}

// Wake spares an edit, a run or a cancel that this process has committed the wait for a poll.
func (p *Planner) Wake() {
	p.queued()
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// LastTurn is when the firing loop last came round, whether or not the database answered.
func (p *Planner) LastTurn() time.Time { return *p.lastTurn.Load() }

// Run plans until ctx ends. It outlasts any failure of the database.
func (p *Planner) Run(ctx context.Context) error {
	stopUpkeep, err := p.startUpkeep(ctx)
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		wait, err := p.turn(ctx)
		p.lastTurn.Store(new(time.Now()))
		if err != nil {
			wait = poll
			if !p.store.CrowdedOut(err) {
				p.awake = time.Time{}
			}
			p.complain(ctx, "plan", err)
		}
		select {
		case <-ctx.Done():
		case <-p.wake:
		case <-time.After(wait):
		}
	}
	return stopUpkeep()
}

func (p *Planner) complain(ctx context.Context, step string, err error) {
	if err != nil && ctx.Err() == nil && !p.store.CrowdedOut(err) {
		p.outages.Do(func() { p.log.Warn("the planner failed and will try again", "step", step, "error", err) })
	}
}

// turn does a batch of each thing that is pending, and says how long to wait for more.
func (p *Planner) turn(ctx context.Context) (wait time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	pulse, err := p.store.Pulse(ctx)
	if err != nil {
		return 0, err
	}
	if p.awake.IsZero() {
		p.awake = p.store.Now()
	}
	if p.stale.Swap(false) || pulse.Edited || pulse.Inserted {
		if p.checker, err = p.newChecker(ctx); err != nil {
			p.stale.Store(true)
			return 0, err
		}
	}
	wait = poll
	for _, step := range []struct {
		pending bool
		do      func(context.Context) (int, error)
	}{
		{pulse.Edited, p.validateEdits},
		{pulse.Due, p.fire},
		{p.crowd.pending(pulse.Crowd, p.store.Now()), p.fireAhead},
		{pulse.Inserted, func(ctx context.Context) (int, error) { return p.store.FillInserted(ctx, p.checker.live, batch) }},
		{pulse.Cancelled, p.store.EndCancelled},
		{pulse.Signalled, func(ctx context.Context) (int, error) { return p.store.Follow(ctx, batch) }},
	} {
		if !step.pending {
			continue
		}
		done, stepErr := step.do(ctx)
		if stepErr != nil {
			err = stepErr // the other steps need not suffer for it
		} else if done > 0 {
			wait = 0
			p.queued()
		}
	}
	if !pulse.Next.IsZero() {
		wait = min(wait, pulse.Next.Sub(p.store.Now()))
	}
	return wait, err
}

func (p *Planner) newChecker(ctx context.Context) (*Checker, error) {
	config := p.config.Load()
	return NewChecker(ctx, p.store, config.jobs, config.settings)
}
