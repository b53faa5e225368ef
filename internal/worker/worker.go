// Package worker claims queued runs, holds their lease, runs them and records how they went.
package worker

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"example.com/schedulerd/internal/chores"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/registry"
)

const (
	// poll is how soon a run queued by another process is noticed, and how often progress is written.
	poll = 250 * time.Millisecond
	// batch is the most runs that one transaction claims or records.
	batch = 500
	// stepTimeout keeps a stalled connection from stalling a loop.
	stepTimeout = 15 * time.Second
)

// Options are what a worker works with.
type Options struct {
	Store    *store.Store
	Jobs     *registry.Registry
	Settings Settings
	Zone     *time.Location // of the runs that name none
	Log      *slog.Logger
	// Owner is the mark that this process gave sqldb.Open.
	Owner   string
	Version string
	// JobDB is the main database as jobs get it. It defaults to the store's pool.
	JobDB *sql.DB
	// Databases, if set, lists the others in which a lost node's connections are killed.
	Databases func() []*sql.DB
	// Finished, if set, is told of each run as it ends. It must not block.
	Finished func(Finished)
	// Ended, if set, is called once endings have been recorded. It must not block.
	Ended func()
}

// Finished is a run that has ended on this node.
type Finished struct {
	Schedule string
	JobKey   string
	Cause    store.Cause
	Attempt  int
	Result   store.Result
	Duration time.Duration
	Lag      time.Duration // from scheduled_at to started_at
}

type config struct {
	jobs       *registry.Registry
	settings   Settings
	zone       *time.Location
	abilities  store.Abilities
	repeatable []string
}

// A Worker is the part of a node that runs jobs.
type Worker struct {
	options Options
	store   *store.Store
	log     *slog.Logger
	config  atomic.Pointer[config]
	keeper  *keeper
	pool    *pool
	zones   sync.Map // name -> *time.Location

	wake       signal
	strays     atomic.Bool // the database may have runs as this node's that it does not know of
	rushing    atomic.Bool // runs are ready faster than they can be claimed
	crowdedOut atomic.Bool // the last attempt to record met SQLite's other writer
	lastTurn   atomic.Pointer[time.Time]
	outages    rate.Sometimes
	// patience is how long a job has to return once its context has ended.
	patience time.Duration
}

// A signal wakes one loop. Raising it never blocks.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// New returns a worker that has not yet joined.
func New(o Options) *Worker {
	o.JobDB = cmp.Or(o.JobDB, o.Store.DB())
	w := &Worker{
		options: o, store: o.Store, log: o.Log, pool: newPool(),
		wake: make(signal, 1), outages: rate.Sometimes{Interval: 30 * time.Second}, patience: 10 * time.Second,
	}
	w.keeper = newKeeper(w, store.NodeServe)
	w.Reload(o.Jobs, o.Settings, o.Zone)
	w.lastTurn.Store(new(time.Now()))
	return w
}

// Reload puts new jobs and settings in force for the runs that start from now.
// The length of the lease stays as it was.
func (w *Worker) Reload(jobs *registry.Registry, settings Settings, zone *time.Location) {
	c := &config{jobs: jobs, settings: settings, zone: cmp.Or(zone, time.UTC), abilities: store.Abilities{}}
	if jobs != nil {
		for _, job := range jobs.Jobs() {
			c.abilities[job.Key()] = job.Entries()
			if job.Repeatable() {
				c.repeatable = append(c.repeatable, job.Key())
			}
		}
	}
	w.config.Store(c)
	w.Wake()
}

// Wake spares a run that this process has queued the wait for a poll.
func (w *Worker) Wake() { w.wake.raise() }

// LastTurn is when the claiming loop last came round, whether or not the database answered.
func (w *Worker) LastTurn() time.Time { return *w.lastTurn.Load() }

// Join registers the node, so that planners know what it can run. Call it before Run.
func (w *Worker) Join(ctx context.Context) error { return w.keeper.join(ctx) }

// Run claims and runs jobs until ctx ends, outlasting any failure of the database. Then
// it waits out the grace, interrupts what is left, records the results and leaves.
func (w *Worker) Run(ctx context.Context) error {
	return w.serve(ctx, func() {
		w.claimLoop(ctx)
		w.drain()
	})
}

// serve keeps the lease and the records while work runs, and leaves afterwards.
func (w *Worker) serve(ctx context.Context, work func()) error {
	ctx = context.WithoutCancel(ctx)
	defer w.keeper.leave(ctx)
	background, stop := context.WithCancel(ctx)
	defer stop()
	stopTimers, err := w.startTimers(background)
	if err != nil {
		return err
	}
	var recorder sync.WaitGroup
	recorder.Go(func() { w.recordLoop(background) })

	work()
	err = w.awaitRecords()
	stop()
	recorder.Wait()
	return errors.Join(err, stopTimers())
}

func (w *Worker) startTimers(ctx context.Context) (stop func() error, err error) {
	every := func(interval time.Duration, step string, do func(context.Context) error) chores.Chore {
		return chores.Chore{Every: interval, Do: func() { w.attempt(ctx, step, do) }}
	}
	return chores.Start(
		every(w.keeper.tick(), "renew the lease", w.keeper.renew),
		every(w.keeper.tick(), "take over from lost nodes", w.reap),
		every(2*poll, "look for cancels", w.watch))
}

// attempt does one step against the database, and reports whether it worked.
func (w *Worker) attempt(ctx context.Context, step string, do func(context.Context) error) bool {
	bounded, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	err := do(bounded)
	if err != nil && ctx.Err() == nil && !w.store.CrowdedOut(err) {
		w.outages.Do(func() { w.log.Warn("the worker failed and will try again", "step", step, "error", err) })
	}
	return err == nil
}
