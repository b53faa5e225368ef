package worker_test

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/schedulerd/internal/planner"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/internal/worker"
	"example.com/schedulerd/registry"
)

func (c *cluster) queue(name string, cause store.Cause, times ...time.Time) {
	c.t.Helper()
	st := store.New(c.db)
	schedule, err := st.Schedule(c.t.Context(), name)
	if err != nil {
		c.t.Fatal(err)
	}
	c.transact(func(tx *sql.Tx) error {
		_, err := st.QueueRuns(c.t.Context(), tx, schedule, cause, times...)
		return err
	})
}

func day(n int) time.Time { return time.Date(2020, 1, n, 0, 0, 0, 0, time.UTC) }

func TestABackfillRunsInOrderAcrossNodes(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(t *testing.T, c *cluster) {
		var mu sync.Mutex
		var got, want []time.Time
		work := job("work", func(ctx context.Context, run *registry.Run) error {
			var live int
			err := run.DB.QueryRowContext(ctx, "SELECT COUNT(*) FROM job_instance WHERE state = 'running'").Scan(&live)
			if live != 1 {
				t.Errorf("%d runs were live at once", live)
			}
			mu.Lock()
			defer mu.Unlock()
			got = append(got, run.ScheduledAt)
			return err
		})
		c.start(work)
		c.start(work)
		c.add("a", "work", "overlap = 'allow'")
		for n := range 15 {
			want = append(want, day(n+1))
		}
		c.queue("a", store.CauseBackfill, want...)
		c.await("SELECT result, COUNT(*) FROM job_instance GROUP BY result", "completed|15")
		mu.Lock()
		defer mu.Unlock()
		if !slices.EqualFunc(got, want, time.Time.Equal) {
			t.Errorf("ran %v", got)
		}
	})
}

func TestOverlapQueuesOrAllows(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(_ *testing.T, c *cluster) {
		c.start(job("wait", untilStopped))
		c.start(job("wait", untilStopped))
		c.add("queue", "wait", "cron = '* * * * * ?', overlap = ' Queue'")
		c.add("allow", "wait", "cron = '* * * * * ?', overlap = 'allow'")
		c.await("SELECT schedule_name, state, COUNT(*) > 1 FROM job_instance GROUP BY schedule_name, state ORDER BY 1, 2",
			"allow|running|1", "queue|queued|1", "queue|running|0")
	})
}

func TestRenamingAScheduleLeavesItsLiveRunAlone(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(_ *testing.T, c *cluster) {
		release := make(gate)
		c.start(job("work", release.hold))
		c.add("old", "work", "")
		c.runNow("old")
		c.await("SELECT state FROM job_instance", "running")
		c.exec("UPDATE schedule SET name = 'new', cron = '* * * * * ?'")
		c.await("SELECT DISTINCT result FROM job_instance WHERE schedule_name = 'new'", "skipped")
		c.exec("DELETE FROM schedule")
		close(release)
		c.await("SELECT result FROM job_instance WHERE schedule_name = 'old'", "completed")
	})
}

func TestANodeTakesOnlyWhatItHas(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(t *testing.T, c *cluster) {
		feed := func(entry string) *registry.Job {
			return job("feed", func(_ context.Context, run *registry.Run) error {
				run.SetMessage(entry)
				return nil
			}, registry.Entries("name", []string{entry}))
		}
		recent, old := c.start(feed("y"), job("added", nothing)), c.start(feed("x"))
		c.add("x", "feed", `params = '{"name": "x"}'`)
		c.add("y", "feed", `params = '{"name": "y"}'`)
		c.add("z", "added", "")
		for _, name := range []string{"x", "y", "z", "x", "y", "z"} {
			c.runNow(name)
		}
		c.await("SELECT schedule_name, result, message, COUNT(*) FROM job_instance GROUP BY 1, 2, 3 ORDER BY 1",
			"x|completed|x|2", "y|completed|y|2", "z|completed|NULL|2")
		c.expect("SELECT name FROM schedule WHERE error IS NOT NULL")

		recent.stop()
		c.await("SELECT name FROM schedule WHERE error IS NOT NULL ORDER BY name", "y", "z")
		c.expect("SELECT COUNT(resume_at) FROM schedule", "2")
		c.exec("UPDATE schedule SET resume_at = '2020-01-01 00:00:00.000' WHERE name = 'z'") // as if that time had come
		jobs := newRegistry(t, feed("x"), job("added", nothing))
		old.worker.Reload(jobs, worker.Settings{}, nil)
		old.planner.Reload(jobs, planner.Settings{})
		c.await("SELECT name FROM schedule WHERE error IS NOT NULL", "y")
		c.await("SELECT result FROM job_instance WHERE cause = 'catch_up'", "completed") // what it missed meanwhile
		c.await("SELECT abilities FROM node", `{"added":null,"feed":["x"]}`)
	})
}

func TestRunAfterFollowsAllItsParents(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(_ *testing.T, c *cluster) {
		var mended atomic.Bool
		work := job("work", func(_ context.Context, run *registry.Run) error {
			if run.Schedule == "b" && run.ScheduledAt.Equal(day(2)) && !mended.Load() {
				return errors.New("no file")
			}
			return nil
		})
		c.start(work)
		c.start(work)
		c.add("a", "work", "")
		c.add("b", "work", "max_attempts = 2, retry_delay_s = 0")
		c.add("c", "work", "cron = NULL, run_after = 'a， b'")
		c.add("d", "work", "cron = NULL, run_after = 'c'")
		c.await("SELECT COUNT(*) FROM schedule WHERE edited = 0 AND error IS NULL", "4")
		c.queue("a", store.CauseBackfill, day(1), day(2), day(3))
		c.queue("b", store.CauseBackfill, day(1), day(2))
		const children = "SELECT schedule_name, SUBSTR(scheduled_at, 10, 1), result FROM job_instance WHERE cause = 'run_after' ORDER BY 1, 2, id"
		c.await(children, "c|1|completed", "c|2|skipped", "d|1|completed", "d|2|skipped")
		c.expect("SELECT message LIKE 'it runs after b, whose run % was aborted' FROM job_instance WHERE schedule_name = 'c' AND result = 'skipped'", "1")

		mended.Store(true)
		c.queue("b", store.CauseManual, day(2))
		c.await(children, "c|1|completed", "c|2|skipped", "c|2|completed", "d|1|completed", "d|2|skipped", "d|2|completed")
		c.await("SELECT id FROM schedule_signal")
	})
}

func TestASingleRunWaitsItsTurnAndIsCancelledByItsContext(t *testing.T) {
	eachCluster(t, testbed.EachDatabase, func(t *testing.T, c *cluster) {
		runOne := func(ctx context.Context, single worker.Single) chan worker.Outcome {
			single.Run, single.Repeatable = store.NewRun{JobKey: "load", Cause: store.CauseCLI, Lane: "load"}, true
			o, outcome := c.options(c.database, worker.Settings{}), make(chan worker.Outcome, 1)
			go func() {
				got, err := worker.RunOne(ctx, o, single)
				if err != nil {
					t.Error(err)
				}
				outcome <- got
			}()
			return outcome
		}
		c.start(job("load", nothing)) // could run them, and must not
		ctx, interrupt := context.WithCancel(t.Context())
		first := runOne(ctx, worker.Single{Func: untilStopped})
		c.await("SELECT state FROM job_instance", "running")
		var reported atomic.Int64
		second := runOne(t.Context(), worker.Single{
			Func: func(_ context.Context, run *registry.Run) error {
				run.Progress(7, 7, "")
				return run.SetSummary(7)
			},
			Progress: func(done, _ int64, _ string) { reported.Store(done) },
		})
		c.await("SELECT state FROM job_instance ORDER BY id", "running", "queued")
		waiting, giveUp := context.WithCancel(t.Context())
		third := runOne(waiting, worker.Single{Func: nothing})
		c.await("SELECT state FROM job_instance ORDER BY id", "running", "queued", "queued")
		giveUp()
		<-third
		interrupt()
		if got := <-first; got.Result != store.Interrupted || !errors.Is(got.Err, context.Canceled) {
			t.Errorf("the first gave %+v", got)
		}
		if got := <-second; got.Result != store.Completed || string(got.Summary) != "7" || reported.Load() != 7 {
			t.Errorf("the second gave %+v after reporting %d", got, reported.Load())
		}
		c.expect("SELECT result, cancel_requested FROM job_instance ORDER BY id", "interrupted|1", "completed|0", "interrupted|1")
		c.expect("SELECT kind FROM node", "serve")
	})
}

func TestACrowdIsQueuedAheadAndNoneOfItStartsEarly(t *testing.T) {
	eachCluster(t, testbed.EachServer, func(_ *testing.T, c *cluster) {
		c.start(job("fine", nothing), job("wait", untilStopped))
		c.start(job("fine", nothing), job("wait", untilStopped))
		c.add("busy", "wait", "")
		c.runNow("busy")
		c.await("SELECT state FROM job_instance", "running")
		c.exec(`INSERT INTO schedule (name, cron, job_key) WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600)
			SELECT i, ?, 'fine' FROM n`, never)
		c.exec("UPDATE schedule SET cron = '@every 5s'")
		c.await("SELECT MAX(not_before IS NOT NULL AND result = 'completed') FROM job_instance", "1")
		const first = " FROM job_instance WHERE scheduled_at = (SELECT MIN(not_before) FROM job_instance)"
		c.await("SELECT schedule_name = 'busy', result, COUNT(*)"+first+" GROUP BY 1, 2 ORDER BY 1", "0|completed|600", "1|skipped|1")
		c.expect("SELECT id FROM job_instance WHERE started_at < scheduled_at")
	})
}
