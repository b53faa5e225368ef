package daemon_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
)

func TestTheDemoLoadsThenWritesOnlyTheDifference(t *testing.T) {
	t.Parallel()
	site := testbed.NewSite(t, testbed.NewDatabase(t, testbed.SQLite), "")
	demo := site.Start("demo")
	demo.Expect("Ctrl-C stops")
	db := testbed.Database{URL: "sqlite:" + filepath.Join(site.Dir, "schedulerd-demo/state/schedulerd.db")}.Open(t)

	awaitRows(t, db, "SELECT COUNT(DISTINCT encoding), SUM(rows_inserted) > 20000, SUM(rows_deleted) FROM (SELECT * FROM ingest_file ORDER BY id LIMIT 3) AS first", "3|1|0")
	awaitRows(t, db, "SELECT SUM(rows_inserted + rows_updated) < 200, SUM(rows_deleted) > 0 FROM (SELECT * FROM ingest_file ORDER BY id LIMIT 3 OFFSET 3) AS second", "1|1")
	awaitRows(t, db, "SELECT task_type, task_status FROM file_task ORDER BY id", "import|completed", "export|completed")
	awaitRows(t, db, "SELECT COUNT(*), MIN(sku) FROM product", "497|000001")
	awaitRows(t, db, "SELECT name FROM schedule WHERE error IS NOT NULL", "misspelt")

	suggestions := regexp.MustCompile(`(?m)^  \S+ (-c .*)$`).FindAllString(demo.Output(), -1)
	if len(suggestions) == 0 {
		t.Error("the demo suggests nothing")
	}
	shell := *site
	shell.Binary = "sh"
	for _, line := range suggestions {
		shell.Run("-c", line)
	}
	demo.Stop()

	if out := site.Run("demo", "--once"); !strings.Contains(out, "Going on") || !strings.Contains(out, "completed") {
		t.Errorf("a second demo in the same folder printed:\n%s", out)
	}
}

func TestTheDemoLeavesAFolderOfOtherFilesAlone(t *testing.T) {
	t.Parallel()
	site := testbed.NewSite(t, testbed.NewDatabase(t, testbed.SQLite), "")
	exit := site.Try("demo", "--once", "--dir", ".")
	if entries, err := os.ReadDir(site.Dir); err != nil || len(entries) != 1 || !strings.Contains(exit.Stderr, "holds other files") {
		t.Errorf("got %+v, and the folder holds %v (%v)", exit, entries, err)
	}
}
