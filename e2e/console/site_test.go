// Package console_test uses the built binary's console, over plain HTTP and in a real browser.
package console_test

import (
	"database/sql"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
)

// The tokens of the config.
const (
	admin  = "admin-0123456789abcdef"
	viewer = "viewer-0123456789abcdef"
	clerk  = "clerk-0123456789abcdef"
)

// markup would run or show a picture if any page failed to escape it.
const markup = `<img src=x onerror=alert(1)>`

const config = `
timezone: Asia/Shanghai
listen: 127.0.0.1:0
path_prefix: /sched
max_upload: 1MB
tokens:
  - {name: ops, token: ` + admin + `, role: admin}
  - {name: wallboard, token: ` + viewer + `, role: viewer}
  - {name: clerk, token: ` + clerk + `, role: user}
servers:
  vendor: {url: "file://%s"}
feeds:
  cells:
    table: cell
    mode: snapshot
    key: [id]
    settle: 0s
    sources:
      - {name: north, server: vendor, path: "north_{date:yyyyMMdd}.csv", scope: {area: north}}
      - {name: south, server: vendor, path: "south_{date:yyyyMMdd}.csv", scope: {area: south}}
imports:
  products: {table: product, key: [sku], columns: {商品编码: sku, 价格: price}, rules: {price: {min: 0}}}
exports:
  products:
    query: SELECT sku, price FROM product WHERE price >= :min_price AND :since < '2100-01-01'
    params: {min_price: {default: 0}, since: {type: datetime}}
commands:
  count: {argv: [seq, "1200"]}
  shout: {argv: [sh, -c, "echo '` + markup + `'; exit 1"]}
`

// A site is a running daemon, under a path prefix.
type site struct {
	*testbed.Site
	t      *testing.T
	url    string
	db     *sql.DB
	daemon *testbed.Node
}

func startSite(t *testing.T, database testbed.Database) *site {
	t.Helper()
	s := &site{Site: testbed.NewSite(t, database, ""), t: t, db: database.Open(t)}
	testbed.Exec(t, s.db, "CREATE TABLE cell (area VARCHAR(10), id INT, lac INT, PRIMARY KEY (area, id))")
	testbed.Exec(t, s.db, "CREATE TABLE product (sku VARCHAR(20) PRIMARY KEY, price DECIMAL(10,2))")
	s.Configure(fmt.Sprintf(config, s.Dir))
	s.daemon = s.Serve()
	s.url = s.daemon.URL
	return s
}

func newSite(t *testing.T) *site {
	t.Helper()
	return startSite(t, testbed.NewDatabase(t, testbed.SQLite))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// schedule adds a row that never fires during a test.
func (s *site) schedule(name, job, params string) {
	testbed.Exec(s.t, s.db, "INSERT INTO schedule (name, cron, job_key, params) VALUES (?, '0 30 2 1 1 ? 2199', ?, ?)", name, job, params)
}

// run runs a schedule for 02:30 on 1 January 2027 in Shanghai, and returns the path of the ended run.
func (s *site) run(name string) string {
	testbed.Exec(s.t, s.db, "INSERT INTO job_instance (schedule_name, scheduled_at) VALUES (?, '2026-12-31 18:30:00.000')", name)
	id := testbed.Value[int](s.t, s.db, "SELECT MAX(id) FROM job_instance")
	s.await("SELECT state FROM job_instance WHERE id = "+fmt.Sprint(id), "over")
	return fmt.Sprintf("/runs/%d", id)
}

func (s *site) rows(query string) string { return strings.Join(testbed.Rows(s.t, s.db, query), "; ") }

func (s *site) await(query, want string) {
	s.t.Helper()
	testbed.Eventually(s.t, query+" gives "+want, func() bool { return s.rows(query) == want })
}

// failLastNight leaves the feed with one source loaded and one refused for a bad row.
func (s *site) failLastNight() (run string) {
	s.Write("north_20270101.csv", "id,lac\n1,10\n2,20\n")
	s.Write("south_20270101.csv", "id,lac\n1,10\n2,"+markup+"\n")
	s.schedule("nightly-cells", "ingest", `{"feed": "cells"}`)
	return s.run("nightly-cells")
}

// fill gives every page something to show, with markup wherever a user's text goes, and lists the pages.
func (s *site) fill() []string {
	name := "a/b? " + markup
	s.schedule(name, "command", `{"name": "shout"}`)
	s.schedule("broken", markup, "")
	s.await("SELECT COUNT(error) FROM schedule", "1")
	feedRun, commandRun := s.failLastNight(), s.run(name)
	named := "?name=" + url.QueryEscape(name)
	c := s.client(admin)
	c.post("/schedule/enable?name=broken", url.Values{"enabled": {"false"}})
	s.schedule("misspelt", markup, "")
	c.upload("/tasks?import=products", markup+".csv", "商品编码,价格\nA1,1\nA2,"+markup+"\n")
	s.await("SELECT task_status FROM file_task", "completed")
	return []string{
		"/", "/schedules", "/schedule" + named, "/schedule/edit" + named, "/schedule/edit", "/runs", feedRun, commandRun, commandRun + "/log",
		"/feeds", "/source?feed=cells&source=north", "/source?feed=cells&source=south", "/tasks", "/nodes", "/changes", "/login",
	}
}
