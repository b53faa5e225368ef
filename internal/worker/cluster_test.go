package worker_test

import (
	"context"
	"database/sql"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/schedulerd/internal/planner"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/internal/worker"
	"example.com/schedulerd/registry"
)

// never is a cron that no test lives to see fire.
const never = "0 0 0 1 1 ? 2099"

// A cluster is one database, seen as an operator sees it, and the nodes on it.
type cluster struct {
	t        *testing.T
	database testbed.Database
	db       *sql.DB
}

func eachCluster(t *testing.T, each func(*testing.T, func(*testing.T, testbed.Database)), test func(t *testing.T, c *cluster)) {
	t.Parallel()
	each(t, func(t *testing.T, database testbed.Database) {
		test(t, &cluster{t: t, database: database, db: database.Migrated(t)})
	})
}

// A node is a planner and a worker, wired as the daemon wires them.
type node struct {
	worker   *worker.Worker
	planner  *planner.Planner
	stop     func() // as SIGTERM does
	stopping context.Context
}

func (c *cluster) options(database testbed.Database, settings worker.Settings) worker.Options {
	owner := sqldb.NewOwner()
	if settings.ShutdownGrace == nil {
		settings.ShutdownGrace = new(time.Duration(0))
	}
	return worker.Options{
		Store: store.New(database.OpenWith(c.t, sqldb.Options{Owner: owner})), Settings: settings, Owner: owner,
		Log: slog.New(slog.NewTextHandler(c.t.Output(), nil)),
	}
}

func (c *cluster) start(jobs ...registry.Definition) *node {
	return c.startWith(c.options(c.database, worker.Settings{}), jobs...)
}

func (c *cluster) startWith(o worker.Options, jobs ...registry.Definition) *node {
	c.t.Helper()
	n := &node{}
	o.Jobs, o.Ended = newRegistry(c.t, jobs...), func() { n.planner.Wake() }
	n.worker = worker.New(o)
	n.worker.SetPatience(time.Second)
	n.planner = planner.New(planner.Options{Store: o.Store, Jobs: o.Jobs, Log: o.Log, Queued: n.worker.Wake})
	ctx, cancel := context.WithCancel(context.Background())
	n.stopping = ctx
	var loops sync.WaitGroup
	n.stop = func() {
		cancel()
		loops.Wait()
	}
	c.t.Cleanup(n.stop)
	if err := n.worker.Join(ctx); err != nil {
		c.t.Fatal(err)
	}
	for _, run := range []func(context.Context) error{n.worker.Run, n.planner.Run} {
		loops.Go(func() {
			if err := run(ctx); err != nil {
				c.t.Error(err)
			}
		})
	}
	return n
}

func newRegistry(t *testing.T, jobs ...registry.Definition) *registry.Registry {
	t.Helper()
	r, err := registry.New(jobs...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func job(key string, fn registry.Func, options ...registry.Option) *registry.Job {
	type params struct {
		Name string `json:"name"`
	}
	return registry.Define(key, func(ctx context.Context, run *registry.Run, _ params) error { return fn(ctx, run) }, options...)
}

func nothing(context.Context, *registry.Run) error { return nil }

func untilStopped(ctx context.Context, _ *registry.Run) error {
	<-ctx.Done()
	return ctx.Err()
}

// A gate holds jobs until it is opened.
type gate chan struct{}

func (g gate) hold(ctx context.Context, _ *registry.Run) error {
	select {
	case <-g:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *cluster) exec(statement string, args ...any) {
	c.t.Helper()
	if _, err := sqldb.Exec(c.t.Context(), c.db, statement, args...); err != nil {
		c.t.Fatalf("%s: %v", statement, err)
	}
}

// add inserts a schedule that only runs when asked, unless set says otherwise.
func (c *cluster) add(name, key, set string) {
	c.t.Helper()
	c.transact(func(tx *sql.Tx) error {
		_, err := tx.ExecContext(c.t.Context(), "INSERT INTO schedule (name, cron, job_key) VALUES (?, ?, ?)", name, never, key)
		if err == nil && set != "" {
			_, err = tx.ExecContext(c.t.Context(), "UPDATE schedule SET "+set+" WHERE name = ?", name) //nolint:gosec // the test's own SQL
		}
		return err
	})
}

func (c *cluster) transact(fn func(tx *sql.Tx) error) {
	c.t.Helper()
	if err := sqldb.Transact(c.t.Context(), c.db, fn); err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) runNow(name string) {
	c.t.Helper()
	c.exec("INSERT INTO job_instance (schedule_name) VALUES (?)", name)
}

// await waits until a query gives exactly these rows.
func (c *cluster) await(query string, want ...string) {
	c.t.Helper()
	var got []string
	if !testbed.Poll(c.t.Context(), func() bool {
		got = testbed.Rows(c.t, c.db, query)
		return slices.Equal(got, want)
	}) {
		c.t.Fatalf("%s\n got %q\nwant %q", query, got, want)
	}
}

// expect checks that a query gives exactly these rows now.
func (c *cluster) expect(query string, want ...string) {
	c.t.Helper()
	if got := testbed.Rows(c.t, c.db, query); !slices.Equal(got, want) {
		c.t.Errorf("%s\n got %q\nwant %q", query, got, want)
	}
}
