package main

import (
	"context"
	"fmt"
	"time"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/testbed"
)

const (
	manySchedules = 100_000
	runsOfEach    = 50
)

// scale times what must not slow down as schedules and history pile up.
func scale(engine testbed.Engine) func(context.Context, *rig.Rig, string) error {
	return func(ctx context.Context, r *rig.Rig, name string) error {
		return withCluster(ctx, r, engine, func(c *cluster) {
			c.addHistory()
			c.serve(1, "")
			start := time.Now()
			c.addSchedules(manySchedules, "0 0 0 1 1 ? 2099")
			c.report(name+": inserting and validating them", time.Since(start), 0)

			var slowest time.Duration
			for i := range 10 {
				schedule := fmt.Sprint("schedule-", i*9973)
				start := time.Now()
				c.exec("UPDATE schedule SET cron = '0 0 0 1 1 ? 2098' WHERE name = ?", schedule)
				c.await(1, "SELECT next_fire_at < '2099-01-01' FROM schedule WHERE name = ?", schedule)
				slowest = max(slowest, time.Since(start))
			}
			c.report(name+": slowest of ten edits in force", slowest, 2*time.Second)

			for _, args := range [][]string{{"history"}, {"history", "schedule-77"}, {"history", "--result", "aborted"}, {"status"}, {"status", "schedule-77"}} {
				measure, err := rig.Time(c.command(args...))
				c.check(err)
				c.report(fmt.Sprintf("%s: %v", name, args), measure.Wall, 200*time.Millisecond)
			}
			c.reportIdleCPU(name, engine)
		})
	}
}

// addHistory gives every schedule a run a day, of which one in a thousand failed.
func (c *cluster) addHistory() {
	for day := range runsOfEach {
		at := time.Now().UTC().AddDate(0, 0, day-runsOfEach).Format("2006-01-02 00:00:00.000")
		c.exec("INSERT INTO job_instance (schedule_name, job_key, cause, planned, state, result, scheduled_at, ready_at, started_at, finished_at) "+
			"SELECT "+c.nameOf("i")+", 'noop', 'cron', 1, 'over', CASE WHEN i % 1000 = 7 THEN 'aborted' ELSE 'completed' END, ?, ?, ?, ? FROM "+
			c.numbers(manySchedules)+" ORDER BY 1", at, at, at, at)
	}
	c.exec(`INSERT INTO schedule_status (schedule_name, last_run_id, last_result, last_finished_at, last_success_at, failed_run_id)
		SELECT schedule_name, id, result, finished_at, CASE WHEN result = 'completed' THEN finished_at END, CASE WHEN result = 'aborted' THEN id END
		FROM job_instance ORDER BY id DESC LIMIT ?`, manySchedules)
}

func (c *cluster) report(name string, took, limit time.Duration) {
	row := rig.Row{Case: name, Ours: rig.Duration(took)}
	if limit > 0 {
		row.Target = rig.Verdict(rig.Duration(limit), took <= limit)
	}
	if c.err == nil {
		c.rig.Add(row)
	}
}

func (c *cluster) reportIdleCPU(name string, engine testbed.Engine) {
	if c.err != nil {
		return
	}
	pids := []int{c.nodes[0].PID()}
	if engine != testbed.SQLite {
		if server, err := c.rig.Server(c.ctx, engine); c.check(err) {
			pids = append(pids, server.Process.PID())
		}
	}
	used := func() (total time.Duration) {
		for _, pid := range pids {
			cpu, err := rig.ProcessCPU(pid)
			c.check(err)
			total += cpu
		}
		return total
	}
	const span = 10 * time.Second
	c.sleep(span) // the server is still flushing the load
	before := used()
	c.sleep(span)
	if percent := 100 * float64(used()-before) / float64(span); c.err == nil {
		c.rig.Add(rig.Row{Case: name + ": idle CPU, database included", Ours: fmt.Sprintf("%.1f%% of a core", percent), Target: rig.Verdict("5%", percent < 5)})
	}
}
