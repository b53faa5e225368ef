package store_test

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/internal/testbed"
)

// randomHistory inserts runs whose ids and times are in unrelated orders, with many times shared.
func randomHistory(t *testing.T, db *sql.DB, start time.Time) []store.RunView {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // A seeded test.
	endings := [][2]string{{"queued", ""}, {"running", ""}, {"over", "aborted"}, {"over", "completed"}, {"over", "completed"}}
	runs := make([]store.RunView, 60)
	var args []any
	for i := range runs {
		ending := endings[random.IntN(len(endings))]
		runs[i] = store.RunView{
			ID: int64(i + 1), ScheduleName: []string{"a", "A"}[random.IntN(2)], State: ending[0], Result: ending[1],
			ScheduledAt: start.Add(time.Duration(random.IntN(8)) * time.Hour),
		}
		args = append(args, runs[i].ID, runs[i].ScheduleName, ending[0], ending[1], sqldb.At(runs[i].ScheduledAt))
	}
	testbed.Exec(t, db, "INSERT INTO job_instance (id, schedule_name, state, result, scheduled_at) VALUES "+
		strings.Repeat(",(?, ?, ?, NULLIF(?, ''), ?)", len(runs))[1:], args...)
	return runs
}

func scanHistory(runs []store.RunView, f store.RunFilter) (ids []int64) {
	byTime := f.Schedule != "" || f.Result != "" || !f.Since.IsZero() || !f.Until.IsZero()
	for _, r := range slices.SortedFunc(slices.Values(runs), func(a, b store.RunView) int {
		if byTime {
			return cmp.Or(b.ScheduledAt.Compare(a.ScheduledAt), cmp.Compare(b.ID, a.ID))
		}
		return cmp.Compare(b.ID, a.ID)
	}) {
		if cmp.Or(f.Schedule, r.ScheduleName) == r.ScheduleName && cmp.Or(f.State, r.State) == r.State && cmp.Or(f.Result, r.Result) == r.Result &&
			!r.ScheduledAt.Before(f.Since) && (f.Until.IsZero() || r.ScheduledAt.Before(f.Until)) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func TestPagesOfHistoryHoldEachMatchingRunOnceAndInOrder(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db, start := database.Migrated(t), time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
		st, runs := store.New(db), randomHistory(t, db, start)
		for _, f := range []store.RunFilter{{}, {State: "queued"}, {State: "over"}, {Result: "aborted"}, {State: "running", Result: "aborted"}} {
			for variant := range 4 {
				f := f
				if f.Limit = 7; variant&1 != 0 {
					f.Schedule = "a"
				}
				if variant&2 != 0 {
					f.Since, f.Until = start.Add(time.Hour), start.Add(6*time.Hour)
				}
				var got []int64
				for more := true; more; {
					page, err := st.ListRuns(t.Context(), f)
					if err != nil {
						t.Fatalf("%+v: %v", f, err)
					}
					for _, run := range page {
						got, f.Before = append(got, run.ID), run.ID
					}
					more = len(page) == f.Limit
				}
				if want := scanHistory(runs, f); !slices.Equal(got, want) {
					t.Errorf("%+v:\n got %v\nwant %v", f, got, want)
				}
			}
		}
	})
}

func TestALongHistoryIsFilteredByResult(t *testing.T) {
	db := testbed.NewDatabase(t, testbed.MariaDB).Migrated(t)
	testbed.Exec(t, db, `INSERT INTO job_instance (id, schedule_name, state, result, scheduled_at)
		SELECT seq, IF(seq % 150, 'busy', 'quiet'), 'over', IF(seq % 100, 'completed', 'aborted'), '2027-01-01' + INTERVAL seq SECOND
		FROM seq_1_to_10200`)
	for want, f := range map[string]store.RunFilter{
		"[10100 10000]": {Schedule: "busy", Result: "aborted", Limit: 2},
		"[10050 9750]":  {Schedule: "quiet", Result: "completed", Limit: 2},
		"[99 98]":       {Until: time.Date(2027, 1, 1, 0, 1, 41, 0, time.UTC), Result: "completed", Limit: 2},
	} {
		runs, err := store.New(db).ListRuns(t.Context(), f)
		if err != nil || len(runs) != 2 || fmt.Sprint([]int64{runs[0].ID, runs[1].ID}) != want {
			t.Errorf("%+v: got %v, %v; want %s", f, runs, err, want)
		}
	}
}

func TestSchedulesAreListedByStateAndByLiteralText(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db := database.Migrated(t)
		testbed.Exec(t, db, `INSERT INTO schedule (name, job_key, enabled, description, error, next_fire_at) VALUES
			('100%', 'noop', 1, NULL, NULL, '2099-01-01 00:00:00.000'), ('Late', 'noop', 1, NULL, NULL, '2020-01-01 00:00:00.000'),
			('a_b', 'noop', 0, NULL, NULL, NULL), ('axb', 'ingest', 1, '基站 Feed!', NULL, NULL), ('bad', 'nope', 1, NULL, 'why', NULL)`)
		testbed.Exec(t, db, "UPDATE schedule SET checked = definition")
		testbed.Exec(t, db, `INSERT INTO schedule_status (schedule_name, last_run_id, last_result, last_finished_at, failed_run_id) VALUES
			('axb', 1, 'aborted', '2027-01-01 00:00:00.000', 1), ('a_b', 2, 'aborted', '2027-01-01 00:00:00.000', 2),
			('deleted', 3, 'aborted', '2027-01-01 00:00:00.000', 3)`)
		for f, want := range map[store.ScheduleFilter]string{
			{}: "100% Late a_b axb bad", {After: "a_b"}: "axb bad",
			{State: "enabled"}: "100% Late axb bad", {State: "paused"}: "a_b", {State: "invalid"}: "bad",
			{State: "failing"}: "axb", {State: "overdue"}: "Late",
			{Search: "%"}: "100%", {Search: "a_b"}: "a_b", {Search: "lATE"}: "Late", {Search: "基站 feed!"}: "axb",
			{Search: "INGEST"}: "axb", {Search: `\`}: "", {Search: "' OR ''='"}: "", {Search: "a", State: "enabled", After: "Late"}: "axb bad",
		} {
			f.Limit = 10
			views, err := store.New(db).ListSchedules(t.Context(), f)
			var names []string
			for _, view := range views {
				names = append(names, view.Name)
			}
			if got := strings.Join(names, " "); got != want || err != nil {
				t.Errorf("%+v: got %q, %v; want %q", f, got, err, want)
			}
		}
		counts, err := store.New(db).GetCounts(t.Context())
		if want := (store.Counts{Schedules: 5, Paused: 1, Invalid: 1, Failing: 1, Overdue: 1}); counts != want || err != nil {
			t.Errorf("got %+v, %v; want %+v", counts, err, want)
		}
	})
}

func TestAScheduleShowsItsLiveRunAndItsFailureEvenWithBrokenParams(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db := database.Migrated(t)
		testbed.Exec(t, db, "INSERT INTO schedule (name, job_key, params) VALUES ('s', 'noop', '{feed: x}')")
		testbed.Exec(t, db, `INSERT INTO job_instance (id, schedule_name, state, result, message) VALUES
			(1, 's', 'over', 'aborted', 'no file'), (3, 's', 'running', NULL, NULL)`)
		testbed.Exec(t, db, `INSERT INTO schedule_status (schedule_name, last_run_id, last_result, last_finished_at, failed_run_id)
			VALUES ('s', 2, 'skipped', '2027-01-01 00:00:00.000', 1)`)
		view, err := store.New(db).GetSchedule(t.Context(), "s")
		if err != nil || view.LastRun.ID != 3 || view.LastRun.State != "running" || view.Failure.Message != "no file" {
			t.Fatalf("got %+v, %v", view, err)
		}
		if text, err := json.Marshal(view); err != nil || !strings.Contains(string(text), `"params":"{feed: x}"`) {
			t.Errorf("got %s, %v", text, err)
		}

		testbed.Exec(t, db, "DELETE FROM job_instance")
		view, err = store.New(db).GetSchedule(t.Context(), "s")
		if err != nil || view.LastRun.Result != "skipped" || view.Failure.ID != 1 {
			t.Errorf("after a purge: got %+v, %v", view, err)
		}
	})
}
