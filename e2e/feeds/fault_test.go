package feeds_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

const cellsConfig = `
lease: 3s
feeds:
  cells:
    table: cell
    mode: snapshot
    key: [code]
    sources: [{name: hw, server: omc, path: EXPORT/cells.csv, scope: {}}]
`

// loadedSite has two rows in its table, from a file that is two hours old.
func loadedSite(t *testing.T, database testbed.Database) *site {
	s := newSite(t, database, cellsConfig, "CREATE TABLE cell (code VARCHAR(9) PRIMARY KEY, lac INT)")
	s.publish("cells.csv", 2*time.Hour, encoding.Nop, "code,lac\na,1\nb,1\n")
	s.Run("ingest", "cells")
	return s
}

func TestKilledInMidLoadTheOldRowsStandAndTheRepeatCompletes(t *testing.T) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		s := loadedSite(t, database)
		s.publish("cells.csv", time.Hour, encoding.Nop, "code,lac\nb,2\nc,2\n")
		// The first attempt sticks at its insert, after its delete and its update.
		stuck := s.stickFirstAttempt()
		node := s.Serve()
		testbed.Exec(t, s.db, `INSERT INTO schedule (name, cron, job_key, params) VALUES ('nightly', '0 0 0 1 1 ? 2099', 'ingest', '{"feed": "cells"}')`)
		testbed.Exec(t, s.db, "INSERT INTO job_instance (schedule_name) VALUES ('nightly')")
		testbed.Eventually(t, "the load is half done", stuck)
		node.Kill()
		s.wantRows("SELECT * FROM cell ORDER BY code", "a|1", "b|1")

		s.Serve()
		s.awaitRunsOver(3)
		s.wantRows("SELECT attempt, result FROM job_instance WHERE schedule_name = 'nightly' ORDER BY id", "1|interrupted", "2|completed")
		s.wantRows("SELECT * FROM cell ORDER BY code", "b|2", "c|2")
		s.wantRows("SELECT COUNT(*) FROM ingest_file", "2")
	})
}

// stickFirstAttempt returns a function that reports whether an insert into cell is stuck.
func (s *site) stickFirstAttempt() (stuck func() bool) {
	const first = "(SELECT MAX(attempt) FROM job_instance) = 1"
	if s.Database.Engine != testbed.SQLite {
		testbed.Exec(s.t, s.db, "CREATE TRIGGER stick BEFORE INSERT ON cell FOR EACH ROW IF "+first+" THEN DO SLEEP(600); END IF")
		return func() bool {
			return testbed.Value[bool](s.t, s.db, "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND state = 'User sleep'")
		}
	}
	testbed.Exec(s.t, s.db, "CREATE TRIGGER stick BEFORE INSERT ON cell WHEN "+first+
		" BEGIN SELECT COUNT(*) FROM (WITH RECURSIVE endless (n) AS (SELECT 1 UNION ALL SELECT n FROM endless) SELECT n FROM endless); END")
	return func() bool {
		if !testbed.Value[bool](s.t, s.db, "SELECT COUNT(*) FROM job_instance WHERE state = 'running'") {
			return false
		}
		_, err := s.db.ExecContext(s.t.Context(), "DELETE FROM cell WHERE FALSE") // waits a second for the write lock
		return sqldb.IsBusy(err)
	}
}

func TestWithNoRoomForTheDownloadTheOldRowsStand(t *testing.T) {
	t.Parallel()
	s := loadedSite(t, testbed.NewDatabase(t, testbed.MariaDB))
	// The rows take more room than their file, so the second limit is met while they are spooled.
	var rows strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&rows, "%d,2\n", i)
	}
	s.publish("cells.csv", time.Hour, encoding.Nop, "code,lac\n"+rows.String())
	for kilobytes, step := range map[int]string{100: "download cells.csv", 600: "keep rows in"} {
		cmd := exec.CommandContext(t.Context(), "bash", "-c", fmt.Sprintf(`ulimit -f %d && exec "$0" ingest cells`, kilobytes), s.Binary) //nolint:gosec // the binary under test
		cmd.Dir = s.Dir
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), step) || !strings.Contains(string(out), "file too large") {
			t.Errorf("%v:\n%s", err, out)
		}
		s.wantRows("SELECT * FROM cell ORDER BY code", "a|1", "b|1")
	}
}
