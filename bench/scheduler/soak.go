package main

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/testbed"
)

// soak keeps a node busy, and compares what it holds a third of the way in and at the end.
func soak(ctx context.Context, r *rig.Rig, name string) error {
	span := 21 * time.Second
	if r.Long {
		span = 10 * time.Minute
	}
	port, err := testbed.FreePort()
	if err != nil {
		return err
	}
	return withCluster(ctx, r, testbed.MariaDB, func(c *cluster) {
		addr := fmt.Sprint("127.0.0.1:", port)
		c.serve(1, addr)
		c.addSchedules(1000, "* * * * * ?")
		c.sleep(span / 3)
		early := c.holdings(addr)
		c.sleep(span * 2 / 3)
		late := c.holdings(addr)
		c.exec("UPDATE schedule SET enabled = 0")
		lags, others := c.lags(), c.count("SELECT COUNT(*) FROM job_instance WHERE result <> 'completed'")
		if c.err != nil {
			return
		}
		name = fmt.Sprintf("%s, for %s", name, span)
		r.Add(rig.Row{
			Case: name, Ours: fmt.Sprintf("%d runs, p99 lag %s, %d skipped", len(lags), rig.Duration(rig.Percentile(lags, 99)), others),
			Target: rig.Verdict("none skipped", others == 0),
		})
		r.Add(rig.Row{Case: name + ": at the end", Ours: late, Peer: "a third of the way in: " + early})
	})
}

// holdings reads the node between two bursts.
func (c *cluster) holdings(addr string) string {
	c.sleep(time.Until(time.Now().Truncate(time.Second).Add(1800 * time.Millisecond)))
	page, err := rig.Get(c.ctx, "http://"+addr+"/metrics")
	c.check(err)
	metric := func(name string) float64 {
		match := regexp.MustCompile("(?m)^" + name + " (.+)$").FindSubmatch(page)
		if match == nil {
			c.check(fmt.Errorf("the metrics have no %s", name))
			return 0
		}
		value, err := strconv.ParseFloat(string(match[1]), 64)
		c.check(err)
		return value
	}
	files := 0
	c.check(filepath.WalkDir(c.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files++
		}
		return err
	}))
	return fmt.Sprintf("%.0f MB, %.0f goroutines, %d connections, %d files", metric("process_resident_memory_bytes")/1e6, metric("go_goroutines"),
		c.count("SELECT COUNT(*) - 1 FROM information_schema.processlist WHERE db = DATABASE()"), files)
}
