package jobs_test

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/jobs"
	"example.com/schedulerd/registry"
	"example.com/schedulerd/registry/registrytest"
)

func notesIn(t *testing.T, database testbed.Database) *sql.DB {
	db := database.Open(t)
	testbed.Exec(t, db, "CREATE TABLE note (text VARCHAR(100) PRIMARY KEY)")
	return db
}

func notes(t *testing.T, db *sql.DB) string {
	return strings.Join(testbed.Rows(t, db, "SELECT text FROM note ORDER BY text"), ", ")
}

func sqlJob(t *testing.T, db *sql.DB, s jobs.Statement) *registry.Job {
	return configured(t, "sql", jobs.Settings{Statements: map[string]jobs.Statement{"x": s}}, map[string]*sql.DB{s.Database: db})
}

func TestStatementsAreBoundAndCommitTogetherOrNotAtAll(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db := notesIn(t, database)
		const insert = "INSERT INTO note VALUES (:scheduled_at), (:scheduled_at_utc), (:text), (':run_id')"
		statement := jobs.Statement{SQL: jobs.Steps{insert, insert}, Params: map[string]string{"text": "it's {date-1d:M/d}"}}
		wantFailure(t, registrytest.Run(t, sqlJob(t, db, statement), entryX()).Err, "sql x: statement 2 of 2")
		if got := notes(t, db); got != "" {
			t.Fatalf("after a failure: %s", got)
		}

		statement.SQL = jobs.Steps{insert + ";", "DELETE FROM note WHERE text = ':run_id'"}
		if got := registrytest.Run(t, sqlJob(t, db, statement), entryX()); got.Err != nil || got.Summary != `{"rows_affected":5}` {
			t.Errorf("got %+v", got)
		}
		if got := notes(t, db); got != "2027-02-28 18:30:00, 2027-03-01 02:30:00, it's 2/28" {
			t.Errorf("rows: %s", got)
		}
	})
}

func TestALostRunCommitsNothing(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db := notesIn(t, database)
		lost := entryX()
		lost.Refuse = registry.ErrLost
		for _, statement := range []jobs.Statement{{}, {Database: "biz"}, {Autocommit: true}} {
			statement.SQL = jobs.Steps{"INSERT INTO note VALUES ('a')"}
			if err := registrytest.Run(t, sqlJob(t, db, statement), lost).Err; !errors.Is(err, registry.ErrLost) || notes(t, db) != "" {
				t.Errorf("%+v: error %v, rows %q", statement, err, notes(t, db))
			}
		}
	})
}

func TestAutocommitRunsWhatATransactionCannot(t *testing.T) {
	job := sqlJob(t, registrytest.DB(t), jobs.Statement{SQL: jobs.Steps{"VACUUM"}, Autocommit: true})
	if err := registrytest.Run(t, job, entryX()).Err; err != nil {
		t.Error(err)
	}
}

func TestAutocommitWaitsForSQLitesOtherWriter(t *testing.T) {
	t.Parallel()
	db := notesIn(t, testbed.NewDatabase(t, testbed.SQLite))
	load, err := db.BeginTx(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(1500*time.Millisecond, func() { _ = load.Rollback() }) // past the pool's own wait
	job := sqlJob(t, db, jobs.Statement{SQL: jobs.Steps{"INSERT INTO note VALUES ('a')"}, Autocommit: true})
	if err := registrytest.Run(t, job, entryX()).Err; err != nil || notes(t, db) != "a" {
		t.Errorf("error %v, rows %q", err, notes(t, db))
	}
}

func TestAProceduresLateErrorFailsTheRunAndItsSessionIsNotReused(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, database testbed.Database) {
		db := notesIn(t, database)
		db.SetMaxOpenConns(1)
		testbed.Exec(t, db, "CREATE PROCEDURE late() BEGIN SELECT 1; SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'too late'; END")
		job := sqlJob(t, db, jobs.Statement{SQL: jobs.Steps{"SET foreign_key_checks = 0", "CALL late()"}})
		wantFailure(t, registrytest.Run(t, job, entryX()).Err, "too late")
		if testbed.Value[int](t, db, "SELECT @@foreign_key_checks") != 1 {
			t.Error("the statement's session went back into the pool")
		}
	})
}

func TestCancelKillsTheStatementOnTheServer(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, database testbed.Database) {
		db := notesIn(t, database)
		job := sqlJob(t, db, jobs.Statement{SQL: jobs.Steps{"INSERT INTO note SELECT SLEEP(600)"}})
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() { ended <- registrytest.RunContext(ctx, t, job, entryX()).Err }()
		running := func() bool {
			return testbed.Value[int](t, db, "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'INSERT%'") > 0
		}
		testbed.Eventually(t, "the statement starts", running)
		cancel()
		if err := <-ended; err == nil {
			t.Error("the run completed")
		}
		testbed.Eventually(t, "the statement ends", func() bool { return !running() })
		if got := notes(t, db); got != "" {
			t.Errorf("rows: %s", got)
		}
	})
}

func TestSQLThatCouldNotRunIsRefusedAtStart(t *testing.T) {
	for want, statement := range map[string]jobs.Statement{
		"statements.x.sql: :day has no value": {SQL: jobs.Steps{"SELECT :day"}},
		"is never closed":                     {SQL: jobs.Steps{"SELECT 'a"}},
		"write them as a list":                {SQL: jobs.Steps{"SELECT :run_id; SELECT :attempt"}},
		`statements.x.database: "biz"`:        {SQL: jobs.Steps{"SELECT 1"}, Database: "biz"},
	} {
		_, err := jobs.Configured(jobs.Settings{Statements: map[string]jobs.Statement{"x": statement}}, "", map[string]*sql.DB{"": registrytest.DB(t)})
		wantFailure(t, err, want)
	}
}
