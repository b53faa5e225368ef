package store

import (
	"database/sql"
	"strconv"
	"testing"
	"time"

	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

func TestNoticesFoldRepeatsAndKeepTheStoryInOrder(t *testing.T) {
	eachNoticeDesk(t, func(_ *testing.T, d noticeDesk) {
		d.run("a", Aborted)
		d.holds(0) // nobody has asked

		d.subscribe("ops")
		d.run("a", Completed, Skipped, Aborted)
		d.hears("a aborted")

		d.run("a", Aborted, Aborted)
		d.run("b", Interrupted)
		d.hears("b interrupted")
		d.pass(time.Hour)
		d.hears("a aborted x2")

		d.run("a", Aborted, Completed, Completed)
		d.hears("a aborted", "a recovered")
		d.run("a", Aborted) // after a recovery, this is no repeat
		d.hears("a aborted")

		d.run("a", Completed, Aborted)
		d.hears("a recovered", "a aborted")
		d.run("a", Aborted)
		d.hears()

		d.pass(48 * time.Hour)
		d.hears("a aborted")
		d.pass(48 * time.Hour)
		d.hears()
		d.run("a", Completed)
		d.run("b", Completed)
		d.hears("a recovered", "b recovered")
		d.hears()
		d.holds(0)
	})
}

func TestOnlyTheLastAttemptIsNoticed(t *testing.T) {
	eachNoticeDesk(t, func(t *testing.T, d noticeDesk) {
		d.subscribe("ops")
		first := d.queue(NewRun{Schedule: "a", Cause: CauseCron, MaxAttempts: 2})
		d.finish(first, Aborted)
		d.hears()
		second, err := d.NextAttempt(t.Context(), first)
		d.must(err)
		d.finish(second, Aborted)
		if n := d.hears("a aborted")[0]; n.RunID != second || n.Attempt != 2 || n.Message != "because" {
			t.Errorf("got %+v", n)
		}
	})
}

func TestAnInvalidRowRecoversOnlyByBeingMended(t *testing.T) {
	eachNoticeDesk(t, func(t *testing.T, d noticeDesk) {
		d.subscribe("ops")
		judge := func(reason string) {
			d.transact(func(tx *sql.Tx) error {
				return d.noticeValidity(t.Context(), tx, []Validity{{Schedule: "a", Error: reason}})
			})
		}
		judge("bad cron")
		d.hears("a invalid")
		d.run("a", Completed)
		d.hears()
		judge("")
		d.hears("a recovered")
	})
}

func TestEachCompletedRunIsItsOwnNotice(t *testing.T) {
	eachNoticeDesk(t, func(_ *testing.T, d noticeDesk) {
		d.subscribe("ops", notify.Completed)
		d.run("a", Completed, Aborted, Completed)
		d.hears("a completed", "a completed")
		d.hears()
		d.holds(0)
	})
}

func TestNoticesOutliveAFailedSendAndALostNode(t *testing.T) {
	eachNoticeDesk(t, func(t *testing.T, d noticeDesk) {
		d.subscribe("ops")
		d.run("a", Aborted)
		d.must(d.NoticesFailed(t.Context(), d.claim(), 5*time.Minute, "refused"))
		d.hears()
		d.subscribe("ops") // a reload may have mended the address

		lost := d.claim()
		if lost.Failures != 1 {
			t.Errorf("got %+v", lost)
		}
		d.subscribe("ops")
		d.hears() // the turn is taken
		d.pass(time.Minute)
		batch := d.claim()
		d.run("a", Aborted) // while it is being sent
		d.must(d.NoticesSent(t.Context(), lost, 0, 0))
		d.must(d.NoticesSent(t.Context(), batch, 0, 0))
		d.hears("a aborted")
	})
}

func TestNoticesOfForgottenTargetsAndSchedulesExpire(t *testing.T) {
	eachNoticeDesk(t, func(t *testing.T, d noticeDesk) {
		testbed.Exec(t, d.db, "INSERT INTO schedule (name, cron, job_key) VALUES ('kept', '@daily', 'noop')")
		on := []notify.Event{notify.Aborted, notify.Completed, notify.Recovered}
		d.subscribe("removed", on...)
		d.subscribe("ops", on...)
		d.run("kept", Aborted)
		d.run("deleted", Aborted)
		d.hears("kept aborted", "deleted aborted")
		d.pass(time.Hour)
		d.hears()
		d.run("other", Completed)
		d.pass(25 * time.Hour)
		d.subscribe("ops", on...)
		if dropped, err := d.ExpireNotices(t.Context(), 24*time.Hour); dropped != 1 || err != nil {
			t.Errorf("dropped %d: %v", dropped, err)
		}
		d.holds(1)
		d.run("kept", Completed)
		d.holds(3)
	})
}

func TestAMissingLoadIsOverdueOnceAndThenRecovers(t *testing.T) {
	eachNoticeDesk(t, func(t *testing.T, d noticeDesk) {
		for _, name := range []string{"waiting", "missed", "failed", "mended", "paused", "backfill"} {
			testbed.Exec(t, d.db, "INSERT INTO schedule (name, cron, job_key, enabled) VALUES (?, '@daily', 'noop', ?)", name, name != "paused")
		}
		ops := d.subscribe("ops")
		after := func(elapsed time.Duration) {
			d.pass(elapsed)
			d.must(d.NoticeOverdue(t.Context(), ops, time.Hour))
		}
		waiting := d.queue(NewRun{Schedule: "waiting", Cause: CauseCron})
		testbed.Exec(t, d.db, "UPDATE job_instance SET state = 'running', progress_message = 'waiting for hw4g'")
		d.queue(NewRun{Schedule: "backfill", Cause: CauseBackfill})
		d.run("waiting", Skipped)
		d.run("missed", Completed, Skipped)
		d.run("mended", Skipped, Completed)
		d.run("paused", Skipped)
		d.run("failed", Aborted)
		after(30 * time.Minute)
		d.hears("failed aborted")

		after(31 * time.Minute)
		if late := d.hears("waiting overdue", "missed overdue"); late[0].State != "running" || late[0].Message != "waiting for hw4g" || late[1].State != "skipped" {
			t.Errorf("got %+v", late)
		}
		after(23 * time.Hour)
		d.hears()

		d.run("missed", Skipped) // the next night's too
		d.finish(waiting, Completed)
		after(2 * time.Hour)
		d.hears("waiting recovered", "missed overdue")
	})
}

func TestANoticeIsNotStuckBehindSpentHolds(t *testing.T) {
	eachNoticeDesk(t, func(t *testing.T, d noticeDesk) {
		d.subscribe("ops")
		flood := make([]Validity, noticeRowsAtOnce+1)
		for i := range flood {
			flood[i] = Validity{Schedule: strconv.Itoa(i), Error: "bad cron"}
		}
		d.transact(func(tx *sql.Tx) error { return d.noticeValidity(t.Context(), tx, flood) })
		for _, want := range []int{noticeRowsAtOnce, 1} {
			batch := d.claim()
			if d.must(d.NoticesSent(t.Context(), batch, 0, time.Hour)); len(batch.Notices) != want {
				t.Fatalf("a batch of %d, want %d", len(batch.Notices), want)
			}
		}
		d.pass(2 * time.Hour)
		d.run("a", Aborted)
		d.hears("a aborted")
	})
}

func TestARunForAnEarlierTimeDoesNotHideAMissingOne(t *testing.T) {
	eachNoticeDesk(t, func(t *testing.T, d noticeDesk) {
		ops := d.subscribe("ops")
		tonight := d.Now()
		lastWeek := tonight.AddDate(0, 0, -7)
		run := func(schedule string, cause Cause, at time.Time, result Result) {
			id := d.queue(NewRun{Schedule: schedule, Cause: cause, ScheduledAt: at})
			testbed.Exec(t, d.db, "UPDATE job_instance SET planned = 1 WHERE id = ? AND cause = 'cron'", id)
			d.finish(id, result)
		}
		for name, result := range map[string]Result{"failed": Aborted, "skipped": Skipped} {
			testbed.Exec(t, d.db, "INSERT INTO schedule (name, cron, job_key) VALUES (?, '@daily', 'noop')", name)
			run(name, CauseCron, tonight.AddDate(0, 0, -1), Completed)
			if result == Skipped {
				testbed.Exec(t, d.db, "UPDATE schedule_status SET last_success_at = ? WHERE schedule_name = ?", sqldb.At(tonight.Add(-time.Hour)), name)
			}
			run(name, CauseCron, tonight, result)
			run(name, CauseBackfill, lastWeek, Completed)
		}
		d.hears("failed aborted")
		d.pass(2 * time.Hour)
		d.must(d.NoticeOverdue(t.Context(), ops, time.Hour))
		d.hears("skipped overdue")
		if counts, err := d.GetCounts(t.Context()); err != nil || counts.Failing != 1 {
			t.Errorf("got %+v, %v", counts, err)
		}

		run("failed", CauseManual, tonight, Completed)
		run("skipped", CauseManual, d.Now(), Completed)
		d.hears("failed recovered", "skipped recovered")

		run("failed", CauseBackfill, lastWeek, Aborted)
		run("failed", CauseBackfill, lastWeek, Completed) // nothing later is missing now
		d.hears("failed aborted", "failed recovered")
	})
}
