// Package upgrade_test opens what released versions stored. Each folder of testdata is a site as
// one of them left it when it was killed in mid-import: a config, and for each engine a database
// and a file store. A folder is never changed.
package upgrade_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eachRelease(t *testing.T, test func(t *testing.T, site *testbed.Site, db *sql.DB)) {
	t.Parallel()
	for _, release := range must(os.ReadDir("testdata")) {
		t.Run(release.Name(), func(t *testing.T) {
			testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
				site := restore(t, filepath.Join("testdata", release.Name()), database)
				test(t, site, database.Open(t))
			})
		})
	}
}

func restore(t *testing.T, release string, database testbed.Database) *testbed.Site {
	site := testbed.NewSite(t, database, string(must(os.ReadFile(filepath.Join(release, "config.yaml")))))
	site.Env = []string{"INBOX=" + must(filepath.Abs(filepath.Join(release, "inbox"))), "PAUSE=0s"}
	stored := filepath.Join(release, string(database.Engine))
	if err := os.CopyFS(filepath.Join(site.Dir, "state/files"), os.DirFS(filepath.Join(stored, "files"))); err != nil {
		t.Fatal(err)
	}
	if path, isFile := strings.CutPrefix(database.URL, "sqlite:"); isFile {
		if err := os.WriteFile(path, must(os.ReadFile(filepath.Join(stored, "database.db"))), 0o600); err != nil { //nolint:gosec // the test's own folder
			t.Fatal(err)
		}
		return site
	}
	db := database.Open(t)
	for statement := range strings.SplitSeq(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(stored, "database.sql"))))), ";\n") {
		testbed.Exec(t, db, statement)
	}
	return site
}

// columns lists each table's, quoted.
func columns(t *testing.T, db *sql.DB) map[string][]string {
	dialect, byTable := sqldb.DialectOf(db), map[string][]string{}
	for _, row := range testbed.Rows(t, db, dialect.Pick(
		"SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = DATABASE() ORDER BY 1, 2",
		"SELECT t.name, c.name FROM sqlite_schema t, pragma_table_xinfo(t.name) c WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY 1, 2")) {
		table, column, _ := strings.Cut(row, "|")
		byTable[table] = append(byTable[table], dialect.Quote(column))
	}
	return byTable
}

func contents(t *testing.T, db *sql.DB, tables map[string][]string) map[string][]string {
	rows := map[string][]string{}
	for table, names := range tables {
		if table != "schedulerd_version" {
			rows[table] = slices.Sorted(slices.Values(testbed.Rows(t, db, "SELECT "+strings.Join(names, ", ")+" FROM "+table)))
		}
	}
	return rows
}

func TestMigratingKeepsEveryValueAndGivesANewDatabasesColumns(t *testing.T) {
	eachRelease(t, func(t *testing.T, site *testbed.Site, db *sql.DB) {
		old := columns(t, db)
		before := contents(t, db, old)
		site.Run("migrate")
		if difference := cmp.Diff(before, contents(t, db, old)); difference != "" {
			t.Errorf("migrating changed the rows:\n%s", difference)
		}
		migrated := columns(t, db)
		for table, want := range columns(t, testbed.NewDatabase(t, site.Database.Engine).Migrated(t)) {
			if !slices.Equal(migrated[table], want) {
				t.Errorf("%s has %v, and in a new database %v; was a released migration edited?", table, migrated[table], want)
			}
		}
	})
}

func TestWorkGoesOnWithNothingLostOrDoubled(t *testing.T) {
	eachRelease(t, func(t *testing.T, site *testbed.Site, db *sql.DB) {
		node := site.Serve()
		site.Run("run", "calls", "--wait")
		site.Run("run", "基站", "--wait")
		testbed.Eventually(t, "the import and the report end", func() bool {
			return testbed.Value[bool](t, db, `SELECT NOT EXISTS (SELECT 1 FROM file_task WHERE task_status = 'processing')
				AND (SELECT COUNT(*) FROM job_instance WHERE schedule_name = 'report' AND result = 'completed') = 2`)
		})
		node.Stop()
		for query, want := range map[string]string{
			"SELECT n FROM note ORDER BY n":                                           "1 2 3 4",
			"SELECT caller FROM phone_call":                                           "001 001",
			"SELECT code, name FROM cell ORDER BY code":                               "a|东湖宾馆 b|西溪湿地",
			"SELECT task_status, rows_rejected FROM file_task ORDER BY id":            "completed|0 completed|1",
			"SELECT name FROM schedule WHERE error IS NOT NULL":                       "misspelt",
			"SELECT name FROM schedule WHERE next_fire_at > '2098-01-01' ORDER BY id": "基站 calls",
		} {
			if got := strings.Join(testbed.Rows(t, db, query), " "); got != want {
				t.Errorf("%s gives %s, not %s", query, got, want)
			}
		}
		if rejects := site.Run("rejects", "1"); !strings.Contains(rejects, "c,滨江大厦,12a") {
			t.Errorf("the first run's rejects are\n%s", rejects)
		}
	})
}
