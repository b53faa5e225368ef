package daemon_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
)

// The steps are those of docs/writing-a-job.md.
func TestAUsersOwnModuleAddsAJob(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile(filepath.Join(testbed.Root(), "examples/purge/main.go"))
	if err != nil {
		t.Fatal(err)
	}
	database := testbed.NewDatabase(t, testbed.SQLite)
	site := testbed.NewSite(t, database, "timezone: Asia/Shanghai")
	site.Write("main.go", string(source))
	site.Binary = "go"
	site.Env = []string{"CGO_ENABLED=0"}
	site.Run("mod", "init", "example.org/shop/jobs")
	site.Run("work", "init", ".", testbed.Root())
	site.Run("build", "-o", "shopd", ".")
	site.Binary = filepath.Join(site.Dir, "shopd")

	if jobs := site.Run("jobs"); !strings.Contains(jobs, "days: integer") || !strings.Contains(jobs, "ingest") {
		t.Errorf("jobs printed:\n%s", jobs)
	}
	site.Serve()
	db := database.Open(t)
	testbed.Exec(t, db, `CREATE TABLE cart (owner TEXT, touched_at DATETIME);
		INSERT INTO cart VALUES ('old', '2000-01-01 00:00:00'), ('new', '2999-01-01 00:00:00');
		INSERT INTO schedule (name, cron, job_key, params) VALUES
			('purge', '* * * * * ?', 'purge', '{"days": 30}'), ('slip', '@daily', 'purge', '{"day": 30}')`)
	awaitRows(t, db, "SELECT owner FROM cart", "new")
	awaitRows(t, db, "SELECT error FROM schedule ORDER BY id", "NULL", `params: unknown field "day"; the fields are days`)
}
