package cli

import (
	"context"
	"errors"
	"io"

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

func (a *app) close() error {
	if a.daemon == nil {
		return nil
	}
	return a.daemon.Close()
}
