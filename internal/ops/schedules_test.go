package ops_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/testbed"
)

func daily(name string) ops.ScheduleSpec {
	return ops.ScheduleChange{Name: &name, Cron: new("0 0 2 * * ?"), JobKey: new("noop")}.Apply(ops.DefaultSpec())
}

func TestEveryColumnIsStoredAndEveryChangeRecorded(t *testing.T) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		s, db := open(t, database)
		made, err := s.CreateSchedule(t.Context(), admin(), daily("a"))
		must(t, err)
		testbed.Exec(t, db, "INSERT INTO schedule (name, cron, job_key) VALUES ('A', '0 0 2 * * ?', 'noop')")
		byHand, err := s.Schedule(t.Context(), admin(), "A")
		must(t, err)
		if diff := cmp.Diff(made.ScheduleSpec, daily("a")) + cmp.Diff(byHand.ScheduleSpec, daily("A")); diff != "" {
			t.Errorf("the defaults are not the table's:\n%s", diff)
		}

		full := ops.ScheduleSpec{
			Name: "夜间𠮷", RunAfter: "A", JobKey: "ingest", Params: json.RawMessage(`{"feed": "stock"}`), Description: "it's", Timezone: "UTC",
			CronDialect: "quartz", Calendar: "none", Overlap: "queue", Misfire: "skip", TimeoutS: 5, MaxAttempts: 3,
		}
		changed, err := s.ChangeSchedule(t.Context(), admin(), "a", ops.ChangeTo(full))
		must(t, err)
		if diff := cmp.Diff(full, changed.ScheduleSpec); diff != "" {
			t.Error(diff)
		}
		wantRows(t, db, "SELECT cron, calendar, retry_delay_s FROM schedule WHERE id = 1", "NULL||0")
		testbed.Exec(t, db, "DELETE FROM audit_log WHERE action = 'schedule.change'")

		must(t, s.SetEnabled(t.Context(), admin(), "A", true)) // no change, so no record
		must(t, s.DeleteSchedule(t.Context(), admin(), full.Name))
		must(t, s.SetEnabled(t.Context(), ops.Actor{Name: "王", Role: ops.RoleAdmin, Via: ops.ViaCLI}, "A", false))
		wantRows(t, db, "SELECT actor, via, action, target, SUBSTR(detail, 1, 50) FROM audit_log ORDER BY id",
			"root|api|schedule.create|a|name = 'a', cron = '0 0 2 * * ?', job_key = 'noop'",
			`root|api|schedule.delete|夜间𠮷|name = '夜间𠮷', job_key = 'ingest', params = '{"feed`,
			"王|cli|schedule.change|A|enabled: true -> false")
	})
}

func TestAScheduleThatCouldNotRunIsRefusedAndLeavesNoTrace(t *testing.T) {
	s, db := openSQLite(t)
	for want, change := range map[string]ops.ScheduleChange{
		"needs a name":       {Name: new("")},
		"a space at one end": {Name: new("a ")},
		"has a comma":        {Name: new("a,b")},
		"in a URL":           {Name: new("..")},
		"1 to 190":           {Name: new(strings.Repeat("名", 191))},
		"longer than 65535":  {Description: new(strings.Repeat("名", 30000))},
		"not UTF-8":          {Description: new("\xff")},
		"max_attempts":       {MaxAttempts: new(1 << 40)},
		"timeout_s":          {TimeoutS: new(-1)},
		"cron":               {Cron: new("0 0 0 30 2 ?")},
		"job_key":            {JobKey: new("nope")},
		"params":             {Params: new(json.RawMessage("{oops"))},
		"overlap":            {Overlap: new("skipp")},
		"calendar":           {Calendar: new("cn")},
	} {
		_, err := s.CreateSchedule(t.Context(), admin(), change.Apply(daily("a")))
		wantRefusal(t, err, ops.ErrInvalid, want)
	}
	wantRows(t, db, "SELECT name FROM schedule UNION ALL SELECT target FROM audit_log")
}

func TestABrokenRowCanBePausedAndMendedButNotResumedOrRun(t *testing.T) {
	s, db := openSQLite(t)
	testbed.Exec(t, db, "INSERT INTO schedule (name, cron, job_key, params) VALUES ('a', '@daily', 'noop', '{oops')")
	if page, err := s.Schedules(t.Context(), admin(), ops.ScheduleFilter{}); err != nil || !strings.HasPrefix(page.Items[0].Error, "params") {
		t.Errorf("before any planner has seen the row: got %+v, %v", page, err)
	}
	testbed.Exec(t, db, "UPDATE schedule SET error = 'params: old', checked = definition")
	must(t, s.SetEnabled(t.Context(), admin(), "a", false))
	wantRows(t, db, "SELECT enabled, params FROM schedule", "0|{oops")
	wantRefusal(t, s.SetEnabled(t.Context(), admin(), "a", true), ops.ErrInvalid, "params")
	_, err := s.RunSchedule(t.Context(), admin(), "a", ops.RunRequest{})
	wantRefusal(t, err, ops.ErrInvalid, "params")

	mended, err := s.ChangeSchedule(t.Context(), admin(), "a", ops.ScheduleChange{Params: new(json.RawMessage(nil)), Enabled: new(true)})
	if err != nil || mended.Error != "" || mended.NextFireAt.Hour() != 16 {
		t.Errorf("got %+v, %v; want no error, and midnight in Shanghai", mended, err)
	}
	wantRows(t, db, "SELECT enabled, params FROM schedule", "1|NULL")
}

func TestAScheduleThatOthersFollowStaysAndARenameKeepsItsStanding(t *testing.T) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		s, db := open(t, database)
		testbed.Exec(t, db, `INSERT INTO schedule (name, cron, job_key, run_after) VALUES
			('load', '@daily', 'noop', NULL), ('load2', '@daily', 'noop', NULL), ('lo', '@daily', 'noop', NULL), ('sum', NULL, 'noop', 'load2, load')`)
		testbed.Exec(t, db, `INSERT INTO schedule_status (schedule_name, last_run_id, last_result, last_finished_at, failed_run_id)
			VALUES ('lo', 1, 'aborted', '2027-01-01 00:00:00.000', 1)`)
		wantRefusal(t, s.DeleteSchedule(t.Context(), admin(), "load"), ops.ErrConflict, `"sum"`)
		_, err := s.ChangeSchedule(t.Context(), admin(), "load", ops.ScheduleChange{Name: new("x")})
		wantRefusal(t, err, ops.ErrConflict, `"sum"`)
		_, err = s.ChangeSchedule(t.Context(), admin(), "lo", ops.ScheduleChange{Name: new("sum")})
		wantRefusal(t, err, ops.ErrConflict, "already")
		_, err = s.ChangeSchedule(t.Context(), admin(), "load", ops.ScheduleChange{Cron: new(""), RunAfter: new("sum")})
		wantRefusal(t, err, ops.ErrInvalid, "run_after")

		if renamed, err := s.ChangeSchedule(t.Context(), admin(), "lo", ops.ScheduleChange{Name: new("x")}); err != nil || renamed.Failure == nil {
			t.Errorf("got %+v, %v", renamed, err)
		}
		must(t, s.DeleteSchedule(t.Context(), admin(), "x"))
		if again, err := s.CreateSchedule(t.Context(), admin(), daily("x")); err != nil || again.Failure != nil {
			t.Errorf("a new schedule took over an old one's failure: %+v, %v", again, err)
		}
	})
}

func TestABackfillAndThePreviewFollowTheZoneAndTheCalendar(t *testing.T) {
	s, db := openSQLite(t)
	_, err := s.LoadCalendar(t.Context(), admin(), "cn", strings.NewReader("2099-01-02"), false)
	must(t, err)
	spec := ops.ScheduleChange{Cron: new("0 0 2 1-3 1 ? 2099"), Calendar: new("cn")}.Apply(daily("a"))
	fires, err := s.NextFires(t.Context(), admin(), spec, 5)
	if text, _ := json.Marshal(fires); err != nil ||
		string(text) != `{"timezone":"Asia/Shanghai","times":["2099-01-01T02:00:00+08:00","2099-01-03T02:00:00+08:00"]}` {
		t.Fatalf("got %s, %v", text, err)
	}
	_, err = s.CreateSchedule(t.Context(), admin(), spec)
	must(t, err)
	_, err = s.RunSchedule(t.Context(), admin(), "a", ops.RunRequest{From: fires.Times[0], To: fires.Times[1]})
	must(t, err)
	for want, request := range map[string]ops.RunRequest{
		"does not fire": {From: fires.Times[1], To: fires.Times[0]},
		"either at":     {At: fires.Times[0], From: fires.Times[0], To: fires.Times[1]},
		"1970":          {At: time.Date(27, 1, 1, 0, 0, 0, 0, time.UTC)},
	} {
		_, err = s.RunSchedule(t.Context(), admin(), "a", request)
		wantRefusal(t, err, ops.ErrInvalid, want)
	}
	wantRows(t, db, "SELECT cause, scheduled_at FROM job_instance ORDER BY id",
		"backfill|2098-12-31 18:00:00.000", "backfill|2099-01-02 18:00:00.000")
	wantRefusal(t, s.DeleteCalendar(t.Context(), admin(), "cn"), ops.ErrConflict, "named by schedules")
}

func TestASourceRunsInItsSchedulesNameOnlyWhenItIsTheLastOneFailing(t *testing.T) {
	s, db := openSQLite(t)
	testbed.Exec(t, db, `INSERT INTO schedule (name, cron, job_key, params) VALUES ('load', '@daily', 'ingest', '{"feed": "stock"}')`)
	testbed.Exec(t, db, `INSERT INTO job_instance (schedule_name, state, lane, scheduled_at, timezone) VALUES ('load', 'over', NULL, '2026-03-04 05:00:00.000', 'UTC')`)
	for _, source := range []string{"east", "west"} {
		testbed.Exec(t, db, `INSERT INTO ingest_source (feed, source, run_id, schedule_name, outcome, reason, path, rows_read, rows_inserted,
			rows_updated, rows_deleted, rows_unchanged, rows_rejected, checked_at)
			VALUES ('stock', ?, 1, 'load', 'failed', 'no file', '', 0, 0, 0, 0, 0, 0, '2026-03-04 05:00:00.000')`, source)
	}
	_, err := s.RunSource(t.Context(), admin(), "stock", "east", true)
	must(t, err)
	testbed.Exec(t, db, "UPDATE ingest_source SET outcome = 'loaded' WHERE source = 'east'")
	_, err = s.RunSource(t.Context(), admin(), "stock", "west", false)
	must(t, err)
	wantRows(t, db, "SELECT schedule_name, entry, params, scheduled_at FROM job_instance WHERE id > 1 ORDER BY id",
		`|stock|{"feed":"stock","source":"east","force":true}|2026-03-04 05:00:00.000`,
		`load|stock|{"feed":"stock","source":"west"}|2026-03-04 05:00:00.000`)
	wantRows(t, db, "SELECT timezone FROM job_instance WHERE id = 2", "UTC")
}
