package ingest_test

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/registry"
)

var (
	shanghai = time.FixedZone("CST", 8*3600)
	today    = time.Date(2027, 3, 10, 2, 0, 0, 0, shanghai)
)

// A bed is a database, a folder that stands for a server, and a feed between them.
type bed struct {
	*testing.T
	database testbed.Database
	db       *sql.DB
	dir      string
	settings ingest.Settings
	feed     ingest.Feed
	name     string
	host     *host
	runs     atomic.Int64
	written  int // files so far, so that each is newer than the last
}

// onEach runs a test on every database. Tests of what does not depend on the database use onSQLite.
func onEach(t *testing.T, test func(b *bed)) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) { test(newBed(t, database)) })
}

func onServers(t *testing.T, test func(b *bed)) {
	t.Parallel()
	testbed.EachServer(t, func(t *testing.T, database testbed.Database) { test(newBed(t, database)) })
}

func onSQLite(t *testing.T) *bed {
	t.Parallel()
	return newBed(t, testbed.SQLiteIn(t.TempDir()))
}

// newBed has a table cell, and a feed that makes all of it equal cells.csv.
func newBed(t *testing.T, database testbed.Database) *bed {
	b := &bed{T: t, database: database, db: database.Migrated(t), dir: t.TempDir(), name: "cells", host: &host{}}
	b.settings = ingest.Settings{
		Servers: map[string]remote.Settings{"omc": {URL: "file://" + b.dir}}, Databases: map[string]*sql.DB{"": b.db},
		Zone: shanghai, TempDir: t.TempDir(),
	}
	b.feed = ingest.Feed{
		Options: ingest.Options{Server: "omc", Path: "cells.csv", Table: "cell", Mode: table.Snapshot, Key: []string{"code"}, Scope: map[string]string{}},
		Sources: []ingest.Source{{Name: "hw"}},
	}
	b.exec(b.createCell())
	return b
}

func (b *bed) createCell() string {
	return "CREATE TABLE cell (id " + b.autoID() + `, vendor VARCHAR(20) NOT NULL DEFAULT '', code VARCHAR(20) NOT NULL,
		name VARCHAR(40), lac INT, note VARCHAR(40), loaded_at DATETIME)`
}

func (b *bed) autoID() string {
	return sqldb.DialectOf(b.db).Pick("BIGINT AUTO_INCREMENT PRIMARY KEY", "INTEGER PRIMARY KEY AUTOINCREMENT")
}

func (b *bed) exec(statements ...string) {
	b.Helper()
	for _, statement := range statements {
		testbed.Exec(b, b.db, statement)
	}
}

// put writes a file that settled long ago.
func (b *bed) put(name string, lines ...string) {
	b.Helper()
	b.written++
	b.putAt(time.Now().Add(time.Duration(b.written)*time.Second-time.Hour), name, lines...)
}

func (b *bed) putAt(modified time.Time, name string, lines ...string) {
	b.Helper()
	unfinished := filepath.Join(b.dir, ".part")
	b.must(os.WriteFile(unfinished, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	b.must(os.Chtimes(unfinished, modified, modified))
	b.must(os.Rename(unfinished, filepath.Join(b.dir, name)))
}

func (b *bed) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bed) loader() *ingest.Loader {
	b.Helper()
	settings := b.settings
	settings.Feeds = map[string]ingest.Feed{b.name: b.feed}
	b.must(ingest.ValidateFeeds(settings.Feeds, []string{"omc", "other"}, map[string]string{"": "main", "biz": "biz"}))
	return ingest.New(settings)
}

func (b *bed) try(ctx context.Context, req ingest.Request) (ingest.Summary, error) {
	req.Feed = b.name
	run := &registry.Run{
		ID: b.runs.Add(1), Schedule: "nightly", ScheduledAt: today, Attempt: cmp.Or(b.host.attempt, 1),
		DB: b.db, Log: slog.New(slog.DiscardHandler), Host: b.host,
	}
	return b.loader().Load(ctx, run, req)
}

// start runs the feed in the background, and returns a function that waits for it.
func (b *bed) start(ctx context.Context) func() (ingest.Summary, error) {
	var summary ingest.Summary
	var err error
	var running sync.WaitGroup
	running.Go(func() { summary, err = b.try(ctx, ingest.Request{}) })
	b.Cleanup(running.Wait)
	return func() (ingest.Summary, error) {
		running.Wait()
		return summary, err
	}
}

var force = ingest.Request{Force: true}

// load runs the feed, which must succeed, and returns what it did with its first source.
func (b *bed) load(req ...ingest.Request) ingest.SourceSummary {
	b.Helper()
	summary, err := b.try(b.Context(), append(req, ingest.Request{})[0])
	b.must(err)
	return summary[b.feed.Sources[0].Name]
}

func (b *bed) wantLoad(want ingest.Counts, req ...ingest.Request) {
	b.Helper()
	if got := b.load(req...); got.Counts != want || got.Outcome != ingest.Loaded {
		b.Fatalf("%s %+v (%s), want loaded %+v", got.Outcome, got.Counts, got.Reason, want)
	}
}

func (b *bed) wantOutcome(want ingest.Outcome, req ...ingest.Request) {
	b.Helper()
	if got := b.load(req...); got.Outcome != want {
		b.Fatalf("%s (%s), want %s", got.Outcome, got.Reason, want)
	}
}

// wantFailure runs the feed, which must fail with all of some phrases.
func (b *bed) wantFailure(phrases ...string) ingest.Summary {
	b.Helper()
	summary, err := b.try(b.Context(), ingest.Request{})
	wantError(b.T, err, phrases...)
	return summary
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Fatalf("got %v, want an error with %q", err, phrase)
		}
	}
}

func (b *bed) wantRows(query string, want ...string) {
	b.Helper()
	if got := testbed.Rows(b, b.db, query); !slices.Equal(got, want) {
		b.Fatalf("%s:\n got %.600q\nwant %.600q", query, got, want)
	}
}

func (b *bed) wantCells(want ...string) {
	b.Helper()
	b.wantRows("SELECT code, name FROM cell ORDER BY code, name", want...)
}

// A host records what a run reports.
type host struct {
	attempt int
	// fence, if set, is called as the last step of each load's transaction.
	fence func(tx *sql.Tx) error

	mu       sync.Mutex
	progress string
	percent  int64
	summary  string
}

func (h *host) Transact(context.Context, func(*sql.Tx) error) error { panic("feeds begin their own") }
func (h *host) SetMessage(string)                                   {}

func (h *host) Fence(_ context.Context, tx *sql.Tx) error {
	if h.fence == nil {
		return nil
	}
	return h.fence(tx)
}

func (h *host) Progress(done, _ int64, message string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.percent, h.progress = done, message
}

func (h *host) SetSummary(summary json.RawMessage) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.summary = string(summary)
}

func (b *bed) awaitProgress(phrase string) {
	b.Helper()
	testbed.Eventually(b, "progress says "+phrase, func() bool {
		b.host.mu.Lock()
		defer b.host.mu.Unlock()
		return strings.Contains(b.host.progress, phrase)
	})
}
