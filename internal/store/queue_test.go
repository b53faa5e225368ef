package store

import (
	"database/sql"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

func TestFurtherAttemptsRunOut(t *testing.T) {
	for _, c := range []struct {
		name   string
		run    Run
		result Result
		want   []time.Duration // the delay before each further attempt
	}{
		{
			"doubling to an hour",
			Run{NewRun: NewRun{MaxAttempts: 5, RetryDelayS: 1000}},
			Aborted,
			[]time.Duration{1000 * time.Second, 2000 * time.Second, time.Hour, time.Hour},
		},
		{"a long first delay", Run{NewRun: NewRun{MaxAttempts: 3, RetryDelayS: 7200}}, Aborted, []time.Duration{2 * time.Hour, 2 * time.Hour}},
		{"an error is not repeated", Run{repeatable: true}, Aborted, nil},
		{"lost", Run{NewRun: NewRun{MaxAttempts: 2, RetryDelayS: 10}}, Interrupted, []time.Duration{0}},
		{"lost and repeatable", Run{repeatable: true}, Interrupted, []time.Duration{0, 0, 0}},
		{"cancelled", Run{NewRun: NewRun{MaxAttempts: 2}, repeatable: true, cancelled: true}, Interrupted, nil},
	} {
		now := time.Now()
		c.run.Attempt = 1
		var got []time.Duration
		for run, again := c.run, true; again; {
			if run, again = (ending{run: run, status: Status{Result: c.result, FinishedAt: now}, retry: true}).nextAttempt(); again {
				got = append(got, max(run.notBefore.Sub(now), 0))
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestTheClockFollowsTheDatabases(t *testing.T) {
	var s Store
	s.observeClock(time.Now(), time.Now().Add(-time.Hour))
	if behind := time.Since(s.Now()); behind.Round(time.Minute) != time.Hour {
		t.Errorf("the store's clock is %s behind, want an hour", behind)
	}
}

func enqueueRun(t *testing.T, s *Store, run NewRun) (id int64) {
	err := sqldb.Transact(t.Context(), s.db, func(tx *sql.Tx) (err error) {
		id, err = s.Enqueue(t.Context(), tx, run)
		return err
	})
	if err != nil {
		t.Error(err)
	}
	return id
}

func TestALaneHoldsItsLimitUnderRacingNodes(t *testing.T) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		s := New(db.Migrated(t))
		var nodes sync.WaitGroup
		for range 4 {
			nodes.Go(func() {
				for range 5 {
					enqueueRun(t, s, NewRun{JobKey: "work", Cause: CauseManual, Lane: "exports", LaneLimit: 2})
				}
			})
		}
		nodes.Wait()
		for left := 20; left > 0; left -= 2 {
			_, admitErr := s.AdmitWaiting(t.Context())
			runs, _, err := s.Claim(t.Context(), Claim{Node: "n", Abilities: Abilities{"work": nil}, Limit: 10, Share: 10})
			if err = errors.Join(admitErr, err); err != nil || len(runs) != 2 {
				t.Fatalf("with %d left, claimed %d: %v", left, len(runs), err)
			}
			done := Status{Result: Completed, FinishedAt: s.Now()}
			if _, err := s.Record(t.Context(), []Report{{Run: runs[0], Status: done}, {Run: runs[1], Status: done}}); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestRecordingAnEndingTwiceQueuesOneRetry(t *testing.T) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		s := New(db.Migrated(t))
		id := enqueueRun(t, s, NewRun{JobKey: "work", Cause: CauseManual, MaxAttempts: 3})
		runs, _, err := s.Claim(t.Context(), Claim{Node: "n", Abilities: Abilities{"work": nil}, Limit: 1, Share: 1})
		if err != nil {
			t.Fatal(err)
		}
		report := Report{Run: runs[0], Status: Status{Result: Aborted, FinishedAt: s.Now()}, Lines: []Line{{Number: 1, At: s.Now(), Message: "a"}}}
		for range 2 {
			if _, err := s.Record(t.Context(), []Report{report}); err != nil {
				t.Fatal(err)
			}
		}
		if got := testbed.Rows(t, s.db, "SELECT attempt, state FROM job_instance ORDER BY id"); !slices.Equal(got, []string{"1|over", "2|queued"}) {
			t.Errorf("got %q", got)
		}
		if next, err := s.NextAttempt(t.Context(), id); err != nil || next <= id {
			t.Errorf("the attempt after %d is %d: %v", id, next, err)
		}
	})
}

func TestARunThatNoNodeCanTakeIsEndedWithTheReason(t *testing.T) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		s := New(db.Migrated(t))
		enqueueRun(t, s, NewRun{JobKey: "ingest", Entry: "kept", Cause: CauseManual})
		enqueueRun(t, s, NewRun{JobKey: "ingest", Entry: "gone", Cause: CauseManual})
		ids, err := s.Stranded(t.Context(), Abilities{"ingest": {"kept"}})
		if err = errors.Join(err, s.EndStranded(t.Context(), ids)); err != nil {
			t.Fatal(err)
		}
		want := []string{"NULL|NULL", `aborted|no live node has the job "ingest" with "gone" in its config`}
		if got := testbed.Rows(t, s.db, "SELECT result, message FROM job_instance ORDER BY id"); !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	})
}

func TestARowThatWouldJamTheQueueIsRefusedAtTheInsert(t *testing.T) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db := database.Migrated(t)
		for _, statement := range []string{
			"INSERT INTO job_instance (schedule_name, scheduled_at) VALUES ('a', 'yesterday')",
			"INSERT INTO job_instance (schedule_name, scheduled_at) VALUES ('a', '2027-02-30 00:00:00')",
			"INSERT INTO job_instance (schedule_name, scheduled_at) VALUES ('a', '0000-00-00 00:00:00')",
			"INSERT INTO job_instance (schedule_name, result) VALUES ('a', 'aborted')",
			"INSERT INTO schedule (name, job_key, next_fire_at) VALUES ('a', 'b', '2027-01-00 00:00:00')",
			"INSERT INTO calendar_day (calendar, day) VALUES ('cn', '2027-00-01')",
			"INSERT INTO calendar_day (calendar, day) VALUES ('cn', '2027-02-30')",
			"INSERT INTO schedule (name, job_key, timeout_s) VALUES ('a', 'b', '5m')",
		} {
			if _, err := db.ExecContext(t.Context(), statement); err == nil {
				t.Errorf("accepted: %s", statement)
			}
		}
	})
}
