package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

// A trial takes one workload through its stages, first with schedulerd and then with the script.
type trial struct {
	*rig.Rig
	workload
	name   string
	engine testbed.Engine
	ssh    *testbed.SSHServer

	dir    string
	db     *sql.DB
	server *testbed.Server // nil for SQLite
}

func (t *trial) export() string { return filepath.Join(t.dir, "export") }

// A timing is one stage of one round.
type timing struct {
	ours rig.Measure
	peer time.Duration
}

// run reports each stage. One that has a target gets the median of three rounds on each side.
func (t *trial) run(ctx context.Context) error {
	rounds, judged := 1, t.engine == testbed.MariaDB // the targets are set on MariaDB
	if judged && t.stages[0].must > 0 {
		rounds = 3
	}
	ours, peer := make([][]time.Duration, len(t.stages)), make([][]time.Duration, len(t.stages))
	var peak float64
	for range rounds {
		timings, err := t.round(ctx)
		if err != nil {
			return err
		}
		for i, timing := range timings {
			ours[i], peer[i], peak = append(ours[i], timing.ours.Wall), append(peer[i], timing.peer), max(peak, timing.ours.PeakMB)
		}
	}
	for i, s := range t.stages {
		if !judged {
			s.must = 0
		}
		t.Compare(t.name+", "+s.name, rig.Percentile(ours[i], 50), t.scriptName(), rig.Percentile(peer[i], 50), s.must)
	}
	if t.mostMB > 0 {
		t.Add(rig.Row{Case: t.name + ", peak memory", Ours: fmt.Sprintf("%.0f MB", peak), Target: rig.Verdict(fmt.Sprintf("%g MB", t.mostMB), peak <= t.mostMB)})
	}
	return nil
}

func (t *trial) round(ctx context.Context) (timings []timing, err error) {
	if err := t.setUp(ctx); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, t.exec(ctx, "DROP TABLE cell"), t.db.Close(), os.RemoveAll(t.dir)) }()
	timings, sums := make([]timing, len(t.stages)), make([]string, len(t.stages))
	for i, s := range t.stages {
		if err := t.prepare(ctx, s); err != nil {
			return nil, err
		}
		if timings[i].ours, err = rig.Time(t.command(ctx, "ingest", "cells")); err != nil {
			return nil, err
		}
		if sums[i], err = t.checksum(ctx); err != nil {
			return nil, err
		}
	}
	if err := t.empty(ctx); err != nil {
		return nil, err
	}
	for i, s := range t.stages {
		if err := t.prepare(ctx, s); err != nil {
			return nil, err
		}
		if timings[i].peer, err = t.script(ctx, s); err != nil {
			return nil, err
		}
		if sum, err := t.checksum(ctx); sum != sums[i] {
			return nil, errors.Join(err, fmt.Errorf("%s: schedulerd left %s, and the script %s", s.name, sums[i], sum))
		}
	}
	return timings, nil
}

func (t *trial) setUp(ctx context.Context) (err error) {
	if t.dir, err = os.MkdirTemp(t.Dir, "feed"); err != nil {
		return err
	}
	database, err := t.Database(ctx, t.engine)
	if err != nil {
		return err
	}
	if t.db, err = database.Connect(sqldb.Options{}); err != nil {
		return err
	}
	statements := t.schema(t.engine)
	if t.engine != testbed.SQLite {
		if t.server, err = t.Server(ctx, t.engine); err != nil {
			return err
		}
		statements = append(statements, fmt.Sprintf("SET GLOBAL local_infile = %t", !t.noInfile))
	}
	if t.ballast > 0 {
		statements = append(statements, "INSERT INTO cell (cell_id, vendor) VALUES (0, 'other')")
	}
	for rows := 1; rows < t.ballast; rows *= 2 {
		statements = append(statements, fmt.Sprintf("INSERT INTO cell (cell_id, vendor) SELECT cell_id + %d, vendor FROM cell WHERE cell_id < %d", rows, t.ballast-rows))
	}
	config := fmt.Sprintf("database: '%s'\ntimezone: Asia/Shanghai\nservers:\n  omc: {url: '%s', key_file: '%s', known_hosts: '%s'}\nfeeds:\n%s",
		database.URL, t.ssh.URL(), t.ssh.KeyFile, t.ssh.KnownHosts, t.feed(t.export()))
	if err := errors.Join(t.exec(ctx, statements...), os.WriteFile(filepath.Join(t.dir, "schedulerd.yaml"), []byte(config), 0o600)); err != nil {
		return err
	}
	_, err = rig.Time(t.command(ctx, "migrate"))
	return err
}

func (t *trial) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, t.Binary, append([]string{"-c", filepath.Join(t.dir, "schedulerd.yaml")}, args...)...) //nolint:gosec // the binary under test
}

func (t *trial) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := t.db.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// empty gives the script the table that schedulerd started with.
func (t *trial) empty(ctx context.Context) error {
	if t.ballast > 0 {
		return t.exec(ctx, "DELETE FROM cell WHERE vendor = '"+fileName(0)+"'")
	}
	return t.exec(ctx, append([]string{"DROP TABLE cell"}, t.schema(t.engine)...)...)
}

// prepare writes a stage's files, and lets the server finish purging and flushing after the last.
func (t *trial) prepare(ctx context.Context, s stage) error {
	if err := t.writeFiles(t.export(), s, false); err != nil {
		return err
	}
	// SFTP gives times to the second, and a small file can be made twice in one.
	modified := time.Now().Add(time.Duration(slices.Index(t.stages, s)-60) * time.Minute)
	for number := range t.fileCount() {
		if err := os.Chtimes(filepath.Join(t.export(), fileName(number)), modified, modified); err != nil {
			return err
		}
	}
	for before := -time.Hour; t.server != nil && ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		used, err := rig.ProcessCPU(t.server.Process.PID())
		if err != nil || used-before <= 10*time.Millisecond {
			return err
		}
		before = used
	}
	return ctx.Err()
}

// checksum sums up the table, so that both sides are seen to have done the same work.
func (t *trial) checksum(ctx context.Context) (string, error) {
	var rows, numbers, text float64
	err := t.db.QueryRowContext(ctx, "SELECT COUNT(*), SUM(lac + ROUND(longitude * 100000)), SUM(LENGTH(station_name)) FROM cell").Scan(&rows, &numbers, &text)
	return fmt.Sprint(rows, numbers, text), err
}
