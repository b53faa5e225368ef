package worker_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/internal/worker"
	"example.com/schedulerd/registry"
)

func TestAFireIsRunAndRecorded(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(_ *testing.T, c *cluster) {
		release := make(gate)
		c.start(job("work", func(ctx context.Context, run *registry.Run) error {
			run.Log.WithGroup("file").With("name", "a b").Info("读取", "rows", 3)
			run.Progress(1, 2, run.ScheduledAt.Format("-07:00"))
			run.SetMessage("done")
			return errors.Join(release.hold(ctx, run), run.SetSummary(map[string]int{"rows": 3}))
		}))
		c.add("a", "work", "cron = '* * * * * ?', timezone = 'Asia/Shanghai'")
		c.await("SELECT state, cause, progress_done, progress_total, progress_message, started_at >= scheduled_at FROM job_instance WHERE id = 1",
			"running|cron|1|2|+08:00|1")
		c.await("SELECT line, level, message FROM job_log WHERE instance_id = 1", `1|INFO|读取 file.name="a b" file.rows=3`)
		c.await("SELECT DISTINCT result, message FROM job_instance WHERE id > 1", "skipped|run 1 had not ended, and overlap is skip")
		close(release)
		c.await("SELECT state, result, message, summary, finished_at >= started_at FROM job_instance WHERE id = 1", `over|completed|done|{"rows":3}|1`)
		c.await("SELECT last_result, last_success_at IS NOT NULL, failed_run_id FROM schedule_status", "completed|1|NULL")
	})
}

func TestAJobThatMisbehavesEndsOnlyItsOwnRun(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(_ *testing.T, c *cluster) {
		jobs := []registry.Definition{job("fine", nothing)}
		for name, fn := range map[string]registry.Func{
			"bytes": func(context.Context, *registry.Run) error { return errors.New("\xff" + strings.Repeat("长", 40_000)) },
			"exit":  func(context.Context, *registry.Run) error { runtime.Goexit(); return nil },
			"nil":   func(context.Context, *registry.Run) error { return (*fs.PathError)(nil) },
			"panic": func(context.Context, *registry.Run) error { panic("boom") },
			"slow":  untilStopped,
		} {
			jobs = append(jobs, job(name, fn))
			c.add(name, name, "timeout_s = 1")
			c.runNow(name)
		}
		c.start(jobs...)
		c.await("SELECT result, SUBSTR(message, 1, 18) FROM job_instance ORDER BY job_key",
			"aborted|"+strings.Repeat("长", 18), "aborted|the job ended its ", "aborted|<nil>", "aborted|panic: boom", "aborted|timed out after 1s")
		c.expect("SELECT level FROM job_log WHERE message LIKE 'panic: boom%run_test.go%'", "ERROR")
		c.add("fine", "fine", "")
		c.runNow("fine")
		c.await("SELECT result FROM job_instance WHERE job_key = 'fine'", "completed")
		c.expect("SELECT COUNT(failed_run_id) FROM schedule_status", "5")
	})
}

func TestAMessageAndASummaryAreKeptUpToTheirLimits(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(_ *testing.T, c *cluster) {
		c.start(job("say", func(_ context.Context, run *registry.Run) error {
			over := len(run.Schedule) - 1
			run.SetMessage(strings.Repeat("m", 16_000+over))
			return run.SetSummary(strings.Repeat("'", 4<<20-2+over)) // each is two bytes on the way to MySQL
		}))
		for _, name := range []string{"a", "bb"} {
			c.add(name, "say", "")
			c.runNow(name)
		}
		c.await("SELECT result FROM job_instance", "completed", "completed")
		c.expect("SELECT SUBSTR(message, 16000), LENGTH(summary), summary LIKE '%the limit is 4194304%' FROM job_instance ORDER BY id",
			"m|4194304|0", "m…|69|1")
	})
}

func TestAJobThatIgnoresItsContextLosesItsWorkerAndKeepsItsLane(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(t *testing.T, c *cluster) {
		release, late := make(gate), make(chan error, 2)
		c.exec("CREATE TABLE work (n INT)")
		c.startWith(c.options(c.database, worker.Settings{Workers: 1}), job("fine", nothing),
			job("deaf", func(ctx context.Context, run *registry.Run) error {
				<-release
				late <- run.Tx(context.WithoutCancel(ctx), insertWork(context.WithoutCancel(ctx), run))
				return nil
			}))
		c.add("deaf", "deaf", "timeout_s = 1")
		c.add("fine", "fine", "")
		c.runNow("deaf")
		c.await("SELECT result, message FROM job_instance", "aborted|timed out after 1s: the job had not stopped 1s later, and was left running")
		c.runNow("deaf")
		c.runNow("fine")
		c.await("SELECT state, ready_at IS NULL FROM job_instance WHERE id > 1 ORDER BY id", "queued|1", "over|0")
		close(release)
		if err := <-late; !errors.Is(err, registry.ErrLost) {
			t.Errorf("an abandoned job's transaction gave %v", err)
		}
		c.await("SELECT result FROM job_instance ORDER BY id", "aborted", "completed", "completed")
		c.expect("SELECT n FROM work", "2")
	})
}

func insertWork(ctx context.Context, run *registry.Run) func(*sql.Tx) error {
	return func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "INSERT INTO work VALUES (?)", run.ID)
		return err
	}
}

func TestALogWithoutEndKeepsItsStartAndItsEnd(t *testing.T) {
	eachCluster(t, testbed.EachServer, func(_ *testing.T, c *cluster) {
		const lines = worker.MaxLogLines + 5000
		c.start(job("chatty", func(_ context.Context, run *registry.Run) error {
			for n := range lines {
				run.Log.Info("line", "n", n+1)
			}
			return nil
		}))
		c.add("a", "chatty", "")
		c.runNow("a")
		c.await("SELECT state FROM job_instance", "over")
		last := worker.MaxLogLines + 2 + worker.TailLines
		c.expect(fmt.Sprintf("SELECT message FROM job_log WHERE line IN (1, %d) OR line >= %d ORDER BY line", worker.MaxLogLines+2, last),
			"line n=1", "4900 lines were left out", fmt.Sprint("line n=", lines))
	})
}

func TestCancelByPlainSQLStopsARunForGood(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(_ *testing.T, c *cluster) {
		c.start(job("wait", untilStopped, registry.Repeatable()))
		c.add("a", "wait", "max_attempts = 5")
		c.runNow("a")
		c.runNow("a")
		c.await("SELECT state FROM job_instance ORDER BY id", "running", "queued")
		c.exec("UPDATE job_instance SET cancel_requested = 1")
		c.await("SELECT result, message FROM job_instance ORDER BY id", "interrupted|the run was cancelled", "interrupted|cancelled before it started")
		c.expect("SELECT failed_run_id FROM schedule_status", "NULL")
	})
}

func TestTheFenceRefusesACancelledRunsTransaction(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(_ *testing.T, c *cluster) {
		c.exec("CREATE TABLE work (n INT)")
		c.start(job("work", func(ctx context.Context, run *registry.Run) error {
			ctx = context.WithoutCancel(ctx)
			c.exec("UPDATE job_instance SET cancel_requested = 1")
			return run.Tx(ctx, insertWork(ctx, run))
		}))
		c.add("a", "work", "")
		c.runNow("a")
		c.await("SELECT result FROM job_instance", "interrupted")
		c.expect("SELECT n FROM work")
	})
}

func TestARetryWaitsAndKeepsTheFirstTime(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(t *testing.T, c *cluster) {
		starts := make(chan time.Time, 2)
		c.start(job("flaky", func(_ context.Context, run *registry.Run) error {
			if starts <- time.Now(); run.Attempt == 1 {
				return errors.New("not yet")
			}
			return nil
		}))
		c.add("a", "flaky", "max_attempts = 3, retry_delay_s = 1")
		c.exec("INSERT INTO job_instance (schedule_name, scheduled_at) VALUES ('a', '2020-01-02 03:04:05')")
		c.await("SELECT attempt, result, SUBSTR(scheduled_at, 1, 19) FROM job_instance ORDER BY id",
			"1|aborted|2020-01-02 03:04:05", "2|completed|2020-01-02 03:04:05")
		if first, second := <-starts, <-starts; second.Sub(first) < 990*time.Millisecond {
			t.Errorf("the retry came after %s", second.Sub(first))
		}
	})
}

func TestARunInsertedByHandSaysWhyItCannotRun(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(_ *testing.T, c *cluster) {
		c.start(job("fine", nothing))
		c.add("paused", "fine", "enabled = 0")
		c.add("broken", "fine", "overlap = 'maybe'")
		for _, name := range []string{"paused", "PAUSED", "broken"} {
			c.runNow(name)
		}
		c.exec(`INSERT INTO job_instance (schedule_name, params) VALUES ('paused', '{"name": 5}')`)
		c.exec("INSERT INTO job_instance (job_key) VALUES ('fine'), ('missing')")
		c.await("SELECT result, SUBSTR(message, 1, 7) FROM job_instance ORDER BY id",
			"completed|NULL", "aborted|no sche", "aborted|the sch", "aborted|params:", "completed|NULL", "aborted|no live")
	})
}

func TestOneScheduleNeverTakesEveryWorker(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(_ *testing.T, c *cluster) {
		c.add("greedy", "wait", "overlap = 'allow'")
		c.add("other", "fine", "")
		for range 8 {
			c.runNow("greedy")
		}
		c.runNow("other")
		c.startWith(c.options(c.database, worker.Settings{Workers: 3}), job("wait", untilStopped), job("fine", nothing))
		c.await("SELECT state, COUNT(*) FROM job_instance GROUP BY state ORDER BY state", "over|1", "queued|6", "running|2")
	})
}

func TestAStoppingNodeWaitsThenInterrupts(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(_ *testing.T, c *cluster) {
		release := make(gate)
		n := c.startWith(c.options(c.database, worker.Settings{ShutdownGrace: new(2 * time.Second)}),
			job("brief", release.hold), job("endless", untilStopped, registry.Repeatable()))
		for _, name := range []string{"brief", "endless"} {
			c.add(name, name, "")
			c.runNow(name)
		}
		c.runNow("brief")
		c.await("SELECT state FROM job_instance ORDER BY id", "running", "running", "queued")
		go n.stop()
		<-n.stopping.Done()
		close(release)
		n.stop()
		c.expect("SELECT job_key, attempt, state, result, message FROM job_instance ORDER BY id",
			"brief|1|over|completed|NULL", "endless|1|over|interrupted|the node was shut down", "brief|1|queued|NULL|NULL", "endless|2|queued|NULL|NULL")
		c.expect("SELECT id FROM node")
	})
}

func TestRestartsNeverUseUpARepeatableRun(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(_ *testing.T, c *cluster) {
		for attempt := 1; attempt <= 5; attempt++ {
			n := c.startWith(c.options(c.database, worker.Settings{ShutdownGrace: new(time.Millisecond)}), job("endless", untilStopped, registry.Repeatable()))
			if attempt == 1 {
				c.add("endless", "endless", "")
				c.runNow("endless")
			}
			c.await("SELECT attempt FROM job_instance WHERE state = 'running'", strconv.Itoa(attempt))
			n.stop()
		}
		c.expect("SELECT attempt FROM job_instance WHERE state = 'queued'", "6")
	})
}
