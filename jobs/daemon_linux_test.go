package jobs_test

import (
	"testing"

	"example.com/schedulerd/internal/testbed"
)

func TestADaemonRunsEntriesOfItsConfigAndItsCommandDiesWithIt(t *testing.T) {
	t.Parallel()
	database := testbed.NewDatabase(t, testbed.SQLite)
	site := testbed.NewSite(t, database, `
commands:
  x: {argv: [sh, -c, "echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 600"]}
statements:
  one: {sql: "INSERT INTO note VALUES (:schedule)"}
  two: {sql: ["INSERT INTO note VALUES ('a')", "INSERT INTO note VALUES ('b')"]}
`)
	node, db := site.Serve(), notesIn(t, database)
	testbed.Exec(t, db, `INSERT INTO schedule (name, cron, job_key, params) VALUES
		('x', '@yearly', 'command', '{"name": "x"}'), ('one', '@yearly', 'sql', '{"name": "one"}'), ('two', '@yearly', 'sql', '{"name": "two"}')`)
	testbed.Exec(t, db, "INSERT INTO job_instance (schedule_name) VALUES ('x'), ('one'), ('two')")
	testbed.Eventually(t, "the statements run", func() bool { return notes(t, db) == "a, b, one" })

	pid := awaitPID(t, site.Dir)
	node.Kill()
	awaitEnd(t, pid)
}
