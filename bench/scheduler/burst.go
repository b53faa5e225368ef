package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

// A burst is no-op schedules that are all due in the same second.
type burst struct {
	engine    testbed.Engine
	schedules int
	nodes     int
}

// fire returns the 99th percentile of the start lag, once every run is recorded.
func (b burst) fire(c *cluster) time.Duration {
	c.serve(b.nodes, "")
	due := time.Now().UTC().Add(3*time.Second + time.Duration(b.schedules)*400*time.Microsecond).Truncate(time.Second)
	c.addSchedules(b.schedules, due.Format("5 4 15 * * ?"))
	if time.Now().After(due) {
		c.check(errors.New("the schedules were not ready in time; is the machine busy?"))
	}
	c.sleep(time.Until(due) + 2*time.Second)
	c.await(b.schedules, "SELECT COUNT(*) FROM job_instance WHERE result = 'completed'")
	if lags := c.lags(); c.err == nil {
		return rig.Percentile(lags, 99)
	}
	return 0
}

func (b burst) besideSQL(ctx context.Context, r *rig.Rig, name string) error {
	return withCluster(ctx, r, b.engine, func(c *cluster) {
		lag := b.fire(c)
		if floor := c.bareSQL(b.schedules); c.err == nil {
			r.Compare(name+": p99 lag", lag, "bare SQL", floor, 0)
		}
	})
}

// bareSQL times the least that recording a burst takes in these tables: advancing each
// schedule, inserting its run and ending that, in batches and with no rows read.
func (c *cluster) bareSQL(schedules int) time.Duration {
	first := c.count("SELECT MIN(id) FROM schedule")
	start := time.Now()
	for from := first; from < first+schedules && c.err == nil; from += 500 {
		last := c.count("SELECT MAX(id) FROM job_instance")
		c.check(sqldb.Transact(c.ctx, c.db, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(c.ctx, fmt.Sprintf("UPDATE schedule SET next_fire_at = '2099-01-01 00:00:00.000' WHERE id BETWEEN %d AND %d", from, from+499))
			if err == nil {
				_, err = tx.ExecContext(c.ctx, "INSERT INTO job_instance (schedule_name, job_key, state) SELECT name, job_key, 'bare' FROM schedule WHERE id BETWEEN ? AND ?", from, from+499)
			}
			return err
		}))
		c.exec("UPDATE job_instance SET state = 'over', result = 'completed', started_at = scheduled_at, finished_at = scheduled_at WHERE id > ?", last)
	}
	return time.Since(start)
}

func besideQuartz(ctx context.Context, r *rig.Rig, name string) error {
	b := burst{engine: testbed.MariaDB, schedules: 10_000, nodes: 1}
	var ours time.Duration
	if err := withCluster(ctx, r, b.engine, func(c *cluster) { ours = b.fire(c) }); err != nil {
		return err
	}
	peer, err := quartzBurst(ctx, r, b.schedules)
	if err == nil {
		r.Compare(name+": p99 lag", ours, "Quartz", peer, 25)
	}
	return err
}

func idle(engine testbed.Engine) func(context.Context, *rig.Rig, string) error {
	return func(ctx context.Context, r *rig.Rig, name string) error {
		span := 15 * time.Second
		if r.Long {
			span = 100 * time.Second
		}
		return withCluster(ctx, r, engine, func(c *cluster) {
			c.serve(1, "")
			c.addSchedules(1, "* * * * * ?")
			c.sleep(span)
			if lags := c.lags(); c.err == nil {
				p99 := rig.Percentile(lags, 99)
				r.Add(rig.Row{
					Case:   fmt.Sprintf("%s: lag of %d fires", name, len(lags)),
					Ours:   "p50 " + rig.Duration(rig.Percentile(lags, 50)) + ", p99 " + rig.Duration(p99),
					Target: rig.Verdict("p99 50 ms", p99 <= 50*time.Millisecond),
				})
			}
		})
	}
}

// backfill's floor is two commits a run: each must be over before the next is marked as running.
func backfill(engine testbed.Engine) func(context.Context, *rig.Rig, string) error {
	const runs = 1000
	return func(ctx context.Context, r *rig.Rig, name string) error {
		return withCluster(ctx, r, engine, func(c *cluster) {
			c.serve(1, "")
			c.addSchedules(1, "@daily")
			from := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
			start := time.Now()
			_, err := rig.Time(c.command("run", "schedule-0", "--from", from.Format(time.RFC3339), "--to", from.AddDate(0, 0, runs-1).Format(time.RFC3339)))
			c.check(err)
			c.await(runs, "SELECT COUNT(*) FROM job_instance WHERE result = 'completed'")
			ours := time.Since(start)

			start = time.Now()
			for id := range runs {
				c.exec("UPDATE job_instance SET state = 'bare', result = NULL WHERE id = ?", id+1)
				c.exec("UPDATE job_instance SET state = 'over', result = 'completed' WHERE id = ?", id+1)
			}
			if c.err == nil {
				r.Compare(name, ours, "two commits a run", time.Since(start), 0)
			}
		})
	}
}
