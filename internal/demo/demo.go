// Package demo shows schedulerd at work in a folder, with nothing else installed.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sync/errgroup"

	"example.com/schedulerd/internal/config"
	"example.com/schedulerd/internal/daemon"
	"example.com/schedulerd/internal/sftpserve"
	"example.com/schedulerd/registry"
)

// Options describe a demo.
type Options struct {
	Dir     string
	Once    bool   // exit after the first load
	Program string // how the user calls schedulerd, for the commands to try
	Version string
	Extra   []registry.Definition
	Reload  <-chan os.Signal
	Out     io.Writer
}

// Run serves the demo until ctx ends. A folder from an earlier demo is served as it stands.
func Run(ctx context.Context, o Options) (err error) {
	f := folder(o.Dir)
	resumed, err := f.holdsDemo()
	if err != nil {
		return err
	}
	var server *sftpserve.Server
	if resumed {
		fmt.Fprintf(o.Out, "Going on with the demo in %s. Remove that folder to start afresh.\n", f)
		server, err = f.reopen()
	} else {
		fmt.Fprintf(o.Out, "Writing %s, with SQLite and an SFTP server on loopback.\n", f.config())
		server, err = f.create(ctx)
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	cfg, err := config.Load(f.config())
	if err != nil {
		return err
	}
	if o.Once {
		cfg.Web.Listen = new("")
	}
	log, err := os.OpenFile(f.path("schedulerd.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	d, err := daemon.New(cfg, daemon.Options{Extra: o.Extra, Version: o.Version, Log: daemon.NewLog(log, cfg)})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	if _, err := d.Migrate(ctx); err != nil {
		return err
	}
	return serve(ctx, &story{Options: o, folder: f, daemon: d, resumed: resumed})
}

// serve tells the story beside a real, serving daemon.
func serve(ctx context.Context, s *story) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return s.daemon.Serve(ctx, daemon.ServeOptions{Reload: s.Reload, Ready: func(url string) {
			group.Go(func() error {
				if err := s.tell(ctx, url); err != nil && ctx.Err() == nil {
					return err
				}
				if s.Once {
					stop()
				}
				return nil
			})
		}})
	})
	return group.Wait()
}
