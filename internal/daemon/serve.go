package daemon

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/planner"
	"example.com/schedulerd/internal/web"
	"example.com/schedulerd/internal/web/metrics"
	"example.com/schedulerd/internal/worker"
)

// ServeOptions connect a serving node to its caller.
type ServeOptions struct {
	// Reload asks for the config file to be read again.
	Reload <-chan os.Signal
	// Ready is called once the node takes work, with the console's address, if it has one.
	Ready func(url string)
}

// A node is the loops of a serving process.
type node struct {
	*Daemon
	planning *planner.Planner
	worker   *worker.Worker
	notifier *notify.Dispatcher
	metrics  *metrics.Metrics
	web      *web.Server // nil if HTTP is off
}

// Serve runs schedules until ctx ends. It then stops claiming, lets live runs finish
// within shutdown_grace, and returns once their results are recorded.
func (d *Daemon) Serve(ctx context.Context, o ServeOptions) error {
	group, ctx := errgroup.WithContext(ctx)
	n, err := d.join(ctx)
	if err != nil {
		return err
	}
	// HTTP, alerts and the watchdog outlast the last run.
	untilDrained, drained := context.WithCancel(context.WithoutCancel(ctx))
	defer drained()
	group.Go(func() error { defer drained(); return n.worker.Run(ctx) })
	group.Go(func() error { return n.planning.Run(ctx) })
	group.Go(func() error { return n.tidy(ctx) })
	group.Go(func() error { return n.reloadOn(ctx, o.Reload) })
	group.Go(func() error { return n.notifier.Run(untilDrained) })
	var url string
	if n.web != nil {
		url = n.web.URL()
		group.Go(func() error { return n.web.Serve(untilDrained) })
	}
	group.Go(func() error {
		return supervise(untilDrained, ctx.Done(), d.options.Log, map[string]func() time.Time{"planner": n.planning.LastTurn, "worker": n.worker.LastTurn})
	})
	d.options.Log.Info("serving", "version", d.options.Version, "database", d.Config.Database, "timezone", d.Config.Zone, "console", url)
	if o.Ready != nil {
		o.Ready(url)
	}
	return group.Wait()
}

// join makes the loops and announces the node, without starting them.
func (d *Daemon) join(ctx context.Context) (*node, error) {
	cfg, log := d.Config, d.options.Log
	if err := d.scratch.create(); err != nil {
		return nil, err
	}
	n := &node{Daemon: d, metrics: metrics.New(d.Ops, d.options.Version, log)}
	n.metrics.Expect(d.Jobs.Keys())
	options := d.workerOptions()
	options.Finished = n.metrics.Finished
	n.worker = worker.New(options)
	n.notifier = notify.New(notify.Options{Queue: d.Store, Targets: cfg.Notify, Zone: cfg.Zone, Log: log})
	n.planning = planner.New(planner.Options{
		Store: d.Store, Jobs: d.Jobs, Settings: cfg.Planning, Log: log, Queued: n.worker.Wake,
		Sweeps: []func(context.Context) error{func(ctx context.Context) error { return d.current.Load().Tasks.Sweep(ctx) }},
	})
	d.planner.Store(n.planning)

	var err error
	if cfg.Web.Address() != "" {
		n.web, err = web.Listen(ctx, web.Options{
			Settings: cfg.Web, StateDir: cfg.StateDir, Ops: d.Ops, Store: d.Store,
			Metrics: n.metrics, Stopping: ctx.Done(), Version: d.options.Version, Log: log,
		})
		if err != nil {
			return nil, err
		}
	}
	if err = n.notifier.Join(ctx); err == nil {
		err = n.worker.Join(ctx)
	}
	if err != nil && n.web != nil {
		err = errors.Join(err, n.web.Close())
	}
	return n, err
}
