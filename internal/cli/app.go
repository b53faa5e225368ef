package cli

import (
	"context"
	"errors"
	"io"
	"os"

	"example.com/schedulerd/internal/config"
	"example.com/schedulerd/internal/daemon"
	"example.com/schedulerd/registry"
)

// An app is what every command shares.
type app struct {
	extra      []registry.Definition
	stdout     io.Writer
	stderr     io.Writer
	configPath string
	json       bool
	parsed     bool           // the command line was understood
	daemon     *daemon.Daemon // once wired
}

// wire reads the config and wires the process, without touching the database.
func (a *app) wire() (*daemon.Daemon, error) {
	cfg, err := config.Load(a.configPath)
	if err == nil {
		a.daemon, err = daemon.New(cfg, daemon.Options{Extra: a.extra, Version: buildVersion(), Log: daemon.NewLog(a.stderr, cfg)})
	}
	if _, ok := errors.AsType[*config.Error](err); ok {
		return nil, usage(err)
	}
	return a.daemon, err
}

// open is wire, with the database reached and migrated.
func (a *app) open(ctx context.Context) (*daemon.Daemon, error) {
	d, err := a.wire()
	if err == nil {
		_, err = d.Migrate(ctx)
	}
	return d, err
}

// openExisting is open, except that with no config it makes no database. A schedule that
// was added from the wrong folder would otherwise land in one that nothing serves.
func (a *app) openExisting(ctx context.Context) (*daemon.Daemon, error) {
	d, err := a.wire()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(d.Config.Database.File()); d.Config.Path == "" && os.IsNotExist(err) {
		return nil, usagef("this folder has no %s and no database; name the config with -c, or start one here with `schedulerd migrate`", config.DefaultPath)
	}
	_, err = d.Migrate(ctx)
	return d, err
}

func (a *app) close() error {
	if a.daemon == nil {
		return nil
	}
	return a.daemon.Close()
}
