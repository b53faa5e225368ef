// Package daemon wires the other packages into a process, and runs and reloads it.
package daemon

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"

	"example.com/schedulerd/internal/config"
	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/planner"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/internal/worker"
	"example.com/schedulerd/migrations"
	"example.com/schedulerd/registry"
)

// Options are what a process brings beside its config.
type Options struct {
	Extra   []registry.Definition
	Version string
	Log     *slog.Logger
}

// A Daemon is one process's wiring, whether it serves or carries out one command.
type Daemon struct {
	// Parts are those of the config that the process started with. Serving code
	// uses the current ones, which a reload replaces.
	*Parts
	Store *store.Store
	Ops   *ops.Service

	options Options
	pools   *pools
	jobDB   *sql.DB // Run.DB
	scratch *scratch
	current atomic.Pointer[Parts]
	planner atomic.Pointer[planner.Planner] // set while serving
}

// New wires a process. It connects to nothing and writes nothing.
func New(cfg *config.Config, options Options) (*Daemon, error) {
	d := &Daemon{options: options, pools: &pools{owner: sqldb.NewOwner()}}
	d.scratch = newScratch(cfg.StateDir, d.pools.owner)
	// The store has a pool to itself, so that busy jobs cannot starve the scheduler.
	db, err := d.pools.open(cfg.Database, sqldb.Options{MaxConns: storeConns})
	if err != nil {
		return nil, err
	}
	d.Store = store.New(db)
	if d.jobDB, err = d.pools.open(cfg.Database, sqldb.Options{MaxConns: userConns, UserZone: cfg.Zone}); errors.Is(err, sqldb.ErrOffset) {
		return nil, cfg.Fault(fmt.Errorf("timezone: %w", sqldb.ErrOffset))
	} else if err != nil {
		return nil, err
	}
	if d.Parts, err = d.assemble(cfg); err != nil {
		return nil, err
	}
	d.current.Store(d.Parts)
	d.Ops = ops.New(func() ops.Deps {
		p := d.current.Load()
		return ops.Deps{Store: d.Store, Jobs: p.Jobs, Planning: p.Config.Planning, Zone: p.Config.Zone, Feeds: p.Feeds, Tasks: p.Tasks, Wake: d.wake}
	})
	return d, nil
}

// Migrate brings the main database up to this version, and names the migrations that it ran.
func (d *Daemon) Migrate(ctx context.Context) ([]string, error) {
	applied, err := migrations.Apply(ctx, d.Store.DB())
	if err != nil {
		return applied, fmt.Errorf("%s: %w", d.Config.Database, err)
	}
	return applied, nil
}

// RunOne runs one job in this process, leased and recorded like any run, with who started it.
func (d *Daemon) RunOne(ctx context.Context, single worker.Single) (worker.Outcome, error) {
	if err := d.scratch.create(); err != nil {
		return worker.Outcome{}, err
	}
	with := single.With
	single.With = func(ctx context.Context, tx *sql.Tx, id int64) error {
		if err := d.Ops.RecordOwnRun(ctx, ops.LocalActor(), tx, id, single.Run); err != nil || with == nil {
			return err
		}
		return with(ctx, tx, id)
	}
	return worker.RunOne(ctx, d.workerOptions(), single)
}

// Close releases the connections and the temporary files.
func (d *Daemon) Close() error {
	d.scratch.remove()
	return d.pools.close()
}

func (d *Daemon) workerOptions() worker.Options {
	return worker.Options{
		Store: d.Store, Jobs: d.Jobs, Settings: d.Config.Working, Zone: d.Config.Zone, Log: d.options.Log,
		Owner: d.pools.owner, Version: d.options.Version, JobDB: d.jobDB, Databases: d.otherDatabases, Ended: d.wake,
	}
}

// otherDatabases are the pools of the config that is in force, beside the main one.
func (d *Daemon) otherDatabases() (others []*sql.DB) {
	parts := d.current.Load()
	for name := range parts.Config.Databases {
		others = append(others, parts.Databases[name])
	}
	return others
}

func (d *Daemon) wake() {
	if p := d.planner.Load(); p != nil {
		p.Wake()
	}
}
