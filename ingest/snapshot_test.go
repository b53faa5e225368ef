package ingest_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/internal/sqldb"
)

// cells is a header and n rows, each with the same name.
func cells(n int, name string) []string {
	lines := []string{"code,name"}
	for i := range n {
		lines = append(lines, fmt.Sprintf("c%05d,%s", i, name))
	}
	return lines
}

func TestASnapshotWritesOnlyTheDifferenceAndKeepsIDsAndOtherScopes(t *testing.T) {
	onEach(t, func(b *bed) {
		b.feed.Scope, b.feed.Stamp = map[string]string{"vendor": "huawei"}, "loaded_at"
		b.exec("INSERT INTO cell (vendor, code, name) VALUES ('zte', 'a', 'theirs')")
		b.put("cells.csv", "code,name", "a,东湖", "b,西湖", "c,南湖")
		b.wantLoad(ingest.Counts{Read: 3, Inserted: 3})
		b.exec("UPDATE cell SET note = 'kept', loaded_at = NULL")

		b.put("cells.csv", "name,code", "北湖,d", "西溪,b", "东湖,a")
		b.wantLoad(ingest.Counts{Read: 3, Inserted: 1, Updated: 1, Deleted: 1, Unchanged: 1})
		b.wantRows("SELECT id, vendor, code, name, note, loaded_at IS NOT NULL FROM cell ORDER BY id",
			"1|zte|a|theirs|kept|0", "2|huawei|a|东湖|kept|0", "3|huawei|b|西溪|kept|1", "5|huawei|d|北湖|NULL|1")
		b.wantRows("SELECT run_id, path, encoding, rows_read, rows_deleted, state FROM ingest_file ORDER BY id",
			"1|cells.csv|utf-8|3|0|loaded", "2|cells.csv|utf-8|3|1|loaded")
		want := `{"hw":{"outcome":"loaded","file":"cells.csv","files":1,"encoding":"utf-8","read":3,"inserted":1,"updated":1,"deleted":1,"unchanged":1,"rejected":0}}`
		if b.host.summary != want || b.host.percent != 100 {
			b.Errorf("the run is %d%% done, with summary %s", b.host.percent, b.host.summary)
		}

		b.feed.StampAll = new(true)
		b.wantLoad(ingest.Counts{Read: 3, Unchanged: 3}, force)
		b.wantRows("SELECT vendor FROM cell WHERE loaded_at IS NULL", "zte")
	})
}

func TestASnapshotIsPassedOverUntilItsFileSettingsOrRowCountChange(t *testing.T) {
	onEach(t, func(b *bed) {
		b.put("cells.csv", "code,name", "a,1", "b,2")
		b.load()
		b.wantOutcome(ingest.Unchanged)

		b.exec("UPDATE cell SET name = 'edited' WHERE code = 'a'", "INSERT INTO cell (code, name) VALUES ('b', 'twin')")
		b.wantLoad(ingest.Counts{Read: 2, Updated: 1, Deleted: 1, Unchanged: 1})
		b.wantCells("a|1", "b|2")

		b.feed.Set = map[string]string{"note": "of {date-1d:yyyy-MM-dd}"}
		b.wantLoad(ingest.Counts{Read: 2, Updated: 2})
		b.wantRows("SELECT DISTINCT note FROM cell", "of 2027-03-09")
		b.wantOutcome(ingest.Unchanged)
		b.feed.NullValues = []string{"1"}
		b.wantLoad(ingest.Counts{Read: 2, Updated: 1, Unchanged: 1})
	})
}

func TestAnOlderFileNeverOverwritesANewerOne(t *testing.T) {
	b := onSQLite(t)
	b.feed.Path = "HW_{date-1d:ddMMyyyy}.csv"
	b.put("HW_09032027.csv", "code,name", "a,new")
	b.put("HW_28022027.csv", "code,name", "a,old") // later by name and by time
	b.load()
	backfill := ingest.Request{Date: time.Date(2027, 3, 1, 0, 0, 0, 0, shanghai)}
	b.wantOutcome(ingest.Superseded, backfill)
	b.wantCells("a|new")
	backfill.Force = true
	b.wantOutcome(ingest.Loaded, backfill)
	b.wantCells("a|old")

	b.feed.Path, b.feed.Pick = "v*.csv", ingest.PickNewest
	b.put("v10.csv", "code,name", "a,ten")
	b.put("v9.csv", "code,name", "a,nine")
	b.load()
	b.wantCells("a|ten")
	b.putAt(time.Now().Add(-48*time.Hour), "v10.csv", "code,name", "a,restored")
	b.wantOutcome(ingest.Superseded)
	b.must(os.Remove(filepath.Join(b.dir, "v10.csv")))
	b.wantOutcome(ingest.Superseded)
	b.wantCells("a|ten")
}

func TestADatedScopeLetsEachDayBeBackfilled(t *testing.T) {
	b := onSQLite(t)
	b.feed.Path, b.feed.Scope = "{date:MMdd}.csv", map[string]string{"vendor": "{date:MM-dd}"}
	b.put("0310.csv", "code,name", "a,today")
	b.put("0309.csv", "code,name", "a,yesterday")
	b.load()
	b.load(ingest.Request{Date: today.AddDate(0, 0, -1)})
	b.wantRows("SELECT vendor, name FROM cell ORDER BY vendor", "03-09|yesterday", "03-10|today")
}

func TestAnEmptyOrShrunkenFileIsRefusedUntilForced(t *testing.T) {
	onEach(t, func(b *bed) {
		b.put("cells.csv", cells(100, "x")...)
		b.load()
		b.put("cells.csv", cells(79, "x")...)
		b.wantFailure("from 100 rows to 79", "max_shrink is 20%", "--force")
		b.put("cells.csv", cells(80, "x")...)
		b.wantLoad(ingest.Counts{Read: 80, Deleted: 20, Unchanged: 80})
		b.put("cells.csv", cells(12, "x")...)
		b.wantLoad(ingest.Counts{Read: 12, Deleted: 68, Unchanged: 12}, force)
		b.put("cells.csv", cells(2, "x")...)
		b.wantLoad(ingest.Counts{Read: 2, Deleted: 10, Unchanged: 2})

		for _, empty := range []string{"code,name", ""} {
			b.put("cells.csv", empty)
			b.wantFailure("has no rows", "--force")
		}
		b.wantCells("c00000|x", "c00001|x")
		b.feed.Key = nil
		b.wantLoad(ingest.Counts{Deleted: 2}, force)
	})
}

func TestWithNoKeyRowsCompareAsAMultiset(t *testing.T) {
	onEach(t, func(b *bed) {
		b.feed.Key = nil
		b.put("cells.csv", "code,name", "a,1", "a,1", "b,2", "a,1", "c,3")
		b.load()
		b.put("cells.csv", "code,name", "b,2", "a,1", "b,2", "a,1", "c,4")
		b.wantLoad(ingest.Counts{Read: 5, Inserted: 2, Deleted: 2, Unchanged: 3})
		b.wantCells("a|1", "a|1", "b|2", "b|2", "c|4")
		b.wantRows("SELECT id FROM cell WHERE id <= 5 ORDER BY id", "1", "2", "3")
	})
}

func TestATableWithNoPrimaryKeyIsMendedByItsKeyOrReplaced(t *testing.T) {
	onEach(t, func(b *bed) {
		b.exec("DROP TABLE cell", "CREATE TABLE cell (vendor VARCHAR(9), code VARCHAR(20), name VARCHAR(40), note VARCHAR(9))",
			"INSERT INTO cell VALUES ('zte', 'a', 'theirs', 'kept'), ('hw', 'a', '0', 'kept'), ('hw', 'A', '0', 'kept'), ('hw', 'b', '0', 'kept'), ('hw', 'B', '0', 'kept')")
		b.feed.Scope = map[string]string{"vendor": "hw"}
		b.put("cells.csv", "code,name", "a,1", "A,0", "b,0")
		b.wantLoad(ingest.Counts{Read: 3, Updated: 1, Deleted: 1, Unchanged: 2})
		b.wantRows("SELECT code, name FROM cell WHERE note = 'kept' ORDER BY name, HEX(code)", "A|0", "b|0", "a|1", "a|theirs")

		if sqldb.DialectOf(b.db) == sqldb.MySQL { // where a row has no id, only replacing the scope removes a repeat
			b.exec("INSERT INTO cell VALUES ('hw', 'b', '0', 'stray')")
			b.wantFailure("which would lose its note")
			b.exec("DELETE FROM cell WHERE note = 'stray'")
		}
		b.exec("ALTER TABLE cell DROP COLUMN note")
		for _, stray := range []string{"'b'", "NULL"} {
			b.exec("INSERT INTO cell VALUES ('hw', " + stray + ", '0')")
			b.load()
			b.wantRows("SELECT code, name FROM cell ORDER BY name, HEX(code)", "A|0", "b|0", "a|1", "a|theirs")
		}

		b.feed.Key = nil
		b.wantLoad(ingest.Counts{Read: 3, Unchanged: 3})
		b.put("cells.csv", "code,name", "x,1", "x,1")
		b.wantLoad(ingest.Counts{Read: 2, Inserted: 2, Deleted: 3})
		b.wantCells("a|theirs", "x|1", "x|1")
	})
}

func TestSourcesThatShareAScopeFormOneSnapshot(t *testing.T) {
	onEach(t, func(b *bed) {
		b.feed.Sources = []ingest.Source{
			{Name: "north", Options: ingest.Options{Path: "north*.csv", Pick: ingest.PickAll}},
			{Name: "south", Options: ingest.Options{Path: "south.csv", Set: map[string]string{"note": "south"}}},
		}
		b.put("north1.csv", "code,name", "a,1")
		b.put("north2.csv", "code,name,lac", "b,2,7")
		b.wantFailure("source south", "no file south.csv")
		b.wantCells()

		b.put("south.csv", "code,name", "b,3")
		b.wantFailure("source south", `south.csv line 2: code "b" repeats the key of line 2 of north2.csv`)
		b.put("south.csv", "code,name", "c,3")
		b.wantLoad(ingest.Counts{Read: 2, Inserted: 2}, ingest.Request{Source: "south"})
		b.wantRows("SELECT code, lac, note FROM cell ORDER BY code", "a|NULL|NULL", "b|7|NULL", "c|NULL|south")
		b.wantOutcome(ingest.Unchanged)

		b.feed.Sources = b.feed.Sources[:1]
		b.wantLoad(ingest.Counts{Read: 2, Deleted: 1, Unchanged: 2})
	})
}

func TestOneSourceFailingDoesNotStopTheOthers(t *testing.T) {
	onEach(t, func(b *bed) {
		b.feed.Sources = nil
		for _, name := range []string{"bad", "good", "missing", "optional"} {
			options := ingest.Options{Path: name + ".csv", Scope: map[string]string{"vendor": name}, Optional: new(name == "optional")}
			b.feed.Sources = append(b.feed.Sources, ingest.Source{Name: name, Options: options})
		}
		b.put("bad.csv", "code,lac", "a,1", "b,12a", "c,x", "d,y")
		b.put("good.csv", "code,name", "a,good")
		b.wantFailure(`feed cells, source bad: bad.csv line 3: lac "12a" is not a whole number; nothing was loaded (3 bad rows, max_bad_rows is 0)`,
			"feed cells, source missing: server omc has no file missing.csv")
		b.wantCells("a|good")
		b.must(os.Remove(filepath.Join(b.dir, "good.csv")))
		b.wantFailure("source good")

		statuses, err := b.loader().Statuses(b.Context())
		b.must(err)
		var got []string
		for _, s := range statuses {
			got = append(got, fmt.Sprint(s.Source, " ", s.Outcome, " ", s.RunID, " ", s.Path, " ", s.Rejected, " ", time.Since(s.LastSuccess) < time.Hour))
		}
		if want := "bad failed 2 bad.csv 3 false, good failed 2 good.csv 0 true, missing failed 2 missing.csv 0 false, optional absent 2 optional.csv 0 false"; strings.Join(got, ", ") != want {
			b.Errorf("statuses are %q", got)
		}
	})
}

func TestADryRunShowsTheChangesAndWritesNothing(t *testing.T) {
	onEach(t, func(b *bed) {
		b.put("cells.csv", "code,name,lac", "a,old,1", "b,gone,2")
		b.load()
		b.put("cells.csv", "code,name,lac", "a,new,1", "c,,3")
		got := b.load(ingest.Request{DryRun: true})
		var shown []string
		for _, example := range got.Examples {
			shown = append(shown, fmt.Sprint(example.Action, " ", example.Line))
			for _, field := range example.Fields {
				text := func(value *string) string { return *cmp.Or(value, new("-")) }
				shown = append(shown, field.Column+"="+text(field.Old)+">"+text(field.New))
			}
		}
		want := "insert 3 code=->c name=-> lac=->3 update 2 code=a>a name=old>new delete 0 code=b>- name=gone>- lac=2>-"
		if got.Outcome != ingest.Checked || got.Counts != (ingest.Counts{Read: 2, Inserted: 1, Updated: 1, Deleted: 1}) || strings.Join(shown, " ") != want {
			b.Errorf("got %s %+v %q", got.Outcome, got.Counts, shown)
		}
		b.wantCells("a|old", "b|gone")
		b.wantRows("SELECT run_id FROM ingest_file UNION ALL SELECT run_id FROM ingest_source", "1", "1")
	})
}

func TestAFileGivenByHandStandsForTheDownload(t *testing.T) {
	b := onSQLite(t)
	b.feed.Header, b.feed.Delimiter, b.feed.Columns = new(false), "|", convert.ByPosition("code", "", "name|note")
	b.putAt(time.Now(), "[fixed].txt", "a|dropped|both")
	b.wantLoad(ingest.Counts{Read: 1, Inserted: 1}, ingest.Request{File: filepath.Join(b.dir, "[fixed].txt")})
	b.wantRows("SELECT code, name, note FROM cell", "a|both|both")
}

func TestAnotherDaysFileGivenByHandDoesNotTakeThisDaysScope(t *testing.T) {
	b := onSQLite(t)
	b.feed.Path, b.feed.Scope = "hw_{date:MMdd}.csv", map[string]string{"vendor": "{date:MM-dd}"}
	b.put("hw_0309.csv", "code,name", "a,yesterday")
	req := ingest.Request{File: filepath.Join(b.dir, "hw_0309.csv")}
	_, err := b.try(t.Context(), req)
	wantError(t, err, "another day than this run's hw_0310.csv", "--date")
	req.Date = today.AddDate(0, 0, -1)
	b.load(req)
	b.wantRows("SELECT vendor, name FROM cell", "03-09|yesterday")
}

func TestRowsPerDayFollowTheScheduledDayAndCountASnapshotOnce(t *testing.T) {
	onEach(t, func(b *bed) {
		day := time.Now().In(shanghai).AddDate(0, 0, -2)
		for _, rows := range []int{3, 5} {
			b.put("cells.csv", cells(rows, "x")...)
			b.load(ingest.Request{Date: day})
		}
		days, err := b.loader().RowsPerDay(b.Context(), "cells", "hw", 7)
		b.must(err)
		want := ingest.DayRows{Day: day.Format(time.DateOnly), Files: 2, Counts: ingest.Counts{Read: 5, Inserted: 5, Unchanged: 3}}
		if len(days) != 7 || !slices.Contains(days, want) || days[6].Files != 0 {
			b.Errorf("got %+v", days)
		}
	})
}

func TestAColumnThatTheFileFillsDoesNotTickOnUpdate(t *testing.T) {
	onServers(t, func(b *bed) {
		b.exec("ALTER TABLE cell ADD at DATETIME ON UPDATE CURRENT_TIMESTAMP, ADD seen DATETIME ON UPDATE CURRENT_TIMESTAMP")
		b.feed.Key, b.feed.Stamp, b.feed.StampAll = []string{"code", "at"}, "loaded_at", new(true)
		b.put("cells.csv", "code,at,name,seen", "a,2001-01-01,1,2002-02-02", "b,2001-01-01,1,2002-02-02")
		b.load()
		b.exec("UPDATE cell SET loaded_at = NULL, at = at, seen = seen")
		b.put("cells.csv", "code,at,name,seen", "a,2001-01-01,2,2002-02-02", "b,2001-01-01,1,2002-02-02")
		b.load()
		b.wantRows("SELECT DISTINCT YEAR(at), YEAR(seen), loaded_at IS NULL FROM cell", "2001|2002|0")
	})
}

func TestALoadLocksNoRowOfAnotherScope(t *testing.T) {
	onServers(t, func(b *bed) {
		b.exec("INSERT INTO cell (id, vendor, code) VALUES (1, 'hw', 'a'), (2, 'zte', 'a')")
		b.feed.Scope, b.feed.Stamp, b.feed.StampAll = map[string]string{"vendor": "hw"}, "loaded_at", new(true)
		b.host.fence = func(*sql.Tx) error { // at REPEATABLE READ, the stamp's scan would hold this row
			var id int
			return b.db.QueryRowContext(b.Context(), "SELECT id FROM cell WHERE id = 2 FOR UPDATE NOWAIT").Scan(&id)
		}
		b.put("cells.csv", "code,name", "a,1")
		b.wantLoad(ingest.Counts{Read: 1, Updated: 1})
	})
}

func TestBulkLoadsOfSeveralTablesAtOnceKeepTheirOwnRows(t *testing.T) {
	onServers(t, func(b *bed) {
		b.feed.Sources = nil
		for i := range 10 { // more than may hold a turn
			name := fmt.Sprint("t", i)
			b.exec("CREATE TABLE " + name + " LIKE cell")
			b.put(name, cells(200, name)...)
			b.feed.Sources = append(b.feed.Sources, ingest.Source{Name: name, Options: ingest.Options{Path: name, Table: name}})
		}
		b.load()
		for _, s := range b.feed.Sources {
			b.wantRows("SELECT name, COUNT(*) FROM "+s.Name+" GROUP BY name", s.Name+"|200")
		}
	})
}
