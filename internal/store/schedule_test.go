package store

import (
	"database/sql"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/internal/testbed"
)

func (d noticeDesk) shows(query string, want ...string) {
	d.t.Helper()
	if got := testbed.Rows(d.t, d.db, query); !slices.Equal(got, want) {
		d.t.Errorf("%s\n got %q\nwant %q", query, got, want)
	}
}

func TestAFireWaitsBehindABackfillAndOnlyTheNextIsSkipped(t *testing.T) {
	eachNoticeDesk(t, func(t *testing.T, d noticeDesk) {
		testbed.Exec(t, d.db, "INSERT INTO schedule (name, cron, job_key) VALUES ('a', '@daily', 'noop')")
		schedule, err := d.Schedule(t.Context(), "a")
		d.must(err)
		d.transact(func(tx *sql.Tx) error {
			_, err := d.QueueRuns(t.Context(), tx, schedule, CauseBackfill, d.Now().AddDate(0, 0, -7))
			return err
		})
		for range 2 {
			d.transact(func(tx *sql.Tx) error { return d.queueDue(t.Context(), tx, []dueRun{Fire{At: d.Now()}.of(schedule)}) })
		}
		d.shows("SELECT cause, state, lane_slot, message FROM job_instance ORDER BY id",
			"backfill|queued|1|NULL", "cron|queued|NULL|NULL", "cron|over|NULL|run 2 had not ended, and overlap is skip")
	})
}

func TestAnInvalidChildRecordsTheRunThatItMisses(t *testing.T) {
	eachNoticeDesk(t, func(t *testing.T, d noticeDesk) {
		testbed.Exec(t, d.db, "INSERT INTO schedule (name, run_after, job_key, error) VALUES ('child', 'parent', 'gone', 'no live node has it')")
		testbed.Exec(t, d.db, "UPDATE schedule SET checked = definition")
		testbed.Exec(t, d.db, "INSERT INTO schedule_parent SELECT run_after, id FROM schedule")
		d.run("parent", Completed)
		_, err := d.Follow(t.Context(), 10)
		d.must(err)
		d.shows("SELECT result, message FROM job_instance WHERE schedule_name = 'child'", "skipped|the schedule is invalid: no live node has it")
	})
}

func TestABatchOfThePurgeIsSmallHoweverLongTheLogs(t *testing.T) {
	eachNoticeDesk(t, func(t *testing.T, d noticeDesk) {
		d.run("a", Completed, Completed, Completed)
		digit := "(SELECT 0 AS n UNION SELECT " + strings.Join(strings.Split("123456789", ""), " UNION SELECT ") + ")"
		testbed.Exec(t, d.db, "INSERT INTO job_log SELECT id, a.n * 1000 + b.n * 100 + c.n * 10 + e.n, scheduled_at, 'INFO', '' FROM job_instance, "+
			digit+" a, "+digit+" b, "+digit+" c, "+digit+" e WHERE a.n < 3")
		const left = "SELECT (SELECT COUNT(*) FROM job_instance), COUNT(*) FROM job_log"
		next, err := d.PurgeRuns(t.Context(), 0, d.Now().Add(time.Hour))
		d.must(err)
		if d.shows(left, "1|3000"); next == 0 {
			t.Fatal("the purge did not ask to go on")
		}
		_, err = d.PurgeRuns(t.Context(), next, d.Now().Add(time.Hour))
		d.must(err)
		d.shows(left, "0|0")
	})
}
