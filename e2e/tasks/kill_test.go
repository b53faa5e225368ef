package tasks_test

import (
	"database/sql"
	"fmt"
	"os"
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
)

// The file has 600 rows. Each hundredth fails its check, and the database refuses the one with n = 13.
const (
	fileRows    = 600
	createNotes = "CREATE TABLE IF NOT EXISTS note (n INT NOT NULL CHECK (n <> 13), body VARCHAR(20))"
	uploadNotes = "-F user_id=42 -F business_type=notes -F file=@notes.csv"
)

func notesSite(t *testing.T, db testbed.Database, more, key string) *site {
	s := newSite(t, db, more+"\nimports: {notes: {table: note, batch_size: 5, batch_pause: 25ms, key: ["+key+"]}}")
	testbed.Exec(t, s.db, createNotes)
	var file strings.Builder
	file.WriteString("n,body\n")
	for n := 1; n <= fileRows; n++ {
		if n%100 == 0 {
			file.WriteString("x")
		}
		fmt.Fprintf(&file, "%d,第%[1]d行\n", n)
	}
	s.Write("notes.csv", file.String())
	return s
}

func (s *site) awaitWritten(rows int) {
	s.t.Helper()
	s.await(fmt.Sprint("SELECT COUNT(*) FROM file_task WHERE rows_written >= ", rows), "1")
}

func (s *site) killMidway(process *testbed.Node, afterRows int) {
	s.t.Helper()
	s.awaitWritten(afterRows)
	process.Kill()
	s.wantRows("SELECT task_status FROM file_task", "processing")
}

// wantEveryRowOnce holds the table and the result workbook against the file.
func (s *site) wantEveryRowOnce() {
	s.t.Helper()
	s.await("SELECT phase FROM file_task", "done")
	s.wantRows("SELECT task_status, rows_written, rows_rejected FROM file_task", "completed|593|7")
	s.wantRows("SELECT COUNT(*), COUNT(DISTINCT n) FROM note", "593|593")
	s.curl("/file-tasks/"+s.rows("SELECT task_id FROM file_task")+"/result", "-o result.xlsx")
	result := s.want(0, `["13","第13行","Not imported`, "preview", "result.xlsx", "--json", "--limit", "0")
	if good, bad := strings.Count(result, `"Imported"`), strings.Count(result, `"Not imported: `); good != 593 || bad != 7 {
		s.t.Errorf("the result marks %d rows as imported and %d as bad", good, bad)
	}
}

func TestKillNineLosesAndDoublesNoRow(t *testing.T) {
	for name, key := range map[string]string{"append": "", "upsert": "n"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
				s := notesSite(t, db, "", key)
				first := s.serve()
				s.curl("/file-tasks", uploadNotes)
				s.killMidway(first, 20)
				s.killMidway(s.serve(), 200)
				s.serve()
				s.wantEveryRowOnce()
				s.await("SELECT result FROM job_instance ORDER BY id", "interrupted; interrupted; completed")
			})
		})
	}
}

// killBetweenTheNotes kills a node once another database has committed rows 12 to 16, and before the task says so.
func killBetweenTheNotes(t *testing.T, key string) (s *site, biz *sql.DB) {
	other := testbed.NewDatabase(t, testbed.SQLite)
	s, biz = notesSite(t, testbed.NewDatabase(t, testbed.MariaDB), "", ""), other.Open(t)
	s.configure("databases: {biz: " + other.URL + "}\nimports: {notes: {table: note, database: biz, batch_size: 5, key: [" + key + "]}}")
	testbed.Exec(t, biz, createNotes)
	// That batch has a bad row to record, and so its second note waits for this lock.
	lock, err := s.db.BeginTx(t.Context(), nil)
	must(t, err)
	_, err = lock.ExecContext(t.Context(), "INSERT INTO file_task_batch (task, last_line, bad_rows) VALUES (1, 16, '')")
	must(t, err)
	node := s.serve()
	s.curl("/file-tasks", uploadNotes)
	testbed.Eventually(t, "the third batch", func() bool { return testbed.Value[int](t, biz, "SELECT COUNT(*) FROM note") == 14 })
	node.Kill()
	must(t, lock.Rollback())
	s.serve()
	s.await("SELECT phase FROM file_task", "done")
	return s, biz
}

func TestKillNineLeavesAnAppendToAnotherDatabaseInDoubtAndNeverDoubled(t *testing.T) {
	t.Parallel()
	s, biz := killBetweenTheNotes(t, "")
	s.wantRows("SELECT task_status FROM file_task WHERE result_message LIKE '%10 imported, 6 rejected; rows 12 to 16 may or may not%'", "fail")
	s.curl("/file-tasks/"+s.rows("SELECT task_id FROM file_task")+"/result", "-o result.xlsx")
	s.want(0, "579 imported, 11 rejected, 10 passed over", "import", "notes", "result.xlsx")
	s.db = biz
	s.wantRows("SELECT COUNT(*), COUNT(DISTINCT n) FROM note", "593|593")
}

func TestKillNineSendsAnUpsertToAnotherDatabaseAgain(t *testing.T) {
	t.Parallel()
	s, biz := killBetweenTheNotes(t, "n")
	s.wantRows("SELECT task_status, rows_written, rows_rejected FROM file_task", "completed|593|7")
	s.db = biz
	s.wantRows("SELECT COUNT(*), COUNT(DISTINCT n) FROM note", "593|593")
}

func TestAnotherNodeResumesFromS3(t *testing.T) {
	t.Parallel()
	db := testbed.NewDatabase(t, testbed.MariaDB)
	store := "file_store: " + testbed.StartS3(t).URL("site")
	a, b, apart := notesSite(t, db, store, ""), notesSite(t, db, store, ""), notesSite(t, db, "", "")
	first := a.serve()
	testbed.Eventually(t, "check to find the node's mark", func() bool { return b.Try("check").Code == 0 })
	apart.want(1, "is not shared with node", "check")

	a.curl("/file-tasks", uploadNotes)
	a.killMidway(first, 20)
	b.serve()
	b.wantEveryRowOnce()
	b.wantRows("SELECT COUNT(DISTINCT node) FROM job_instance", "2")
}

func TestADaemonFinishesTheImportOfAKilledCommand(t *testing.T) {
	t.Parallel()
	s := notesSite(t, testbed.NewDatabase(t, testbed.SQLite), "", "")
	s.killMidway(s.Start("import", "notes", "notes.csv"), 20)
	s.serve()
	s.wantEveryRowOnce()
}

func TestCtrlCSaysWhatWasCommittedAndItsResultFinishesTheJob(t *testing.T) {
	t.Parallel()
	s := notesSite(t, testbed.NewDatabase(t, testbed.SQLite), "", "")
	command := s.Start("import", "notes", "notes.csv", "-o", "result.xlsx")
	s.awaitWritten(20)
	must(t, command.Signal(os.Interrupt))
	err := command.Wait()
	written := s.rows("SELECT COUNT(*) FROM note")
	if want := "cancelled; " + written + " imported"; err == nil || !strings.Contains(command.Output(), want) {
		t.Errorf("got %v and %q, want %q", err, command.Output(), want)
	}
	s.want(0, written+" passed over", "import", "notes", "result.xlsx")
	s.wantRows("SELECT COUNT(*), COUNT(DISTINCT n) FROM note", "593|593")
}
