package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"example.com/schedulerd/bench/rig"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

// A group is one line of the report, which gives the slowest of its paths.
type group struct {
	name  string
	paths []string
}

func groups() []group {
	day := time.Now().AddDate(0, 0, -15).Format(time.DateOnly)
	oneDay := "from=" + day + "&to=" + day
	return []group{
		{"overview", []string{"/"}},
		{"schedules", []string{
			"/schedules", "/schedules?after=s9", "/schedules?q=shop", "/schedules?q=nothing", "/schedules?state=failing", "/schedules?state=invalid", "/schedules?state=paused",
		}},
		{"a schedule", []string{"/schedule?name=s0", "/schedule?name=s5001", "/schedule/edit?name=s0", "/schedule/preview?cron=@daily"}},
		{"history", []string{
			"/runs", "/runs?before=1000", "/runs?status=aborted", "/runs?status=skipped", "/runs?status=running", "/runs?" + oneDay, "/runs?status=aborted&" + oneDay,
			"/runs?schedule=s0", "/runs?schedule=s0&status=aborted", "/runs?schedule=s0&status=skipped", "/runs?schedule=s5001&status=aborted",
		}},
		{"a run", []string{"/runs/1", "/runs/1/log?after=500", "/runs/1/rejects.csv"}},
		{"feeds", []string{"/feeds", "/source?feed=cells&source=v0"}},
		{"other pages", []string{"/tasks", "/nodes", "/changes", "/changes?target=s0", "/login"}},
		{"API lists", []string{
			"/api/v1/schedules", "/api/v1/schedules?limit=1000", "/api/v1/instances", "/api/v1/instances?limit=1000", "/api/v1/instances?schedule=s0&result=aborted",
			"/api/v1/instances/1/logs", "/api/v1/instances/1/rejects", "/api/v1/file-tasks", "/api/v1/file-tasks?user_id=u7", "/api/v1/file-tasks?task_status=fail",
			"/api/v1/sources", "/api/v1/nodes", "/api/v1/audit", "/api/v1/calendars", "/api/v1/jobs",
		}},
		{"metrics", []string{"/metrics"}},
	}
}

func timePages(ctx context.Context, r *rig.Rig, engine testbed.Engine) error {
	daemon, base, err := serve(ctx, r, engine)
	if err != nil {
		return err
	}
	defer daemon.Kill()
	floor, _, err := timeOf(func() error { return fetch(ctx, base+"/readyz") })
	if err != nil {
		return err
	}
	for _, g := range groups() {
		var worstPath string
		var worstMedian, slowest time.Duration
		for _, path := range g.paths {
			median, longest, err := timeOf(func() error { return fetch(ctx, base+path) })
			if err != nil {
				return err
			}
			if slowest = max(slowest, longest); median > worstMedian {
				worstPath, worstMedian = path, median
			}
		}
		r.Add(rig.Row{
			Case: fmt.Sprintf("%s: %s (`%s`)", engine, g.name, worstPath),
			Ours: fmt.Sprintf("%s, at worst %s", rig.Duration(worstMedian), rig.Duration(slowest)),
			Peer: "/readyz " + rig.Duration(floor), Target: rig.Verdict("200 ms", slowest <= target),
		})
	}
	return nil
}

func fetch(ctx context.Context, url string) error {
	_, err := rig.Get(ctx, url)
	return err
}

// serve starts a node on a filled database, and returns once it has checked every schedule.
func serve(ctx context.Context, r *rig.Rig, engine testbed.Engine) (daemon *testbed.Process, base string, err error) {
	database, err := r.Database(ctx, engine)
	if err != nil {
		return nil, "", err
	}
	port, err := testbed.FreePort()
	if err != nil {
		return nil, "", err
	}
	config := filepath.Join(r.Dir, string(engine)+".yaml")
	if err := os.WriteFile(config, []byte(configFor(database, port)), 0o600); err != nil {
		return nil, "", err
	}
	command := func(name string) *exec.Cmd { return exec.CommandContext(ctx, r.Binary, "-c", config, name) } //nolint:gosec // our own binary
	if _, err := rig.Time(command("migrate")); err != nil {
		return nil, "", err
	}
	db, err := database.Connect(sqldb.Options{})
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = db.Close() }()
	if err := seed(ctx, db); err != nil {
		return nil, "", err
	}
	if daemon, err = testbed.StartProcess(command("serve")); err != nil {
		return nil, "", err
	}
	base = fmt.Sprintf("http://127.0.0.1:%d", port)
	return daemon, base, daemon.Await(ctx, func() bool {
		unchecked := 1
		_ = db.QueryRowContext(ctx, "SELECT COUNT(*) FROM schedule WHERE edited = 1").Scan(&unchecked) // a failure is "not yet"
		return unchecked == 0 && fetch(ctx, base+"/readyz") == nil
	})
}

func configFor(database testbed.Database, port int) string {
	var config strings.Builder
	fmt.Fprintf(&config, `database: %s
timezone: Asia/Shanghai
listen: 127.0.0.1:%d
tokens: [{name: ops, token: %s, role: admin}]
exports: {cells: {query: SELECT id FROM cell}}
servers: {vendor: {url: "file:///srv/vendor"}}
feeds:
  cells:
    table: cell
    mode: snapshot
    sources:
`, database.URL, port, rig.Token)
	for i := range sources {
		fmt.Fprintf(&config, "      - {name: v%d, server: vendor, path: v%[1]d.csv, scope: {area: %[1]d}}\n", i)
	}
	return config.String()
}
