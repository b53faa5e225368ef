// Package ingest loads feeds: it finds a source's files on a server, reads them into
// a table, and keeps a ledger of what it has loaded.
package ingest

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/registry"
)

// Settings is everything that a [Loader] needs.
type Settings struct {
	// Feeds have passed [ValidateFeeds].
	Feeds   map[string]Feed
	Servers map[string]remote.Settings
	// Databases are by name; "" is the main one, which holds the ledger.
	Databases map[string]*sql.DB
	// Zone is that of the dates in files.
	Zone *time.Location
	// TempDir holds downloads, and rows on their way to a table.
	TempDir string
}

// A Loader runs the feeds of one config, and reports on them. It is safe for concurrent use.
type Loader struct {
	settings Settings
	main     *sql.DB
	// gates queue this process's loads of each table, so that they need no connection to wait.
	gates map[tableRef]*semaphore.Weighted
	// turns bounds the loads that hold a connection, and an index in memory.
	turns *semaphore.Weighted
}

const mostTurns = 8

type tableRef struct{ database, name string }

func (o Options) ref() tableRef { return tableRef{o.Database, o.Table} }

// New returns a loader. It does no I/O.
func New(s Settings) *Loader {
	s.Zone, s.TempDir = cmp.Or(s.Zone, time.UTC), cmp.Or(s.TempDir, os.TempDir())
	l := &Loader{settings: s, main: s.Databases[""], gates: map[tableRef]*semaphore.Weighted{}, turns: semaphore.NewWeighted(mostTurns)}
	for _, feed := range s.Feeds {
		for _, source := range feed.sources() {
			l.gates[source.ref()] = semaphore.NewWeighted(1)
		}
	}
	return l
}

// Feeds lists the feeds' names in order.
func (l *Loader) Feeds() []string { return slices.Sorted(maps.Keys(l.settings.Feeds)) }

// A Request asks for a feed to be loaded.
type Request struct {
	Feed string
	// Source limits the run to one source, and any that share its snapshot.
	Source string
	// Force overrides the ledger and the guards against an empty or shrunken file.
	Force bool
	// DryRun compares, and writes nothing to the table or the ledger.
	DryRun bool
	// File is a local file that stands for the source's download.
	File string
	// Date stands for the run's scheduled time, unless it is zero.
	Date time.Time
}

// Validate checks that a request names a feed and a source that exist.
func (l *Loader) Validate(req Request) error {
	feed, ok := l.settings.Feeds[req.Feed]
	if !ok {
		return fmt.Errorf("there is no feed %q; the config has %s", req.Feed, cmp.Or(strings.Join(l.Feeds(), ", "), "none"))
	}
	var names []string
	for _, source := range feed.Sources {
		names = append(names, source.Name)
	}
	switch {
	case req.Source != "" && !slices.Contains(names, req.Source):
		return fmt.Errorf("feed %s has no source %q; it has %s", req.Feed, req.Source, strings.Join(names, ", "))
	case req.Source == "" && req.File != "" && len(names) > 1:
		return fmt.Errorf("say which source of feed %s the file is for: %s", req.Feed, strings.Join(names, ", "))
	}
	return nil
}

// Load runs a feed, and reports its progress, summary and message to run. One source
// failing does not stop the others; the error then names each that failed.
func (l *Loader) Load(ctx context.Context, run *registry.Run, req Request) (Summary, error) {
	if err := l.Validate(req); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(l.settings.TempDir, 0o750); err != nil {
		return nil, err
	}
	r := l.newRun(ctx, run, req)
	defer r.close()
	failures := make([]error, len(r.groups))
	var running sync.WaitGroup
	for i, group := range r.groups {
		running.Go(func() { failures[i] = r.finish(ctx, group, safely(func() error { return r.load(ctx, group) })) })
	}
	running.Wait()
	summary := r.board.summary()
	run.SetMessage(summary.message())
	return summary, errors.Join(failures...)
}

// groups parts the sources that a request is for into those that are written together.
func (l *Loader) groups(req Request) [][]Source {
	var groups [][]Source
	for _, source := range l.settings.Feeds[req.Feed].sources() {
		if i := slices.IndexFunc(groups, func(g []Source) bool { return g[0].sharesSnapshot(source.Options) }); i >= 0 {
			groups[i] = append(groups[i], source)
		} else {
			groups = append(groups, []Source{source})
		}
	}
	return slices.DeleteFunc(groups, func(g []Source) bool {
		return req.Source != "" && !slices.ContainsFunc(g, func(s Source) bool { return s.Name == req.Source })
	})
}

func (l *Loader) inspect(ctx context.Context, ref tableRef) (*table.Table, error) {
	return table.Inspect(ctx, l.settings.Databases[ref.database], ref.name)
}

// safely turns a panic into an error. The worker catches only those of a job's own goroutine.
func safely(fn func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	return fn()
}
