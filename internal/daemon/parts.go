package daemon

import (
	"database/sql"
	"slices"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/internal/config"
	"example.com/schedulerd/internal/filestore"
	"example.com/schedulerd/internal/filetask"
	"example.com/schedulerd/jobs"
	"example.com/schedulerd/registry"
)

// Parts are what one config makes. A run keeps the parts that it started with.
type Parts struct {
	Config    *config.Config
	Databases map[string]*sql.DB // for the built-in jobs, with the main one under ""
	Feeds     *ingest.Loader
	Tasks     *filetask.Service
	Jobs      *registry.Registry
}

func (d *Daemon) assemble(cfg *config.Config) (*Parts, error) {
	p := &Parts{Config: cfg, Databases: map[string]*sql.DB{}}
	compiledIn, err := registry.New(d.options.Extra...)
	if err != nil {
		return nil, err
	}
	for name, location := range cfg.Locations() {
		if p.Databases[name], err = d.pools.forData(location); err != nil {
			return nil, err
		}
	}
	p.Feeds = ingest.New(ingest.Settings{Feeds: cfg.Feeds, Servers: cfg.Servers, Databases: p.Databases, Zone: cfg.Zone, TempDir: d.scratch.dir})
	files, err := filestore.Open(cfg.Tasks.StoreLocation(cfg.Dir, cfg.StateDir))
	if err != nil {
		return nil, cfg.Fault(err)
	}
	p.Tasks, err = filetask.New(filetask.Options{
		Settings: cfg.Tasks, Store: d.Store, Files: files, Databases: p.Databases, Zone: cfg.Zone,
		Imports: compiledIn.Imports(), Exports: compiledIn.Exports(), TempDir: d.scratch.dir, Wake: d.wake,
	})
	if err != nil {
		return nil, cfg.Fault(err)
	}
	configured, err := jobs.Configured(cfg.Jobs, cfg.Dir, p.Databases)
	if err != nil {
		return nil, cfg.Fault(err)
	}
	p.Jobs, err = registry.New(slices.Concat([]registry.Definition{jobs.Ingest(p.Feeds)}, p.Tasks.Jobs(), configured, d.options.Extra)...)
	return p, err
}
