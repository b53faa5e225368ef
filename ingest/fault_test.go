package ingest_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/internal/sftpserve"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

const byName = "SELECT name, COUNT(*) FROM cell GROUP BY name"

// The cut moves through the server's answers, so it meets every stage: the inspection, the
// turn, the read-back, each kind of write, the ledger and the commit.
func TestADatabaseConnectionCutAnywhereLeavesTheOldRowsOrTheNewWhole(t *testing.T) {
	onServers(t, func(b *bed) {
		proxy := testbed.NewProxy(b, b.database.Addr)
		b.settings.Databases[""] = b.database.Via(proxy.Addr).Open(b)
		b.put("cells.csv", "code,name", "gone,old", "c00000,old")
		b.load()
		b.put("cells.csv", cells(210, "new")...)
		failures := map[bool]int{}
		for after := int64(1); ; after += 1 + after/25 {
			b.must(b.settings.Databases[""].PingContext(b.Context()))
			proxy.CutAfter(after)
			_, err := b.try(b.Context(), force)
			proxy.CutAfter(1 << 40)
			rows, ledger := testbed.Rows(b, b.db, byName), testbed.Value[int](b, b.db, "SELECT COUNT(*) FROM ingest_file")
			if slices.Equal(rows, []string{"new|210"}) && ledger == 2 && (err == nil || strings.Contains(err.Error(), "not confirmed")) {
				break
			}
			if !slices.Equal(rows, []string{"old|2"}) || ledger != 1 || err == nil || !strings.Contains(err.Error(), "connection") {
				b.Fatalf("cut after %d bytes: %q, %d files in the ledger, %v", after, rows, ledger, err)
			}
			failures[strings.Contains(err.Error(), "nothing was loaded")]++
		}
		if failures[true] == 0 {
			b.Errorf("no cut met the load itself: %v", failures)
		}
	})
}

func TestADownloadThatIsCutResumesOrLeavesTheOldRows(t *testing.T) {
	b := onSQLite(t)
	server, err := sftpserve.Start(b.dir)
	b.must(err)
	t.Cleanup(func() { b.must(server.Close()) })
	proxy, settings := testbed.NewProxy(t, server.Addr), server.Settings()
	settings.URL = strings.Replace(settings.URL, server.Addr, proxy.Addr, 1)
	b.settings.Servers["omc"] = settings
	padding := strings.Repeat(" ", 2000)
	b.put("cells.csv", cells(100, "old"+padding)...)
	proxy.CutAfter(100_000)
	b.wantLoad(ingest.Counts{Read: 100, Inserted: 100})

	b.put("cells.csv", cells(100, "new"+padding)...)
	proxy.Refuse(true)
	b.wantFailure("server omc")
	b.wantRows(byName, "old|100")
}

func TestAFullDatabaseLeavesTheOldRows(t *testing.T) {
	b := onSQLite(t)
	b.db = testbed.SQLiteIn(t.TempDir()).OpenWith(t, sqldb.Options{MaxConns: 1})
	b.settings.Databases["biz"], b.feed.Database = b.db, "biz"
	b.exec(b.createCell(), "PRAGMA max_page_count = 4")
	b.put("cells.csv", cells(2, "old")...)
	b.load()
	b.put("cells.csv", cells(400, strings.Repeat("new", 10))...)
	b.wantFailure("disk is full", "nothing was loaded")
	b.wantRows(byName, "old|2")
}
