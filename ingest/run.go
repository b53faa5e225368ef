package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/registry"
)

// A feedRun is one run of a feed.
type feedRun struct {
	*Loader
	run     *registry.Run
	req     Request
	at      time.Time // what dates in paths count from
	started time.Time
	groups  [][]Source
	board   *board

	// Each is opened when a source first asks for it.
	tables      map[tableRef]func() (*table.Table, error)
	rejectTable func() (*table.Table, error)

	servers map[string]remote.Server
	mu      sync.Mutex // guards servers
}

func (l *Loader) newRun(ctx context.Context, run *registry.Run, req Request) *feedRun {
	r := &feedRun{
		Loader: l, run: run, req: req, at: cmp.Or(req.Date, run.ScheduledAt), started: time.Now(), groups: l.groups(req),
		tables: map[tableRef]func() (*table.Table, error){}, servers: map[string]remote.Server{},
	}
	lazily := func(ref tableRef) func() (*table.Table, error) {
		return sync.OnceValues(func() (*table.Table, error) { return l.inspect(ctx, ref) })
	}
	r.rejectTable = lazily(tableRef{name: "ingest_reject"})
	for _, group := range r.groups {
		r.tables[group[0].ref()] = lazily(group[0].ref())
	}
	r.board = newBoard(run, r.groups)
	return r
}

func (r *feedRun) close() {
	for _, server := range r.servers {
		_ = server.Close() // every download has been checked already
	}
}

// byHand reports whether the request's file stands for a source's download.
func (r *feedRun) byHand(source string) bool {
	return r.req.File != "" && (r.req.Source == "" || r.req.Source == source)
}

func (r *feedRun) server(source Source) (server remote.Server, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	name := source.Server
	if r.byHand(source.Name) {
		name = ""
	}
	switch server = r.servers[name]; {
	case server != nil:
	case name == "":
		server = remote.Folder(filepath.Dir(r.req.File))
	default:
		if server, err = remote.New(r.settings.Servers[name]); err != nil {
			return nil, fmt.Errorf("server %s: %w", name, err)
		}
	}
	r.servers[name] = server
	return server, nil
}

// load loads one source, or the sources of one snapshot.
func (r *feedRun) load(ctx context.Context, group []Source) error {
	t, err := r.tables[group[0].ref()]()
	if err != nil {
		return err
	}
	sources := make([]*source, len(group))
	for i, settings := range group {
		if sources[i], err = r.newSource(ctx, settings, t); err != nil {
			return blame(settings.Name, err)
		}
	}
	for try := 1; ; try++ {
		if group[0].Mode == table.Snapshot {
			err = r.loadSnapshot(ctx, sources)
		} else {
			err = r.loadEach(ctx, sources[0])
		}
		if ctx.Err() != nil || !sources[0].triesAgain(err, try) {
			return err
		}
		r.run.Log.WarnContext(ctx, "trying again", "source", group[0].Name, "error", err)
		if err := pause(ctx, sources[0].pollInterval()); err != nil {
			return err
		}
	}
}

// triesAgain reports whether a failure may pass: a few times where something moved under the
// load, and until the deadline where the trouble is on the server.
func (s *source) triesAgain(err error, tries int) bool {
	if tries < 3 && (errors.Is(err, remote.ErrChanged) || errors.Is(err, table.ErrChanged)) {
		return true
	}
	return time.Now().Before(s.deadline()) && (errors.Is(err, remote.ErrChanged) || errors.Is(err, remote.ErrUnreachable))
}

// A sourceError is the fault of one source among those that share a snapshot.
type sourceError struct {
	source string
	error
}

func (e *sourceError) Unwrap() error { return e.error }

func blame(source string, err error) error {
	if _, blamed := errors.AsType[*sourceError](err); blamed || err == nil {
		return err
	}
	return &sourceError{source, err}
}

// finish records how a group's sources ended, and words its error for the run.
func (r *feedRun) finish(ctx context.Context, group []Source, err error) error {
	if cause := context.Cause(ctx); err != nil && cause != nil && errors.Is(err, ctx.Err()) {
		err = cause
	}
	var names []string
	for _, source := range group {
		names = append(names, source.Name)
	}
	culprit := strings.Join(names, " and ")
	blamed, isBlamed := errors.AsType[*sourceError](err)
	if isBlamed {
		culprit = blamed.source
	}
	for _, name := range names {
		switch {
		case err == nil:
		case isBlamed && name != culprit:
			r.board.conclude(name, Failed, fmt.Sprintf("not loaded, since source %s, which shares its scope, failed", culprit))
		default:
			r.board.conclude(name, Failed, err.Error())
		}
		summary := r.board.end(name)
		r.run.Log.InfoContext(ctx, "source "+string(summary.Outcome), "source", name, "file", summary.File, "read", summary.Read, "inserted", summary.Inserted,
			"updated", summary.Updated, "deleted", summary.Deleted, "rejected", summary.Rejected, "reason", summary.Reason)
		r.saveStatus(ctx, name, summary)
	}
	if err != nil {
		return fmt.Errorf("feed %s, source %s: %w", r.req.Feed, culprit, err)
	}
	return nil
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
