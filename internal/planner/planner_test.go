package planner_test

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/schedulerd/internal/planner"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/registry"
)

type params struct {
	Days int `json:"days"`
}

func (p params) Validate() error {
	if p.Days == 13 {
		panic("unlucky")
	}
	return nil
}

func jobs(t *testing.T) *registry.Registry {
	r, err := registry.New(registry.Define("work", func(context.Context, *registry.Run, params) error { return nil }))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// start runs a planner with no worker, so that what it queues stays queued.
func start(t *testing.T, db *sql.DB, settings planner.Settings) *planner.Planner {
	p := planner.New(planner.Options{Store: store.New(db), Jobs: jobs(t), Settings: settings, Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
	var running sync.WaitGroup
	running.Go(func() {
		if err := p.Run(t.Context()); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(running.Wait)
	return p
}

func eachDatabase(t *testing.T, test func(t *testing.T, db *sql.DB)) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) { test(t, database.Migrated(t)) })
}

func await(t *testing.T, db *sql.DB, query string, want ...string) {
	t.Helper()
	var got []string
	if !testbed.Poll(t.Context(), func() bool { got = testbed.Rows(t, db, query); return slices.Equal(got, want) }) {
		t.Fatalf("%s\n got %q\nwant %q", query, got, want)
	}
}

const nextFires = "SELECT SUBSTR(next_fire_at, 1, 16) FROM schedule ORDER BY id"

func TestAnInvalidRowSaysWhyAndLeavesTheOthersRunning(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *sql.DB) {
		edits := map[string]string{
			"job_key = 'wrok'":               `job_key: no live node has the job "wrok"; the keys are work`,
			"cron = '0 0 25 * * ?'":          `cron "0 0 25 * * ?"`,
			"cron = NULL":                    "is empty",
			"cron = '0 0 9 ? * 1-5'":         "cron_dialect",
			"cron = '0 0 0 30 2 ?'":          "never fires",
			`params = '{"dyas": 1}'`:         "dyas",
			`params = '{'`:                   "params: ",
			`params = '{"days": 13}'`:        "panicked: unlucky",
			"timezone = 'Asia/Beijin'":       "timezone: ",
			"cron_dialect = 'sprung'":        "cron_dialect",
			"calendar = 'cn'":                `calendar "cn" has no rows`,
			"overlap = 'skipp'":              `overlap: "skipp" is not one of`,
			"misfire = 'once'":               `misfire: "once" is not one of`,
			"timeout_s = -1":                 "timeout_s: ",
			"max_attempts = 0":               "max_attempts: ",
			"retry_delay_s = -1":             "retry_delay_s: ",
			"run_after = 'good'":             "either a cron or run_after",
			"cron = '', run_after = 'gone'":  `no schedule is named "gone"`,
			"cron = NULL, run_after = name":  "which is a cycle",
			"cron = '', run_after = 'good,'": "",
		}
		const insert = "INSERT INTO schedule (name, cron, job_key) VALUES (?, '0 0 0 1 1 ? 2099', 'work')"
		names := map[string]string{}
		for edit := range edits {
			names[edit] = fmt.Sprint("s", len(names))
			testbed.Exec(t, db, insert, names[edit])
		}
		testbed.Exec(t, db, "INSERT INTO schedule (name, cron, job_key) VALUES ('good', '* * * * * ?', 'work')")
		start(t, db, planner.Settings{})
		await(t, db, "SELECT name FROM schedule WHERE next_fire_at IS NULL")
		for edit, name := range names {
			testbed.Exec(t, db, "UPDATE schedule SET "+edit+" WHERE name = ?", name)
		}
		await(t, db, "SELECT name FROM schedule WHERE next_fire_at IS NOT NULL", "good")
		for edit, want := range edits {
			got := testbed.Value[string](t, db, "SELECT COALESCE(error, '') FROM schedule WHERE name = ?", names[edit])
			if !strings.Contains(got, want) || want == "" && got != "" {
				t.Errorf("%s: the error is %q, want %q", edit, got, want)
			}
		}
		await(t, db, "SELECT DISTINCT schedule_name FROM job_instance WHERE cause = 'cron'", "good")
	})
}

func TestAnEditIsNoticedHoweverLateItCommits(t *testing.T) {
	t.Parallel()
	testbed.EachServer(t, func(t *testing.T, database testbed.Database) {
		db := database.Migrated(t)
		start(t, db, planner.Settings{Timezone: "Asia/Shanghai"})
		testbed.Exec(t, db, "INSERT INTO schedule (name, cron, job_key) VALUES ('a', '0 0 9 1 1 ? 2099', 'work'), ('b', '0 0 9 1 1 ? 2099', 'work')")
		await(t, db, nextFires, "2099-01-01 01:00", "2099-01-01 01:00")
		err := sqldb.Transact(t.Context(), database.Open(t), func(tx *sql.Tx) error {
			if _, err := tx.ExecContext(t.Context(), "SET time_zone = '-11:00'"); err != nil {
				return err
			}
			_, err := tx.ExecContext(t.Context(), "UPDATE schedule SET cron = '0 0 10 1 1 ? 2099' WHERE name = 'a'")
			testbed.Exec(t, db, "UPDATE schedule SET timezone = 'UTC' WHERE name = 'b'")
			await(t, db, nextFires, "2099-01-01 01:00", "2099-01-01 09:00")
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		await(t, db, nextFires, "2099-01-01 02:00", "2099-01-01 09:00")
	})
}

func TestPausingAReloadAndACalendarMoveTheNextFire(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *sql.DB) {
		p := start(t, db, planner.Settings{})
		testbed.Exec(t, db, "INSERT INTO schedule (name, cron, job_key) VALUES ('a', '0 0 9 ? * MON-FRI 2099', 'work')")
		await(t, db, nextFires, "2099-01-01 09:00") // a Thursday
		testbed.Exec(t, db, "UPDATE schedule SET enabled = 0")
		await(t, db, nextFires, "NULL")
		testbed.Exec(t, db, "UPDATE schedule SET enabled = 1")
		testbed.Exec(t, db, "INSERT INTO calendar_day (calendar, day) VALUES ('cn', '2099-01-01'), ('cn', '2099-01-02')")
		p.Reload(jobs(t), planner.Settings{Timezone: "+08:00", Calendar: "cn"})
		await(t, db, nextFires, "2099-01-05 01:00")
		testbed.Exec(t, db, "INSERT INTO calendar_day (calendar, day, working) VALUES ('cn', '2099-01-04', 1)")
		await(t, db, nextFires, "2099-01-04 01:00")
		testbed.Exec(t, db, "DELETE FROM calendar_day")
		await(t, db, "SELECT next_fire_at, invalid FROM schedule", "NULL|1")
		testbed.Exec(t, db, "UPDATE schedule SET calendar = ''")
		await(t, db, nextFires, "2099-01-01 01:00")
	})
}

func TestRunAfterIsValidatedAgainWhenItsParentsChange(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *sql.DB) {
		const invalid = "SELECT name FROM schedule WHERE edited = 1 OR error IS NOT NULL ORDER BY name"
		start(t, db, planner.Settings{})
		testbed.Exec(t, db, "INSERT INTO schedule (name, run_after, job_key) VALUES ('b', 'a', 'work'), ('c', 'b', 'work')")
		await(t, db, invalid, "b")
		testbed.Exec(t, db, "INSERT INTO schedule (name, cron, job_key) VALUES ('a', '@yearly', 'work')")
		await(t, db, invalid)
		testbed.Exec(t, db, "UPDATE schedule SET cron = NULL, run_after = 'c' WHERE name = 'a'")
		await(t, db, invalid, "a", "b", "c")
		await(t, db, "SELECT error FROM schedule WHERE name = 'a'", "run_after: a runs after c, which runs after b, which runs after a, which is a cycle")
		testbed.Exec(t, db, "DELETE FROM schedule WHERE name = 'a'")
		await(t, db, invalid, "b")
	})
}

func TestAChildWhoseParentsNeverMeetIsInvalid(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *sql.DB) {
		const errs = "SELECT error FROM schedule WHERE edited = 1 OR error IS NOT NULL"
		start(t, db, planner.Settings{})
		testbed.Exec(t, db, `INSERT INTO schedule (name, cron, run_after, job_key) VALUES ('a', '0 */7 * * * ?', NULL, 'work'),
			('b', '0 0 3 29 2 ?', NULL, 'work'), ('after_b', NULL, 'b', 'work'), ('both', NULL, 'a, after_b', 'work')`)
		await(t, db, errs)
		testbed.Exec(t, db, "UPDATE schedule SET cron = '0 0 2 * * ?' WHERE name = 'a'")
		await(t, db, errs, "run_after: it needs runs of a and b for the same time, and they never fire together; "+
			"give them a time in common, or run one after the other")
		testbed.Exec(t, db, "UPDATE schedule SET timezone = '+01:00' WHERE name = 'b'")
		await(t, db, errs)
	})
}

func TestALongNameIsInvalidWhereTheColumnTakesIt(t *testing.T) {
	t.Parallel()
	db := testbed.NewDatabase(t, testbed.SQLite).Migrated(t)
	testbed.Exec(t, db, "INSERT INTO schedule (name, cron, job_key) VALUES (?, '@yearly', 'work'), (?, '@yearly', 'work')",
		strings.Repeat("名", 190), strings.Repeat("名", 191))
	start(t, db, planner.Settings{})
	await(t, db, "SELECT error FROM schedule WHERE edited = 0 ORDER BY id", "NULL", "name: must have 1 to 190 characters")
}

func TestPlannersComingBackFromDowntimeRecordEachTimeOnce(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *sql.DB) {
		testbed.Exec(t, db, `INSERT INTO schedule (name, misfire, cron, job_key) VALUES ('all', 'run_all', '0 0 0 1-3 1 ? 2020', 'work'),
			('once', 'run_once', '0 0 0 1-3 1 ? 2020', 'work'), ('skip', 'skip', '0 0 0 1-3 1 ? 2020', 'work')`)
		testbed.Exec(t, db, "UPDATE schedule SET checked = definition, next_fire_at = '2020-01-01 00:00:00.000'")
		for range 3 {
			start(t, db, planner.Settings{})
		}
		const runs = "SELECT schedule_name, SUBSTR(scheduled_at, 10, 1), COALESCE(result, cause), lane_slot FROM job_instance ORDER BY 1, 2"
		want := []string{
			"all|1|catch_up|1", "all|2|catch_up|NULL", "all|3|catch_up|NULL", "once|1|skipped|NULL", "once|2|skipped|NULL", "once|3|catch_up|1",
			"skip|1|skipped|NULL", "skip|2|skipped|NULL", "skip|3|skipped|NULL",
		}
		await(t, db, runs, want...)

		testbed.Exec(t, db, "UPDATE schedule SET next_fire_at = '2020-01-02 00:00:00.000'") // as a clock set back would
		await(t, db, nextFires, "NULL", "NULL", "NULL")
		await(t, db, runs, want...)
	})
}

func TestOldHistoryIsPurgedWithItsLogs(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *sql.DB) {
		testbed.Exec(t, db, "INSERT INTO job_instance (schedule_name, state, ready_at) VALUES ('waiting', 'queued', '2099-01-01 00:00:00.000')")
		testbed.Exec(t, db, "INSERT INTO job_instance (schedule_name, state, finished_at) VALUES "+
			strings.Repeat("('old', 'over', '2020-01-01 00:00:00.000'), ", 300)+"('recent', 'over', ?)", sqldb.At(time.Now()))
		testbed.Exec(t, db, "INSERT INTO job_log SELECT id, 1, scheduled_at, 'INFO', schedule_name FROM job_instance")
		start(t, db, planner.Settings{KeepHistory: time.Hour})
		await(t, db, "SELECT schedule_name FROM job_instance ORDER BY id", "waiting", "recent")
		await(t, db, "SELECT message FROM job_log ORDER BY instance_id", "waiting", "recent")
	})
}
