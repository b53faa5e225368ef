package ops_test

import (
	"database/sql"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

// seed writes 100,000 schedules and 5M runs, one a second from 2026. A fifth of the runs are of "busy",
// which never failed; one in fifty is aborted, and one in 100,000 interrupted.
func seed(b *testing.B, db *sql.DB) {
	d := sqldb.DialectOf(db)
	digits := make([]string, 1000)
	for i := range digits {
		digits[i] = strconv.Itoa(i)
	}
	testbed.Exec(b, db, "CREATE TABLE thousand (n INTEGER PRIMARY KEY)")
	testbed.Exec(b, db, "INSERT INTO thousand VALUES ("+strings.Join(digits, "), (")+")")
	const numbers = " FROM (SELECT ? + a.n * 1000 + b.n AS i FROM thousand a CROSS JOIN thousand b WHERE a.n < 100) numbers ORDER BY i"
	testbed.Exec(b, db, `INSERT INTO schedule (name, cron, job_key, description, enabled, next_fire_at)
		SELECT CONCAT('s', i), '0 0 2 * * ?', 'noop', 'Loads the nightly files of one region', i % 100 <> 0, '2099-01-01 00:00:00.000'`+numbers, 0)
	testbed.Exec(b, db, "UPDATE schedule SET checked = definition")
	testbed.Exec(b, db, `INSERT INTO schedule_status (schedule_name, last_run_id, last_result, last_finished_at, failed_run_id)
		SELECT name, id * 49, 'completed', '2026-01-01 00:00:00.000', CASE WHEN id % 50 = 0 THEN id END FROM schedule`)
	at := d.Pick("'2026-01-01' + INTERVAL i SECOND", "strftime('%Y-%m-%d %H:%M:%f', '2026-01-01', i || ' seconds')")
	for from := 0; from < 5_000_000; from += 100_000 {
		testbed.Exec(b, db, `INSERT INTO job_instance (schedule_name, job_key, state, result, lane, scheduled_at, started_at, finished_at)
			SELECT CASE WHEN i % 5 = 0 THEN 'busy' ELSE CONCAT('s', i % 100000) END, 'noop', 'over',
			CASE WHEN i % 100000 = 2 THEN 'interrupted' WHEN i % 50 = 1 THEN 'aborted' ELSE 'completed' END,
			NULL, `+at+", "+at+", "+at+numbers, from)
	}
}

// BenchmarkReads times each way of reading a large database. Seeding takes minutes an engine, so pick one:
//
//	go test ./internal/ops -run '^$' -bench Reads/mariadb -benchtime 5x
func BenchmarkReads(b *testing.B) {
	early := time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)
	for _, engine := range []testbed.Engine{testbed.SQLite, testbed.MariaDB, testbed.MySQL} {
		b.Run(string(engine), func(b *testing.B) {
			s, db := open(b, ownDatabase(b, engine))
			seed(b, db)
			timeRead(b, "attention", func() (ops.Attention, error) { return s.Attention(b.Context(), admin()) })
			timeRead(b, "successes", func() ([]ops.Success, error) { return s.Successes(b.Context(), admin()) })
			for name, f := range map[string]ops.ScheduleFilter{
				"first": {}, "last": {After: "s9990"}, "paused": {State: "paused"}, "failing": {State: "failing"},
				"enabled": {State: "enabled"}, "search-all": {Search: "nightly"}, "search-none": {Search: "nothing"},
			} {
				timeRead(b, "schedules-"+name, func() (ops.SchedulePage, error) { return s.Schedules(b.Context(), admin(), f) })
			}
			for name, f := range map[string]ops.RunFilter{
				"first": {}, "deep": {Before: 1000}, "running": {State: "running"}, "over": {State: "over"},
				"common": {Result: "completed"}, "common-deep": {Result: "completed", Before: 1000}, "rare": {Result: "interrupted"},
				"busy": {Schedule: "busy"}, "busy-deep": {Schedule: "busy", Before: 1001}, "quiet": {Schedule: "s7"},
				"busy-rare": {Schedule: "busy", Result: "interrupted"}, "busy-never": {Schedule: "busy", Result: "aborted"},
				"busy-common": {Schedule: "busy", Result: "completed"}, "quiet-common": {Schedule: "s7", Result: "completed"},
				"since": {Since: early}, "until": {Until: early}, "since-rare": {Since: early, Result: "interrupted"},
				"until-aborted": {Until: early, Result: "aborted"},
			} {
				timeRead(b, "runs-"+name, func() (ops.RunPage, error) { return s.Runs(b.Context(), admin(), f) })
			}
		})
	}
}

func ownDatabase(b *testing.B, engine testbed.Engine) testbed.Database {
	if engine == testbed.SQLite {
		return testbed.SQLiteIn(b.TempDir())
	}
	server, err := testbed.StartDatabase(b.Context(), engine, append(testbed.QuickFlags(), "--innodb-buffer-pool-size=2G")...)
	must(b, err)
	b.Cleanup(server.Close)
	database, err := server.NewDatabase(b.Context())
	must(b, err)
	return database
}

func timeRead[T any](b *testing.B, name string, read func() (T, error)) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			_, err := read()
			must(b, err)
		}
	})
}
