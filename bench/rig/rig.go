// Package rig is what the benchmarks share: servers, the built binary, timing and the report.
package rig

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"example.com/schedulerd/internal/testbed"
)

// A Rig is one run of a benchmark.
type Rig struct {
	Binary string // the built schedulerd
	Dir    string // scratch space, removed at the end
	Long   bool   // whether to run the cases that take many minutes

	filter  *regexp.Regexp
	servers map[string]*testbed.Server
	rows    []Row
}

// Main runs a benchmark and prints its table. It takes the flags -run and -long.
func Main(title string, bench func(ctx context.Context, r *Rig) error) {
	pattern := flag.String("run", "", "run only the cases whose name matches this regular expression")
	long := flag.Bool("long", false, "also run the cases that take many minutes")
	flag.Parse()
	r := &Rig{Long: *long, servers: map[string]*testbed.Server{}}
	err := r.run(*pattern, bench)
	r.print(title)
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchmark failed:", err)
		os.Exit(1)
	}
}

func (r *Rig) run(pattern string, bench func(ctx context.Context, r *Rig) error) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if r.filter, err = regexp.Compile(pattern); err != nil {
		return err
	}
	if r.Dir, err = os.MkdirTemp("", "schedulerd-bench"); err != nil {
		return err
	}
	defer func() {
		r.StopServers()
		err = errors.Join(err, os.RemoveAll(r.Dir))
	}()
	r.Binary = filepath.Join(testbed.Root(), "bin", "schedulerd")
	if err := testbed.Build(ctx, "./cmd/schedulerd", r.Binary); err != nil {
		return err
	}
	return bench(ctx, r)
}

// Wants reports whether -run picks the case.
func (r *Rig) Wants(name string) bool { return r.filter.MatchString(name) }

// Server returns a server with its default durability and a 1 GB buffer pool, plus flags.
// It is started on first use and kept for the same flags.
func (r *Rig) Server(ctx context.Context, engine testbed.Engine, flags ...string) (*testbed.Server, error) {
	key := fmt.Sprint(engine, flags)
	if r.servers[key] == nil {
		flags = slices.Concat([]string{"--innodb-buffer-pool-size=1G", "--max-connections=1000"}, flags)
		server, err := testbed.StartDatabase(ctx, engine, flags...)
		if err != nil {
			return nil, err
		}
		r.servers[key] = server
	}
	return r.servers[key], nil
}

// Database returns a new, empty database: on [Rig.Server], or a file for SQLite.
func (r *Rig) Database(ctx context.Context, engine testbed.Engine, flags ...string) (testbed.Database, error) {
	if engine == testbed.SQLite {
		dir, err := os.MkdirTemp(r.Dir, "sqlite")
		return testbed.SQLiteIn(dir), err
	}
	server, err := r.Server(ctx, engine, flags...)
	if err != nil {
		return testbed.Database{}, err
	}
	return server.NewDatabase(ctx)
}

// StopServers ends every server, so that its background work cannot slow the next case.
func (r *Rig) StopServers() {
	for _, server := range r.servers {
		server.Close()
	}
	clear(r.servers)
}
