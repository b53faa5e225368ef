package filetask_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/schedulerd/internal/filetask"
	"example.com/schedulerd/internal/testbed"
)

// paced stops for good after its first batch of three, until the config changes.
func paced(more string) string {
	return "imports: {notes: {table: note, batch_size: 3, batch_pause: 1h" + more + "}}"
}

func unpaced(more string) string { return strings.Replace(paced(more), "1h", "0s", 1) }

func TestAnInterruptedImportGoesOnFromItsLastBatch(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, paced(", rules: {n: {max: 50}}")).start()
		id := c.submit(upload("notes", "n,body\n1,a\n99,b\n13,c\n4,d\n5,e\n98,f\n"))
		c.awaitWritten(id, 2)
		c.stop()
		c.await(id, "the task to wait again", func(task filetask.Task) bool { return task.State == "queued" })

		// With the rule gone, row 3 would pass a second check, and be marked as imported though it never was.
		c.configure(unpaced(""))
		task := c.start().awaitEnd(id)
		c.wantEnding(task, completed, "4 imported, 2 rejected; the first bad row is row 3")
		c.wantRows("SELECT n FROM note ORDER BY id", "1", "4", "5", "98")
		c.wantResult(task, "n|body|Import result", "1|a|Imported", `99|b|Not imported: n "99"…`, "13|c|Not imported: …",
			"4|d|Imported", "5|e|Imported", "98|f|Imported")
	})
}

func TestACancelSaysWhatWasCommittedAndItsResultFinishesTheJob(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c := newCentre(t, db, paced("")).start()
		id := c.submit(upload("notes", notes(5)))
		running := c.await(id, "progress", func(task filetask.Task) bool { return task.ProgressDone == 3 })
		if running.State != "running" || running.Phase != "writing" || running.ProgressTotal != 5 || running.ProgressMessage != "importing row 4" {
			t.Errorf("while it runs: %+v", running)
		}
		_, err := c.Cancel(t.Context(), id)
		c.must(err)
		task := c.awaitEnd(id)
		c.wantEnding(task, failed, "cancelled; 3 imported; 2 after row 4 not imported")
		c.wantRows("SELECT COUNT(*) FROM note", "3")

		c.wantEnding(c.do(upload("notes", c.download(task))), completed, "2 imported, 3 passed over")
		c.wantRows("SELECT n FROM note ORDER BY id", "1", "2", "3", "4", "5")
		c.wantRows("SELECT result FROM job_instance ORDER BY id LIMIT 1", "interrupted")
	})
}

func TestACancelBetweenAttemptsStillSaysWhatWasCommitted(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), paced(", lang: zh")).start()
	id := c.submit(upload("notes", notes(5)))
	c.awaitWritten(id, 3)
	c.stop()
	task, err := c.Cancel(t.Context(), id)
	c.must(err)
	c.wantEnding(task, failed, "已取消；成功导入 3 行；第 4 行之后的 2 行未导入")
}

// apart is a centre whose imports may name the database biz.
func apart(t *testing.T, db testbed.Database, config string) (*centre, *sql.DB) {
	c, biz := newCentre(t, sqlite(t), ""), db.Open(t)
	createTables(t, biz)
	c.options.Databases["biz"] = biz
	c.configure(config)
	return c.start(), biz
}

func TestAnotherDatabaseResumesAfterAShutdown(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		c, biz := apart(t, db, paced(", database: biz"))
		id := c.submit(upload("notes", notes(14)))
		c.awaitWritten(id, 3)
		c.stop()
		c.configure(unpaced(", database: biz"))
		c.wantEnding(c.start().awaitEnd(id), completed, "13 imported, 1 rejected")
		c.db = biz
		c.wantRows("SELECT COUNT(*), COUNT(DISTINCT n) FROM note", "13|13")
	})
}

// crashInSecondBatch leaves a task as a node does that dies just after the other database's COMMIT.
func crashInSecondBatch(t *testing.T, more string) (c *centre, biz *sql.DB, task filetask.Task) {
	c, biz = apart(t, sqlite(t), paced(more))
	id := c.submit(upload("notes", notes(7)))
	c.awaitWritten(id, 3)
	c.stop()
	testbed.Exec(t, c.db, "UPDATE file_task SET sent_line = 7")
	testbed.Exec(t, biz, "INSERT INTO note (n, body) VALUES (4, 'text 4'), (5, 'text 5'), (6, 'text 6')")
	c.configure(unpaced(more))
	return c, biz, c.start().awaitEnd(id)
}

func TestAnAppendLeftInDoubtStopsAndIsNeverDoubled(t *testing.T) {
	t.Parallel()
	c, biz, task := crashInSecondBatch(t, ", database: biz")
	c.wantEnding(task, failed, "3 imported; rows 5 to 7 may or may not have been written")
	c.wantResult(task, "n|body|Import result", "1|text 1|Imported", "2|text 2|Imported", "3|text 3|Imported",
		"4|text 4|In doubt…", "5|text 5|In doubt…", "6|text 6|In doubt…", "7|text 7|Not imported")
	c.wantEnding(c.do(upload("notes", c.download(task))), completed, "1 imported, 3 rejected, 3 passed over")
	c.db = biz
	c.wantRows("SELECT COUNT(*), COUNT(DISTINCT n) FROM note", "7|7")
}

func TestAnUpsertLeftInDoubtIsSentAgain(t *testing.T) {
	t.Parallel()
	c, biz, task := crashInSecondBatch(t, ", database: biz, key: [n]")
	c.wantEnding(task, completed, "7 imported")
	c.db = biz
	c.wantRows("SELECT COUNT(*), COUNT(DISTINCT n) FROM note", "7|7")
}

func TestCutConnectionsLoseAndDoubleNoRow(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, db testbed.Database) {
		proxy := testbed.NewProxy(t, db.Addr)
		c := newCentre(t, db.Via(proxy.Addr), "imports: {notes: {table: note, batch_size: 2}}").start()
		id := c.submit(upload("notes", notes(300)))
		for _, written := range []int64{10, 100} {
			c.awaitWritten(id, written)
			proxy.CutAfter(200)
			proxy.Cut()
		}
		c.wantEnding(c.awaitEnd(id), completed, "299 imported, 1 rejected")
		c.db = db.Open(t)
		c.wantRows("SELECT COUNT(*), COUNT(DISTINCT n) FROM note", "299|299")
	})
}

func TestTheResultMarksExactlyTheRowsThatTheTableHolds(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), "imports: {notes: {table: note, batch_size: 3}}").start()
	files := rapid.SliceOfN(rapid.SampledFrom([]string{"1", "2", "13", "x", ""}), 1, 20)
	for seed := range 12 {
		testbed.Exec(t, c.db, "DELETE FROM note")
		file := "n,body\n"
		for i, n := range files.Example(seed) {
			file += fmt.Sprintf("%s,row %d\n", n, i)
		}
		task := c.do(upload("notes", file))
		var marked []string
		for _, line := range c.lines(c.download(task)) {
			if row, ok := strings.CutSuffix(line, "|Imported"); ok {
				marked = append(marked, row)
			}
		}
		c.wantRows("SELECT n, body FROM note ORDER BY id", marked...)
		good := int64(strings.Count(file, "\n1,") + strings.Count(file, "\n2,"))
		if rows := task.Rows; rows.Written != good || rows.Written+rows.Rejected != rows.Read {
			t.Errorf("%q: %+v, with %d good rows", file, rows, good)
		}
	}
}

func TestAnImportDoesNotResumeInAnotherFile(t *testing.T) {
	t.Parallel()
	c := newCentre(t, sqlite(t), paced("")).start()
	id := c.submit(upload("notes", notes(5)))
	key := c.awaitWritten(id, 3).URL
	c.stop()
	c.must(c.options.Files.Put(t.Context(), key, strings.NewReader(notes(9))))
	c.wantEnding(c.start().awaitEnd(id), failed, "changed in mid-import; 3 imported; 2 after row 4 not imported")
	c.wantRows("SELECT COUNT(*) FROM note", "3")
}
