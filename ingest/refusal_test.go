package ingest_test

import (
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/internal/testbed"
)

func TestARejectedRowNeverCausesADeletion(t *testing.T) {
	onEach(t, func(b *bed) {
		b.feed.MaxBadRows = &ingest.Amount{Value: 50, Percent: true}
		b.put("cells.csv", "code,name,lac", "a,1,1", "b,1,1", "c,1,1", "d,1,1", "gone,1,1")
		b.load()
		b.put("cells.csv", "code,name,lac", "a,2,1", "b,2,=bad()", "c,2,1", "d,2,1", "a,3,1")
		b.wantLoad(ingest.Counts{Read: 5, Updated: 3, Deleted: 1, Rejected: 2})
		b.wantCells("a|2", "b|1", "c|2", "d|2")
		var download strings.Builder
		b.must(ingest.WriteRejects(b.Context(), b.db, 2, &download))
		want := "\ufeffsource,file,line,reason,text\r\n" + `hw,cells.csv,3,"lac ""=bad()"" is not a whole number","b,2,=bad()"` + "\r\n" +
			`hw,cells.csv,6,"code ""a"" repeats the key of line 2","a,3,1"` + "\r\n"
		if download.String() != want {
			b.Errorf("the rejects are %q", download.String())
		}

		// With a field too many, the key cannot be trusted, so the row could be any.
		b.put("cells.csv", "code,name,lac", "a,2,1", "x,b,2,1")
		if got := b.load(); got.Deleted != 0 || !strings.Contains(got.Reason, "3 rows that the file lacks stayed") {
			b.Errorf("got %+v", got)
		}
		b.put("cells.csv", "code,name,lac", "a,9,1", "b,9,x", "c,9,y")
		b.wantFailure("2 bad rows, max_bad_rows is 50%")
		b.wantCells("a|2", "b|1", "c|2", "d|2")

		if purged, err := ingest.PurgeRejects(b.Context(), b.db, time.Now().Add(-time.Hour)); err != nil || purged != 0 {
			b.Errorf("purged %d new rejects, %v", purged, err)
		}
		if purged, err := ingest.PurgeRejects(b.Context(), b.db, time.Now().Add(time.Hour)); err != nil || purged != 5 {
			b.Errorf("purged %d of 5 old rejects, %v", purged, err)
		}
	})
}

func TestAFileOfNothingButBadRowsIsGivenUpOn(t *testing.T) {
	t.Parallel()
	b := newBed(t, testbed.NewDatabase(t, testbed.MariaDB))
	b.put("cells.csv", "code,lac", strings.Repeat("a,x\n", 100_500))
	b.wantFailure("reading stopped at line 100001, after 100000 bad rows", "the first was cells.csv line 2")
	b.wantRows("SELECT COUNT(*) FROM ingest_reject", "100000")
}

func TestOnlyTheStartOfAHugeBadRowIsKept(t *testing.T) {
	b := onSQLite(t)
	b.put("cells.csv", "code,name", "ab,"+strings.Repeat("东", 200_000))
	b.wantFailure("line 2", "longer than 40 characters")
	kept, err := ingest.Rejects(t.Context(), b.db, 1, 0, 1)
	b.must(err)
	if text := kept[0].Text; len(text) > 513<<10 || !utf8.ValidString(text) || !strings.HasSuffix(text, "(600003 bytes in all)") {
		t.Errorf("kept %d bytes, ending in %q", len(text), text[len(text)-40:])
	}
}

func TestABadRowLateInAFirstLoadUndoesWhatWasStreamed(t *testing.T) {
	onServers(t, func(b *bed) {
		b.exec("ALTER TABLE cell MODIFY name TEXT")
		b.put("cells.csv", append(cells(300, strings.Repeat("x", 32_000)), "late,row,too wide")...)
		b.wantFailure("line 302", "nothing was loaded")
		b.wantCells()
	})
}

func TestRowsMayTradeAUniqueValue(t *testing.T) {
	onEach(t, func(b *bed) {
		b.exec("DROP TABLE cell", "CREATE TABLE cell (id "+b.autoID()+", code VARCHAR(9), name VARCHAR(9) NOT NULL UNIQUE, lac INT NOT NULL UNIQUE, note VARCHAR(9) UNIQUE)")
		b.put("cells.csv", "code,name,lac,note", "a,x,1,p", "b,y,2,q", "c,z,3,r")
		b.load()
		b.put("cells.csv", "code,name,lac,note", "a,y,2,r", "b,x,3,p", "c,z,4,q")
		b.wantLoad(ingest.Counts{Read: 3, Updated: 3})
		b.wantRows("SELECT * FROM cell ORDER BY id", "1|a|y|2|r", "2|b|x|3|p", "3|c|z|4|q")

		b.put("cells.csv", "code,name,lac,note", "a,y,2,r", "b,z,3,p", "c,z,4,q")
		b.wantFailure("cells.csv line 3: table cell refuses the row", "nothing was loaded")
		b.wantCells("a|y", "b|x", "c|z")
	})
}

// LOAD DATA would skip the row with only a warning.
func TestACollisionAmongManyRowsNamesItsLine(t *testing.T) {
	onEach(t, func(b *bed) {
		b.exec("CREATE UNIQUE INDEX cell_code ON cell (code)", "INSERT INTO cell (vendor, code) VALUES ('zte', 'c00271')")
		b.feed.Scope = map[string]string{"vendor": "hw"}
		b.put("cells.csv", cells(300, "x")...)
		b.wantFailure("cells.csv line 273: table cell refuses the row", "nothing was loaded")
		b.wantCells("c00271|NULL")
	})
}

func TestKeysThatOnlyTheCollationTakesForOneAreNamed(t *testing.T) {
	onServers(t, func(b *bed) {
		b.exec("CREATE UNIQUE INDEX cell_code ON cell (code)")
		b.put("cells.csv", append(cells(300, "x"), "C00007,y")...)
		b.wantFailure("line 302", "Duplicate entry 'C00007'", "collation")
		b.wantCells()
	})
}

func TestTablesThatCannotBeLoadedSafelyAreRefused(t *testing.T) {
	onEach(t, func(b *bed) {
		b.exec("CREATE VIEW seen AS SELECT * FROM cell", "CREATE TABLE child (cell BIGINT, FOREIGN KEY (cell) REFERENCES cell (id))")
		b.put("cells.csv", "code,name", "a,1", "b,2")
		cases := map[string]func(*ingest.Feed){
			"does not exist":             func(f *ingest.Feed) { f.Table = "nothing" },
			"is a view":                  func(f *ingest.Feed) { f.Table = "seen" },
			"child points at":            func(f *ingest.Feed) { f.Key = nil },
			`has no column "vender"`:     func(f *ingest.Feed) { f.Scope = map[string]string{"vender": "x"} },
			`"x" is not a whole number`:  func(f *ingest.Feed) { f.Set = map[string]string{"lac": "x"} },
			`stamp: table cell has no c`: func(f *ingest.Feed) { f.Stamp = "when" },
		}
		if b.database.Engine != testbed.SQLite {
			b.exec("CREATE TABLE old (code INT) ENGINE=MyISAM")
			cases["MyISAM, has no transactions"] = func(f *ingest.Feed) { f.Table = b.database.Name + ".old" }
		}
		sound := b.feed
		for phrase, spoil := range cases {
			spoil(&b.feed)
			b.wantFailure(phrase)
			wantError(b.T, errors.Join(b.loader().Check(b.Context())...), "feed cells, source hw: ", phrase)
			b.feed = sound
		}
		b.must(errors.Join(b.loader().Check(b.Context())...))

		b.load()
		b.exec("INSERT INTO child VALUES (2)")
		b.put("cells.csv", "code,name", "a,1")
		b.wantFailure(`the row with id "2" is no longer in the file, and cannot be deleted`)
	})
}
