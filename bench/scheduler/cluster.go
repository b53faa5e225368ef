package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/migrations"
)

// A cluster is a migrated database and the daemons on it. Its methods do nothing after the
// first failure, which close returns, so that a case reads as the steps that it times.
type cluster struct {
	ctx     context.Context
	rig     *rig.Rig
	url     string
	db      *sql.DB
	dialect sqldb.Dialect
	dir     string
	nodes   []*testbed.Process
	err     error
}

func withCluster(ctx context.Context, r *rig.Rig, engine testbed.Engine, steps func(c *cluster)) error {
	database, err := r.Database(ctx, engine)
	if err != nil {
		return err
	}
	c := &cluster{ctx: ctx, rig: r, url: database.URL}
	if c.db, err = database.Connect(sqldb.Options{}); err != nil {
		return err
	}
	c.dialect = sqldb.DialectOf(c.db)
	c.dir, err = os.MkdirTemp(r.Dir, "cluster")
	c.check(err)
	if _, err := migrations.Apply(ctx, c.db); c.check(err) {
		steps(c)
	}
	for _, node := range c.nodes {
		if node.Kill(); c.err != nil {
			fmt.Fprintln(os.Stderr, node.Output())
		}
	}
	return errors.Join(c.err, c.db.Close())
}

func (c *cluster) check(err error) bool {
	if c.err == nil {
		c.err = err
	}
	return c.err == nil
}

func (c *cluster) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.ctx, c.rig.Binary, args...) //nolint:gosec // the binary under test
	cmd.Dir, cmd.Env = c.dir, append(os.Environ(), "TMPDIR="+c.dir)
	return cmd
}

// serve starts nodes with 500 workers each. Only a single node can listen.
func (c *cluster) serve(nodes int, listen string) {
	config := fmt.Sprintf("database: %q\ntimezone: UTC\nworkers: 500\nlisten: %q\ntokens: [{name: bench, role: admin, token: %s}]\n", c.url, listen, rig.Token)
	c.check(os.WriteFile(filepath.Join(c.dir, "schedulerd.yaml"), []byte(config), 0o600))
	for range nodes {
		if node, err := testbed.StartProcess(c.command("serve")); c.check(err) {
			c.nodes = append(c.nodes, node)
		}
	}
	c.await(nodes, "SELECT COUNT(*) FROM node")
}

func (c *cluster) exec(statement string, args ...any) {
	if c.err == nil {
		_, c.err = sqldb.Exec(c.ctx, c.db, statement, args...)
	}
}

func (c *cluster) count(query string, args ...any) (n int) {
	if c.err == nil {
		c.err = c.db.QueryRowContext(c.ctx, query, args...).Scan(&n)
	}
	return n
}

func (c *cluster) sleep(d time.Duration) {
	if c.err != nil {
		return
	}
	select {
	case <-c.ctx.Done():
		c.err = c.ctx.Err()
	case <-time.After(d):
	}
}

// await polls a count until it is the one wanted. It backs off, to leave the cores to what is timed.
func (c *cluster) await(want int, query string, args ...any) {
	for start := time.Now(); c.count(query, args...) != want && c.err == nil; c.sleep(5*time.Millisecond + time.Since(start)/20) {
		if time.Since(start) > 2*testbed.Patience {
			c.err = fmt.Errorf("%s never gave %d", query, want)
		}
	}
}

// numbers is a table of 0 to n-1, as the column i. n is a multiple of 1,000, or less.
func (c *cluster) numbers(n int) string {
	const counting = "(WITH RECURSIVE counting (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM counting WHERE i + 1 < %d) SELECT i FROM counting)"
	return fmt.Sprintf("(SELECT high.i * 1000 + low.i AS i FROM "+counting+" high CROSS JOIN "+counting+" low) numbers", max(n/1000, 1), min(n, 1000))
}

// nameOf is the SQL for the name of the schedule with a number.
func (c *cluster) nameOf(number string) string {
	return c.dialect.Pick("CONCAT('schedule-', "+number+")", "'schedule-' || ("+number+")")
}

func (c *cluster) addSchedules(n int, cron string) {
	c.exec("INSERT INTO schedule (name, cron, job_key) SELECT "+c.nameOf("i")+", ?, 'noop' FROM "+c.numbers(n), cron)
	c.await(0, "SELECT EXISTS (SELECT 1 FROM schedule WHERE edited = 1)")
}

// lags are from scheduled_at to started_at, for the runs that completed.
func (c *cluster) lags() []time.Duration {
	lags, err := sqldb.Collect(c.ctx, c.db, func(row sqldb.Row) (time.Duration, error) {
		var scheduled, started time.Time
		err := row.Scan(sqldb.Into(&scheduled), sqldb.Into(&started))
		return started.Sub(scheduled), err
	}, "SELECT scheduled_at, started_at FROM job_instance WHERE result = 'completed'")
	if c.check(err) && len(lags) == 0 {
		c.err = errors.New("no run completed")
	}
	return lags
}
