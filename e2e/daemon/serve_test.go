// Package daemon_test drives the built binary as an operator and systemd would.
package daemon_test

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

func awaitRows(t *testing.T, db *sql.DB, query string, want ...string) {
	t.Helper()
	var got []string
	if !testbed.Poll(t.Context(), func() bool { got = testbed.Rows(t, db, query); return slices.Equal(got, want) }) {
		t.Fatalf("%s\ngot  %q\nwant %q", query, got, want)
	}
}

func TestSIGHUPTakesAGoodConfigAndKeepsTheOldForABadOne(t *testing.T) {
	t.Parallel()
	database := testbed.NewDatabase(t, testbed.SQLite)
	site := testbed.NewSite(t, database, "")
	db := database.Migrated(t)
	testbed.Exec(t, db, `INSERT INTO schedule (name, cron, job_key, params) VALUES ('s', '@yearly', 'command', '{"name": "say"}')`)
	node := site.Serve()
	node.Expect(`schedules started.*started=0.*refused=1 names=\[s\]`)
	awaitRows(t, db, `SELECT error LIKE '%say%' FROM schedule`, "1")

	site.Configure("commands: {say: {argv: [echo, first]}}")
	node.Send(syscall.SIGHUP)
	awaitRows(t, db, "SELECT error FROM schedule", "NULL")

	for config, complaint := range map[string]string{
		"comands: {}": `line 2: unknown key`, "state_dir: elsewhere": "line 2: state_dir: this change needs a restart",
	} {
		site.Configure("commands: {say: {argv: [echo, second]}}\n" + config)
		node.Send(syscall.SIGHUP)
		node.Expect("the old one stays in force.*" + complaint)
	}
	testbed.Exec(t, db, "INSERT INTO job_instance (schedule_name) VALUES ('s')")
	awaitRows(t, db, "SELECT result FROM job_instance", "completed")
	awaitRows(t, db, "SELECT COUNT(*) FROM job_log WHERE message LIKE 'first%'", "1")
	node.Stop()
}

func TestALostNodesConnectionsAreKilledInADatabaseThatAReloadAdded(t *testing.T) {
	t.Parallel()
	ours, other := testbed.NewDatabase(t, testbed.SQLite), testbed.NewDatabase(t, testbed.MariaDB)
	site := testbed.NewSite(t, ours, "")
	node := site.Serve()
	site.Configure(fmt.Sprintf("databases: {biz: %q}", other.URL))
	node.Send(syscall.SIGHUP)
	node.Expect("the config was reloaded")

	owner := sqldb.NewOwner()
	frozen, err := other.OpenWith(t, sqldb.Options{Owner: owner}).BeginTx(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	testbed.Exec(t, ours.Open(t), "INSERT INTO node VALUES ('lost', ?, 'host', 1, 'serve', '', 1, '{}', '2020-01-01 00:00:00', '2020-01-01 00:00:00', 1000)", owner)
	node.Expect("a node was lost")
	if frozen.Commit() == nil {
		t.Error("the lost node's transaction could still commit")
	}
	node.Stop()
}

func TestSecretsFromTheConfigsReferencesNeverReachARun(t *testing.T) {
	t.Parallel()
	database := testbed.NewDatabase(t, testbed.SQLite)
	site := testbed.NewSite(t, database, `
commands: {x: {argv: [sh, -xc, "false -p${DB_PASSWORD} ${REGION}"]}}
statements: {x: {sql: "SELECT ${file:api-token}"}}`)
	site.Env = []string{"DB_PASSWORD=hunter2", "REGION=east"}
	site.Write("api-token", "hunter3\n")
	node, db := site.Serve(), database.Open(t)
	testbed.Exec(t, db, `INSERT INTO job_instance (job_key, params) VALUES ('command', '{"name": "x"}'), ('sql', '{"name": "x"}')`)
	awaitRows(t, db, "SELECT message LIKE '%-p*** east' OR message LIKE '%column: ***%' FROM job_instance", "1", "1")
	awaitRows(t, db, "SELECT message FROM job_log", "+ false -p*** east")
	node.Stop()
}

func TestSIGTERMLetsARunFinishWithinTheGraceAndInterruptsTheRest(t *testing.T) {
	t.Parallel()
	database := testbed.NewDatabase(t, testbed.SQLite)
	site := testbed.NewSite(t, database, `
shutdown_grace: 4s
commands: {wait: {argv: [sh, -c, "until [ -e go ]; do sleep 0.02; done"]}}`)
	node, db := site.Serve(), database.Open(t)
	testbed.Exec(t, db, `INSERT INTO schedule (name, cron, job_key, params) VALUES
		('short', '@yearly', 'command', '{"name": "wait"}'), ('long', '@yearly', 'noop', '{"seconds": 3600}')`)
	testbed.Exec(t, db, "INSERT INTO job_instance (schedule_name) VALUES ('short'), ('long')")
	awaitRows(t, db, "SELECT state FROM job_instance", "running", "running")

	node.Send(syscall.SIGTERM)
	node.Expect("stopping")
	site.Write("go", "")
	if err := node.Wait(); err != nil {
		t.Error(err)
	}
	awaitRows(t, db, "SELECT schedule_name, result FROM job_instance WHERE attempt = 1 ORDER BY id", "short|completed", "long|interrupted")
}

func TestTheWatchdogIsFedThroughADatabaseOutage(t *testing.T) {
	t.Parallel()
	database := testbed.NewDatabase(t, testbed.MariaDB)
	proxy, socket := testbed.NewProxy(t, database.Addr), testbed.NewNotifySocket(t)
	site := testbed.NewSite(t, database.Via(proxy.Addr), "")
	site.Env = []string{"NOTIFY_SOCKET=" + socket.Path, "WATCHDOG_USEC=4000000"}
	node, db := site.Serve(), database.Open(t)
	testbed.Eventually(t, "READY", func() bool { return socket.Count("READY=1") == 1 })

	proxy.Refuse(true)
	socket.Await(t, "WATCHDOG=1", 9) // over twice the watchdog's time
	proxy.Refuse(false)
	if strings.Contains(node.Output(), "stuck") {
		t.Error("the outage counted as a stuck loop")
	}

	testbed.Exec(t, db, "INSERT INTO schedule (name, cron, job_key) VALUES ('s', '* * * * * *', 'noop')")
	awaitRows(t, db, "SELECT COUNT(*) > 0 FROM job_instance WHERE result = 'completed'", "1")
	node.Stop()
	testbed.Eventually(t, "STOPPING", func() bool { return socket.Count("STOPPING=1") == 1 })
}

func TestExitCodesTellBadUsageFromFailedWork(t *testing.T) {
	t.Parallel()
	database := testbed.NewDatabase(t, testbed.SQLite)
	closed := testbed.NewProxy(t, "")
	closed.Refuse(true)
	for _, c := range []struct {
		config, env, args string
		code              int
		says              string
	}{
		{args: "version", code: 0},
		{args: "sevre", code: 2, says: "serve"},
		{args: "serve --nope", code: 2, says: "unknown flag"},
		{args: "serve -c absent.yaml", code: 2, says: "absent.yaml: no such file"},
		{config: "wokers: 1", args: "serve", code: 2, says: "line 1"},
		{config: "timezone:", env: "TZ=Asia/Shanghai", args: "serve", code: 2, says: "timezone: is required"},
		{config: "timezone: '-03:30'", args: "serve", code: 2, says: "line 1: timezone: SQLite has no zone for this offset"},
		// systemd restarts on 1 and not on 2, and a database may only be late.
		{config: "database: mysql://ops:hunter2@" + closed.Addr + "/ops", args: "serve", code: 1, says: closed.Addr},
	} {
		site := testbed.NewSite(t, database, c.config)
		site.Env = strings.Fields(c.env)
		exit := site.Try(strings.Fields(c.args)...)
		if exit.Code != c.code || !strings.Contains(exit.Stderr, c.says) || strings.Contains(exit.Stderr, "hunter2") {
			t.Errorf("%+v: got %+v", c, exit)
		}
	}
}

func TestCheckNamesEveryProblem(t *testing.T) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		site := testbed.NewSite(t, database, "")
		if out := site.Run("check"); !strings.Contains(out, "not migrated yet") {
			t.Errorf("before migrating:\n%s", out)
		}
		site.Run("migrate")
		site.Configure(`
servers: {in: {url: "file://` + site.Dir + `/absent"}}
feeds: {f: {table: no_table, mode: append, sources: [{name: s, server: in, path: a.csv}]}}
commands: {good: {argv: [sh]}, typo: {argv: [./bakcup]}}
requests: {r: {url: "https://127.0.0.1/", ca_file: absent.pem}}`)
		testbed.Exec(t, database.Open(t), `INSERT INTO schedule (name, cron, job_key) VALUES
			('good', '@daily', 'noop'), ('typo', '@daily', 'nop'), ('never', '0 0 0 30 2 ?', 'noop')`)

		exit := site.Try("check")
		for _, want := range []string{"schedule typo", "schedule never", "no_table", "server in", "commands.typo.argv[0]", "requests.r.ca_file"} {
			if !slices.ContainsFunc(strings.Split(exit.Stdout, "\n"), func(line string) bool { return strings.HasPrefix(line, "FAIL") && strings.Contains(line, want) }) {
				t.Errorf("no failure names %q:\n%s", want, exit.Stdout)
			}
		}
		if exit.Code != 1 || strings.Contains(exit.Stdout, "schedule good") || strings.Contains(exit.Stdout, "commands.good") {
			t.Errorf("got %+v", exit)
		}
	})
}
