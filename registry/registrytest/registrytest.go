// Package registrytest runs a job in a test, with no daemon.
package registrytest

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/registry"
)

// Options describe a run. The zero value is a run with no params, now, on an empty database.
type Options struct {
	Params      string    // JSON, as in schedule.params
	ScheduledAt time.Time // its zone stands for the schedule's
	DB          *sql.DB   // see [DB]
	// Refuse makes Run.Tx roll back with this error, as it does with registry.ErrLost
	// or registry.ErrCancelled on a real node.
	Refuse error
}

// A Result is what the run left behind.
type Result struct {
	Err      error // from checking the params or from the job
	Message  string
	Summary  string // JSON
	Log      string
	Progress Progress // the last reported
}

// Progress is one call of Run.Progress.
type Progress struct {
	Done, Total int64
	Message     string
}

// DB opens an empty SQLite database, in UTC, that lasts as long as the test.
func DB(t testing.TB) *sql.DB {
	t.Helper()
	db, err := sqldb.Open(sqldb.SQLiteFile(filepath.Join(t.TempDir(), "test.db")), sqldb.Options{UserZone: time.UTC})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// Run checks the params as the daemon would, and runs the job to its end.
func Run(t testing.TB, job *registry.Job, options Options) Result {
	t.Helper()
	return RunContext(t.Context(), t, job, options)
}

// RunContext is Run under a context of the test's own, to see how the job takes a cancel.
func RunContext(ctx context.Context, t testing.TB, job *registry.Job, options Options) Result {
	t.Helper()
	fn, err := job.Bind([]byte(options.Params))
	if err != nil {
		return Result{Err: err}
	}
	if options.DB == nil {
		options.DB = DB(t)
	}
	h := &host{options: options}
	err = fn(ctx, &registry.Run{
		ID: 1, Schedule: job.Key(), Cause: "manual", Node: "test", Attempt: 1,
		ScheduledAt: cmp.Or(options.ScheduledAt, time.Now().UTC()),
		DB:          options.DB, Log: slog.New(slog.NewTextHandler(h, nil)), Host: h,
	})
	var result Result
	h.record(func() { result, result.Err, result.Log = h.result, err, h.log.String() })
	return result
}

type host struct {
	options Options

	mu     sync.Mutex
	result Result
	log    strings.Builder
}

func (h *host) record(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
}

func (h *host) Transact(ctx context.Context, fn func(tx *sql.Tx) error) error {
	return sqldb.Transact(ctx, h.options.DB, fn)
}

func (h *host) Fence(context.Context, *sql.Tx) error { return h.options.Refuse }

func (h *host) Progress(done, total int64, message string) {
	h.record(func() { h.result.Progress = Progress{done, total, message} })
}

func (h *host) SetSummary(summary json.RawMessage) {
	h.record(func() { h.result.Summary = string(summary) })
}

func (h *host) SetMessage(message string) { h.record(func() { h.result.Message = message }) }

func (h *host) Write(line []byte) (int, error) {
	h.record(func() { h.log.Write(line) })
	return len(line), nil
}
