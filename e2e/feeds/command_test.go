package feeds_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"

	"example.com/schedulerd/internal/testbed"
)

func (s *site) wantExit(code int, args string, phrases ...string) {
	s.t.Helper()
	exit := s.Try(strings.Fields(args)...)
	for _, phrase := range phrases {
		if exit.Code != code || !strings.Contains(exit.Stdout+exit.Stderr, phrase) {
			s.t.Fatalf("%s: want exit %d and %q, got %d:\n%s%s", args, code, phrase, exit.Code, exit.Stdout, exit.Stderr)
		}
	}
}

func TestTheIngestCommandPreviewsLoadsAndExplains(t *testing.T) {
	t.Parallel()
	s := loadedSite(t, testbed.SQLiteIn(t.TempDir()))
	s.publish("cells.csv", time.Hour, encoding.Nop, "code,lac\nb,2\nc,12a\n")
	s.wantExit(1, "ingest cells", `feed cells, source hw: cells.csv line 3: lac "12a" is not a whole number`, "schedulerd rejects 2")
	s.wantExit(0, "rejects 2", `hw: cells.csv line 3: lac "12a" is not a whole number`+"\n    c,12a\n")
	s.wantExit(0, "rejects 2 --json", `"line":3,"text":"c,12a"`)
	s.wantExit(0, "rejects 2 --csv", `hw,`, `,3,`)
	s.wantExit(1, "rejects 99", "99")

	s.Write("mended.csv", "code,lac\nb,2\nc,12\n")
	s.wantExit(0, "ingest cells --file mended.csv --dry-run",
		`would insert (line 3) code "c", lac "12"`, `would update (line 2) code "b", lac "1" -> "2"`, `would delete code "a", lac "1"`, "nothing was written")
	s.wantRows("SELECT * FROM cell ORDER BY code", "a|1", "b|1")

	var result struct {
		Result  string
		Summary map[string]struct{ Inserted, Updated, Deleted int }
	}
	out := s.Run("ingest", "cells", "--file", "mended.csv", "--json")
	if err := json.Unmarshal([]byte(out), &result); err != nil || result.Result != "completed" || result.Summary["hw"].Updated != 1 {
		t.Errorf("%v: %s", err, out)
	}
	s.wantRows("SELECT * FROM cell ORDER BY code", "b|2", "c|12")
	s.wantRows("SELECT DISTINCT params, cause FROM job_instance", `{"feed":"cells"}|cli`)
	s.wantExit(0, "ingest cells", "superseded", "cells.csv is older than")

	s.wantExit(2, "ingest cell", `there is no feed "cell"; the config has cells`)
	s.wantExit(2, "ingest cells --source zte", `no source "zte"`)
	s.wantExit(2, "ingest cells --date 3/4", "is not a day")
	s.wantExit(2, "ingest cells --file nothing.csv", "no such file")
}

func TestOnlyATerminalGetsAProgressBar(t *testing.T) {
	t.Parallel()
	s := loadedSite(t, testbed.SQLiteIn(t.TempDir()))
	if exit := s.Try("ingest", "cells", "--force"); strings.Contains(exit.Stderr, "%") {
		t.Errorf("a pipe got %q", exit.Stderr)
	}
	cmd := exec.CommandContext(t.Context(), testbed.Program(t, "script"), "-qec", s.Binary+" ingest cells --force", "/dev/null") //nolint:gosec // the binary under test
	cmd.Dir = s.Dir
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "% |") {
		t.Errorf("a terminal got %q, %v", out, err)
	}
}

func TestConstantsInTheConfigAreTakenAsTyped(t *testing.T) {
	t.Parallel()
	s := newSite(t, testbed.SQLiteIn(t.TempDir()), `
feeds:
  cells:
    table: cell
    mode: snapshot
    key: [code]
    max_bad_rows: 1
    max_shrink: 0.5%
    scope: {area: 007}
    sources: [{name: hw, server: omc, path: EXPORT/cells.csv, scope: {band: 1.10}, set: {day: 2027-01-02, flag: no}}]
`, "CREATE TABLE cell (code TEXT, area TEXT, band TEXT, day TEXT, flag TEXT)")
	s.publish("cells.csv", time.Hour, encoding.Nop, "code\na\n")
	s.Run("ingest", "cells")
	s.wantRows("SELECT * FROM cell", "a|007|1.10|2027-01-02|no")
}
