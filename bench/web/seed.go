package main

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"example.com/schedulerd/internal/sqldb"
)

const sources = 50

// seed fills a migrated database. A tenth of the history is one busy schedule's, one run in 97
// failed, and run 1 has 1,000 log lines and 1,000 bad rows.
func seed(ctx context.Context, db *sql.DB) error {
	d := sqldb.DialectOf(db)
	name := func(prefix, n string) string { return d.Pick("CONCAT('"+prefix+"', "+n+")", "'"+prefix+"' || ("+n+")") }
	const age = "(n - 1000000) * 2500" // milliseconds: a million runs in 29 days
	ran, ended := d.NowPlus(age), d.NowPlus(age+" + n % 2000")
	numbers := make([]string, 1000)
	for i := range numbers {
		numbers[i] = fmt.Sprintf("(%d)", i)
	}
	upTo := func(thousands int) string {
		return fmt.Sprintf(" FROM (SELECT a.i * 1000 + b.i AS n FROM numbers a CROSS JOIN numbers b WHERE a.i < %d) series ORDER BY n", thousands)
	}
	for _, statement := range []string{
		"CREATE TABLE numbers (i BIGINT PRIMARY KEY)",
		"INSERT INTO numbers VALUES " + strings.Join(numbers, ","),
		"CREATE TABLE cell (area INT, id INT, PRIMARY KEY (area, id))",
		`INSERT INTO schedule (name, cron, job_key, description) SELECT ` + name("s", "n") + `,
			CASE WHEN n % 100 = 99 THEN 'soon' ELSE '0 30 2 29 2 ?' END, 'noop', 'Rolls up one shop and mails its owner'` + upTo(10),
		`INSERT INTO job_instance (schedule_name, job_key, cause, planned, node, state, result, message, scheduled_at, ready_at, started_at, finished_at)
			SELECT ` + name("s", "CASE WHEN n % 10 = 0 THEN 0 ELSE n % 10000 END") + `, 'noop', 'cron', 1, 'node', 'over',
			CASE WHEN n % 97 = 0 THEN 'aborted' ELSE 'completed' END, 'rows affected: 12', ` + ran + ", " + ran + ", " + ran + ", " + ended + upTo(1000),
		`INSERT INTO schedule_status (schedule_name, last_run_id, last_result, last_finished_at, last_success_at, failed_run_id)
			SELECT schedule_name, id, result, finished_at, finished_at, CASE WHEN result = 'aborted' THEN id END
			FROM job_instance WHERE id IN (SELECT MAX(id) FROM job_instance GROUP BY schedule_name)`,
		`INSERT INTO job_log (instance_id, line, logged_at, level, message) SELECT 1, n + 1, ` + ran + `, 'INFO', 'copied one more file'` + upTo(1),
		`INSERT INTO ingest_reject (run_id, feed, source, path, line, text, reason, created_at)
			SELECT 1, 'cells', 'v0', 'v0.csv', n, '1,12a', 'not a whole number', ` + ran + upTo(1),
		`INSERT INTO ingest_file (run_id, feed, source, state, path, size, hash, encoding, rows_read, rows_inserted, rows_updated, rows_deleted,
				rows_unchanged, rows_rejected, load_id, pattern, name_hash, scope_hash, config_hash, scope_rows, scheduled_at, loaded_at)
			SELECT n, 'cells', ` + name("v", fmt.Sprintf("n %% %d", sources)) + `, 'loaded', '', 0, '', '', n, 0, 0, 0, n, 0, '', '', '', '', '', n, ` +
			d.NowPlus("-n * 72000") + ", " + d.NowPlus("-n * 72000") + upTo(50),
		`INSERT INTO file_task (task_id, user_id, task_type, business_type, task_status, phase)
			SELECT ` + name("t", "n") + ", " + name("u", "n % 1000") + `, 'export', 'cells', 'completed', 'done'` + upTo(50),
		`INSERT INTO audit_log (made_at, actor, via, action, target, detail)
			SELECT ` + ran + `, 'ops', 'api', 'schedule.change', ` + name("s", "n % 10000") + `, 'enabled: true -> false'` + upTo(50),
	} {
		if _, err := db.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%.40s: %w", statement, err)
		}
	}
	return nil
}
