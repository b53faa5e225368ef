package ingest_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/registry"
)

func (b *bed) appending(path string) {
	b.feed.Mode, b.feed.Key, b.feed.Scope, b.feed.Path = table.Append, nil, nil, path
}

func TestAnUpsertLoadsNewFilesInNameOrderAndDeletesNothing(t *testing.T) {
	onEach(t, func(b *bed) {
		b.feed.Mode, b.feed.Scope, b.feed.Path = table.Upsert, nil, "d*.csv"
		b.put("d10.csv", "code,name", "a,ten")
		b.put("d9.csv", "code,name", "a,nine", "b,nine")
		b.wantLoad(ingest.Counts{Read: 3, Inserted: 2, Updated: 1})
		b.wantCells("a|ten", "b|nine")
		b.wantOutcome(ingest.Unchanged)

		b.put("d9.csv", "code,name", "a,nine", "b,nine") // sent again
		b.wantOutcome(ingest.Unchanged)
		b.put("d10.csv", "code,name", "a,mended")
		b.wantLoad(ingest.Counts{Read: 1, Updated: 1})

		b.put("d8.csv", "code,name", "a,eight", "c,eight")
		b.put("d11.csv", "code,name", "d,eleven")
		b.wantFailure("d8.csv is older than d10.csv", "--force")
		b.wantCells("a|mended", "b|nine", "d|eleven")
		b.load(force)
		b.wantCells("a|mended", "b|nine", "c|eight", "d|eleven")
	})
}

func TestASmallUpsertIntoALargeTableFindsItsRowsByKey(t *testing.T) {
	onEach(t, func(b *bed) {
		b.exec("CREATE INDEX cell_code ON cell (vendor, code)", "INSERT INTO cell (vendor, code, name) VALUES ('zte', 'c00001', 'x')")
		b.feed.Mode, b.feed.Scope = table.Upsert, map[string]string{"vendor": "hw"}
		b.put("cells.csv", cells(400, "x")...)
		b.load()
		b.exec(map[bool]string{true: "ANALYZE", false: "ANALYZE TABLE cell"}[b.database.Engine == testbed.SQLite])
		b.put("cells.csv", "code,name", "c00001,y", "c00002,x", "C00003,y", "new,y")
		b.wantLoad(ingest.Counts{Read: 4, Inserted: 2, Updated: 1, Unchanged: 1})
		b.wantRows("SELECT vendor, code FROM cell WHERE name = 'y' ORDER BY id", "hw|c00001", "hw|C00003", "hw|new")
	})
}

func TestAnAppendNeverLoadsAFileTwice(t *testing.T) {
	onEach(t, func(b *bed) {
		b.appending("*.csv")
		b.put("1.csv", "code,name", "a,1", "a,1")
		b.put("2.csv", "code,name")
		b.put("3.csv", "code,name")
		b.wantLoad(ingest.Counts{Read: 2, Inserted: 2})
		b.put("1.csv", "code,name", "a,1", "a,1")
		b.wantOutcome(ingest.Unchanged)
		b.wantOutcome(ingest.Unchanged, force)
		b.name = "renamed"
		b.load()
		b.name = "cells"
		b.wantCells("a|1", "a|1")

		b.put("4.csv", "code,name", "a,1", "a,1")
		b.put("1.csv", "code,name", "a,1", "a,1", "b,2")
		b.put("5.csv", "code,name", "c,3")
		for range 2 { // a retry fails too, or nobody would hear of it
			b.wantFailure("1.csv was appended in run 1 and has changed since", "4.csv has the same bytes as 1.csv")
		}
		b.wantCells("a|1", "a|1", "c|3")
		if got := b.load(ingest.Request{Date: today.AddDate(0, 0, 1)}); !strings.Contains(got.Reason, "2 files refused earlier and not loaded: 1.csv, 4.csv") {
			b.Errorf("the next day's run says %q", got.Reason)
		}
		b.wantLoad(ingest.Counts{Read: 5, Inserted: 5}, force)
		b.wantOutcome(ingest.Unchanged)
	})
}

func TestAForcedAppendOfOneFileIsNotDoubledByItsRepeat(t *testing.T) {
	b := onSQLite(t)
	b.appending("cells.csv")
	b.put("cells.csv", "code,name", "a,1")
	b.load()
	b.wantLoad(ingest.Counts{Read: 1, Inserted: 1}, force)
	b.host.attempt = 2
	b.wantOutcome(ingest.Unchanged, force)
	b.wantCells("a|1", "a|1")
}

func TestAnAppendStopsAtAFileThatFailsAndResumesThere(t *testing.T) {
	b := onSQLite(t)
	b.appending("*.csv")
	for i := range 40 {
		b.put(fmt.Sprintf("%d.csv", i), "code,lac", fmt.Sprintf("a,%d", i))
	}
	b.put("2.csv", "code,lac", "a,two")
	if got := b.wantFailure("after loading 2 files: 2.csv line 2")["hw"]; got.Files != 2 || got.Inserted != 2 || got.Rejected != 1 {
		t.Errorf("got %+v", got)
	}
	b.put("2.csv", "code,lac", "a,2")
	b.wantLoad(ingest.Counts{Read: 38, Inserted: 38})
	b.wantRows("SELECT COUNT(*) FROM cell WHERE lac = id - 1", "40")
}

func TestAMendedCopyClearsTheWayForTheFilesBehindIt(t *testing.T) {
	for _, mode := range []table.Mode{table.Upsert, table.Append} {
		t.Run(string(mode), func(t *testing.T) {
			b := onSQLite(t)
			b.feed.Mode, b.feed.Path = mode, "d*.csv"
			b.put("d1.csv", "code,lac", "a,one")
			b.put("d2.csv", "code,lac", "b,2")
			b.wantFailure("d1.csv line 2")
			mended := filepath.Join(t.TempDir(), "d1.csv")
			b.must(os.WriteFile(mended, []byte("code,lac\na,1\n"), 0o600))
			b.load(ingest.Request{File: mended})
			b.wantFailure("d1.csv", "it was not loaded")
			b.wantRows("SELECT code, lac FROM cell ORDER BY id", "a|1", "b|2")
			b.wantOutcome(ingest.Unchanged, ingest.Request{Date: today.Add(time.Hour)})
		})
	}
}

func TestRacingRunsLoadEachFileOnce(t *testing.T) {
	onEach(t, func(b *bed) {
		b.appending("*.csv")
		for i := range 6 {
			b.put(fmt.Sprintf("%d.csv", i), "code,lac", fmt.Sprintf("a,%d", i))
		}
		// Each run has a loader of its own, as another process would.
		for _, wait := range []func() (ingest.Summary, error){b.start(b.Context()), b.start(b.Context()), b.start(b.Context())} {
			_, err := wait()
			b.must(err)
		}
		b.wantRows("SELECT lac FROM cell ORDER BY id", "0", "1", "2", "3", "4", "5")
	})
}

func TestRacingSnapshotsLeaveOneFileWhole(t *testing.T) {
	onEach(t, func(b *bed) {
		b.feed.Path = "{date:dd}.csv"
		b.put("09.csv", cells(250, "older")...)
		b.put("10.csv", cells(240, "newer")...)
		newer := b.start(b.Context())
		b.load(ingest.Request{Date: today.AddDate(0, 0, -1)})
		_, err := newer()
		b.must(err)
		b.wantRows("SELECT name, COUNT(*) FROM cell GROUP BY name", "newer|240")
	})
}

func TestALostRunCommitsNothing(t *testing.T) {
	onEach(t, func(b *bed) {
		b.put("cells.csv", "code,name", "a,1")
		b.host.fence = func(*sql.Tx) error { return registry.ErrLost }
		if _, err := b.try(b.Context(), ingest.Request{}); !errors.Is(err, registry.ErrLost) {
			b.Fatalf("got %v", err)
		}
		b.wantRows("SELECT id FROM cell UNION ALL SELECT id FROM ingest_file")
	})
}

// inOtherDatabase moves the bed's table to a database of its own, reached through a
// proxy by an account that may only read and write rows.
func (b *bed) inOtherDatabase() (*sql.DB, *testbed.Proxy) {
	other := testbed.NewDatabase(b, b.database.Engine)
	admin, proxy, user := other.Open(b), testbed.NewProxy(b, other.Addr), other.Name[max(0, len(other.Name)-30):]
	for _, statement := range []string{b.createCell(), "CREATE USER " + user + "@'127.0.0.1'", "GRANT SELECT, INSERT, UPDATE, DELETE ON cell TO " + user + "@'127.0.0.1'"} {
		testbed.Exec(b, admin, statement)
	}
	b.Cleanup(func() { _, _ = admin.Exec("DROP USER " + user + "@'127.0.0.1'") }) //nolint:noctx // the test's has ended
	other = other.Via(proxy.Addr)
	other.URL = strings.Replace(other.URL, "root", user, 1)
	b.settings.Databases["biz"], b.feed.Database = other.Open(b), "biz"
	return admin, proxy
}

func TestAnotherDatabaseNeedsOnlyTheRightToReadAndWriteRows(t *testing.T) {
	onServers(t, func(b *bed) {
		other, _ := b.inOtherDatabase()
		b.put("cells.csv", cells(300, "x")...)
		b.load()
		b.put("cells.csv", slices.Concat(cells(250, "y"), []string{"new,y"})...)
		b.wantLoad(ingest.Counts{Read: 251, Inserted: 1, Updated: 250, Deleted: 50})
		b.wantOutcome(ingest.Unchanged)
		b.wantRows("SELECT state FROM ingest_file", "loaded", "loaded")
		if got := testbed.Rows(b, other, "SELECT name, COUNT(*) FROM cell GROUP BY name"); !slices.Equal(got, []string{"y|251"}) {
			b.Errorf("the table has %q", got)
		}
	})
}

func TestAnUnconfirmedCommitStopsAnAppendAndRepeatsASnapshot(t *testing.T) {
	onServers(t, func(b *bed) {
		other, proxy := b.inOtherDatabase()
		loseTheAnswer := func() {
			b.host.fence = func(*sql.Tx) error { proxy.CutAfter(1); return nil }
			b.wantFailure("was not confirmed")
			b.host.fence = nil
		}
		b.put("cells.csv", "code,name", "a,1")
		loseTheAnswer()
		b.wantLoad(ingest.Counts{Read: 1, Unchanged: 1})

		b.appending("more*.csv")
		b.putAt(time.Now().Add(-time.Hour), "more1.csv", "code,name", "b,2")
		b.put("more2.csv", "code,name", "c,3")
		loseTheAnswer()
		const remedy = "UPDATE ingest_file SET state = 'loaded' WHERE id = 3"
		b.wantFailure("more1.csv", "may or may not be in cell", remedy)
		b.exec(remedy)
		b.wantLoad(ingest.Counts{Read: 1, Inserted: 1})
		if got := testbed.Rows(b, other, "SELECT code FROM cell ORDER BY id"); !slices.Equal(got, []string{"a", "b", "c"}) {
			b.Errorf("the table has %q", got)
		}
	})
}
