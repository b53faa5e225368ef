package worker_test

import (
	"context"
	"database/sql"
	"errors"
	"testing"
	"time"

	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/internal/worker"
	"example.com/schedulerd/registry"
)

// shortLease is as short as a loaded machine renews without fail.
const shortLease = 3 * time.Second

func TestACutOffNodeLosesItsRunAndItsLocks(t *testing.T) {
	eachCluster(t, testbed.EachServer, func(t *testing.T, c *cluster) {
		c.exec("CREATE TABLE work (n INT)")
		c.exec("INSERT INTO work VALUES (0)")
		locked, cause := make(gate), make(chan error, 1)
		work := job("work", func(ctx context.Context, run *registry.Run) error {
			// The first attempt's transaction outlives its context, as one in a frozen process does.
			detached := context.WithoutCancel(ctx)
			return run.Tx(detached, func(tx *sql.Tx) error {
				_, err := tx.ExecContext(detached, "UPDATE work SET n = n + ?", run.Attempt)
				if run.Attempt == 1 {
					close(locked)
					<-ctx.Done()
					cause <- context.Cause(ctx)
				}
				return err
			})
		}, registry.Repeatable())
		proxy := testbed.NewProxy(t, c.database.Addr)
		c.startWith(c.options(c.database.Via(proxy.Addr), worker.Settings{Lease: shortLease}), work)
		c.add("a", "work", "")
		c.runNow("a")
		<-locked
		proxy.Stall(true)
		c.start(work)
		c.await("SELECT attempt, result FROM job_instance ORDER BY id", "1|interrupted", "2|completed")
		if err := <-cause; !errors.Is(err, registry.ErrLost) {
			t.Errorf("the first attempt's context ended with %v", err)
		}
		proxy.Stall(false)
		c.await("SELECT COUNT(*) FROM node WHERE id NOT IN (SELECT node FROM job_instance WHERE id = 1)", "2")
		c.expect("SELECT n FROM work", "2")
		c.expect("SELECT message LIKE 'node % was lost' FROM job_instance WHERE id = 1", "1")
	})
}

func TestAResultOutlastsAnOutage(t *testing.T) {
	eachCluster(t, testbed.EachServer, func(t *testing.T, c *cluster) {
		release, finished := make(gate), make(gate)
		proxy := testbed.NewProxy(t, c.database.Addr)
		o := c.options(c.database.Via(proxy.Addr), worker.Settings{})
		o.Finished = func(worker.Finished) { close(finished) }
		n := c.startWith(o, job("work", release.hold))
		c.add("a", "work", "")
		c.runNow("a")
		c.await("SELECT started_at IS NOT NULL FROM job_instance", "1")
		proxy.Refuse(true)
		close(release)
		<-finished
		cut := time.Now()
		testbed.Eventually(t, "both loops to turn without a database", func() bool {
			return n.worker.LastTurn().After(cut) && n.planner.LastTurn().After(cut)
		})
		proxy.Refuse(false)
		c.await("SELECT result FROM job_instance", "completed")
	})
}

func TestAClaimWhoseCommitWentUnheardIsPutBack(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(_ *testing.T, c *cluster) {
		c.start(job("fine", nothing))
		c.exec("INSERT INTO job_instance (job_key, state, ready_at, node) SELECT 'fine', 'running', '2020-01-01 00:00:00.000', id FROM node")
		c.await("SELECT attempt, result FROM job_instance", "1|completed")
	})
}

func TestARowLockedByHandDelaysOnlyItsOwnRun(t *testing.T) {
	eachCluster(t, testbed.EachServer, func(_ *testing.T, c *cluster) {
		release := make(gate)
		c.start(job("work", release.hold))
		c.exec("INSERT INTO job_instance (job_key) VALUES ('work'), ('work')")
		c.await("SELECT state FROM job_instance", "running", "running")
		c.transact(func(tx *sql.Tx) error {
			_, err := tx.ExecContext(c.t.Context(), "UPDATE job_instance SET message = 'looking' WHERE id = 1")
			close(release)
			c.await("SELECT state FROM job_instance ORDER BY id", "running", "over")
			return err
		})
		c.await("SELECT result FROM job_instance", "completed", "completed")
	})
}

func TestALongSQLiteWriteCostsNoLiveProcessItsRuns(t *testing.T) {
	t.Parallel()
	database := testbed.NewDatabase(t, testbed.SQLite)
	c := &cluster{t: t, database: database, db: database.Migrated(t)}
	settings, release := worker.Settings{Lease: time.Second}, make(gate)
	c.startWith(c.options(database, settings), job("work", release.hold))
	c.exec("INSERT INTO job_instance (job_key) VALUES ('work')")
	c.await("SELECT state FROM job_instance", "running")

	outcome, err := worker.RunOne(t.Context(), c.options(database, settings), worker.Single{
		Run: store.NewRun{JobKey: "load", Cause: store.CauseCLI},
		Func: func(ctx context.Context, run *registry.Run) error {
			return run.Tx(ctx, func(*sql.Tx) error {
				c.await("SELECT COUNT(*) FROM node WHERE heartbeat_at < strftime('%Y-%m-%d %H:%M:%f', 'now', '-3 seconds')", "2")
				return nil
			})
		},
	})
	if err != nil || outcome.Result != store.Completed {
		t.Errorf("the long write gave %+v, %v", outcome, err)
	}
	close(release)
	c.await("SELECT result FROM job_instance", "completed", "completed")
}

func TestADeadNodesRunsAreTakenOver(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(_ *testing.T, c *cluster) {
		c.exec(`INSERT INTO node (id, owner, host, pid, kind, version, workers, abilities, started_at, heartbeat_at, lease_ms)
			VALUES ('dead', 'dead', 'h', 1, 'serve', '', 1, '{}', '2020-01-01 00:00:00', '2020-01-01 00:00:00', 30000)`)
		c.exec(`INSERT INTO job_instance (schedule_name, job_key, state, node, max_attempts, repeatable, cancel_requested) VALUES
			('once', 'fine', 'running', 'dead', 1, 0, 0), ('retried', 'fine', 'running', 'dead', 2, 0, 0),
			('repeated', 'fine', 'running', 'dead', 1, 1, 0), ('cancelled', 'fine', 'running', 'dead', 2, 1, 1)`)
		c.start(job("fine", nothing))
		c.await("SELECT schedule_name, result FROM job_instance ORDER BY schedule_name, attempt", "cancelled|interrupted", "once|interrupted",
			"repeated|interrupted", "repeated|completed", "retried|interrupted", "retried|completed")
	})
}
