package fault_test

import (
	"cmp"
	"os"
	"strconv"
	"testing"

	"example.com/schedulerd/internal/testbed"
)

// setting reads a number that `make test-long` raises.
func setting(t *testing.T, name, otherwise string) uint64 {
	n, err := strconv.ParseUint(cmp.Or(os.Getenv(name), otherwise), 10, 64)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return n
}

func TestEveryFireIsAccountedForThroughFaults(t *testing.T) {
	for _, engine := range []testbed.Engine{testbed.MariaDB, testbed.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, engine, setting(t, "SCHEDULERD_FAULT_SEED", "1"))
			testbed.Exec(t, c.db, "CREATE TABLE done (name VARBINARY(20), at BIGINT, run BIGINT, KEY (name, at))")
			testbed.Exec(t, c.db, "CREATE TABLE step (id BIGINT AUTO_INCREMENT PRIMARY KEY, name VARBINARY(20), run BIGINT, KEY (name, id))")
			testbed.Exec(t, c.db, `INSERT INTO schedule (name, cron, job_key, overlap, misfire, params, max_attempts, retry_delay_s) VALUES
				('slow', '* * * * * ?', 'work', 'skip', 'run_once', '{"millis": 1500}', 1000, 0),
				('quick', '* * * * * ?', 'work', 'skip', 'skip', '{"millis": 500}', 1000, 0),
				('queued', '* * * * * ?', 'work', 'queue', 'run_all', '{"millis": 100}', 1000, 0),
				('parallel', '* * * * * ?', 'work', 'allow', 'run_once', '{"millis": 1200}', 1000, 0)`)
			testbed.Exec(t, c.db, `INSERT INTO schedule (name, run_after, job_key, overlap, params, max_attempts, retry_delay_s)
				VALUES ('after', 'queued, parallel', 'work', 'queue', '{"millis": 20}', 1000, 0)`)
			c.await("SELECT COUNT(*) = 5 FROM schedule_status")

			faults := []func(){c.kill, c.freeze, c.partition, c.terminate, c.restartDatabase, c.cutConnections}
			for range setting(t, "SCHEDULERD_FAULT_ROUNDS", "1") {
				for _, i := range c.random.Perm(len(faults)) {
					faults[i]()
					c.awaitWhole()
				}
			}

			healed := testbed.Value[string](t, c.db, "SELECT UTC_TIMESTAMP(3)")
			c.await("SELECT MIN(next_fire_at) > ? FROM schedule", healed)
			testbed.Exec(t, c.db, "UPDATE schedule SET enabled = 0 WHERE cron IS NOT NULL")
			c.await(`SELECT NOT EXISTS (SELECT 1 FROM job_instance WHERE state <> 'over' OR lane IS NOT NULL)
				AND NOT EXISTS (SELECT 1 FROM schedule_signal) AND NOT EXISTS (SELECT 1 FROM schedule WHERE edited = 1)`)
			c.audit(healed)
		})
	}
}

// audit runs queries that each list the breaches of one guarantee.
func (c *cluster) audit(healed string) {
	for breach, query := range map[string]string{
		"a due time has no first attempt, or two": `SELECT schedule_name, COUNT(*), MIN(scheduled_at), MAX(scheduled_at) FROM job_instance
			WHERE attempt = 1 AND cause <> 'run_after' GROUP BY schedule_name
			HAVING COUNT(*) <> COUNT(DISTINCT scheduled_at) OR COUNT(*) <> TIMESTAMPDIFF(SECOND, MIN(scheduled_at), MAX(scheduled_at)) + 1
				OR MAX(scheduled_at) < '` + healed + `' - INTERVAL 1 SECOND`,
		"a time that both parents reached has no child, or two": `SELECT scheduled_at FROM job_instance WHERE attempt = 1 GROUP BY scheduled_at
			HAVING SUM(schedule_name IN ('queued', 'parallel')) = 2 AND SUM(schedule_name = 'after') <> 1`,
		"fenced work committed twice": "SELECT name, at, GROUP_CONCAT(run) FROM done GROUP BY name, at HAVING COUNT(*) > 1",
		"a fire that was not skipped never did its work": `SELECT id, schedule_name FROM job_instance WHERE attempt = 1 AND result <> 'skipped' AND NOT EXISTS (
			SELECT 1 FROM done WHERE name = schedule_name AND at = TIMESTAMPDIFF(SECOND, '1970-01-01', scheduled_at))`,
		"a failed attempt has no next one, or two": `SELECT id FROM job_instance failed WHERE result IN ('aborted', 'interrupted')
			AND (SELECT COUNT(*) FROM job_instance WHERE retry_of = failed.id) <> 1`,
		"two owners of one schedule took turns to commit": `SELECT name, run FROM (
			SELECT name, run, ROW_NUMBER() OVER (PARTITION BY name ORDER BY id) AS n FROM step WHERE name <> 'parallel') steps
			GROUP BY name, run HAVING MAX(n) - MIN(n) + 1 <> COUNT(*)`,
		"two runs of one schedule overlapped": `SELECT id FROM (
			SELECT id, started_at, LAG(finished_at) OVER (PARTITION BY schedule_name ORDER BY started_at, id) AS free_at
			FROM job_instance WHERE schedule_name <> 'parallel' AND started_at IS NOT NULL) runs WHERE started_at < free_at - INTERVAL 5000 MICROSECOND`,
		"run_all with overlap queue dropped a time": "SELECT id, message FROM job_instance WHERE schedule_name = 'queued' AND result = 'skipped'",
		"no fault cost any run its node":            "SELECT COUNT(*) FROM job_instance WHERE message LIKE 'node % was lost' HAVING COUNT(*) = 0",
	} {
		if rows := testbed.Rows(c.t, c.db, query); len(rows) > 0 {
			c.t.Errorf("%s: %q", breach, rows)
		}
	}
	c.t.Log(testbed.Rows(c.t, c.db, "SELECT result, COUNT(*) FROM job_instance GROUP BY result"))
}
