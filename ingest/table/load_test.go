package table

import (
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/zeebo/xxh3"

	"example.com/schedulerd/internal/testbed"
)

// compare starts a snapshot of columns k and v, and compares it.
func compare(t *testing.T, table *Table, rows ...string) *Difference {
	t.Helper()
	load, err := table.NewLoad(Spec{Mode: Snapshot, Columns: []string{"k", "v"}, Key: []string{"k"}, Files: 1, TempDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(load.Close)
	var batch Batch
	for i, row := range rows {
		batch.Add(i+1, values(row))
	}
	if err := load.Add(0, &batch, func(r Repeat) error { return fmt.Errorf("line %d repeats a key", r.Line) }); err != nil {
		t.Fatal(err)
	}
	load.End(nil)
	turn, err := table.TakeTurn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(turn.End)
	difference, err := load.Compare(t.Context(), turn)
	if err != nil {
		t.Fatal(err)
	}
	return difference
}

func TestReadersSeeTheOldRowsUntilTheCommit(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db := database.Open(t)
		table := create(t, db, "CREATE TABLE t (k INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 0), (2, 0)")
		_, err := compare(t, table, "2|1", "3|1").Write(t.Context(), Hooks{BeforeCommit: func(*sql.Tx, Outcome) error {
			wantRows(t, db, "SELECT * FROM t ORDER BY k", "1|0", "2|0")
			return nil
		}})
		want(t, err, nil)
		wantRows(t, db, "SELECT * FROM t ORDER BY k", "2|1", "3|1")
	})
}

func TestARowDeletedAfterTheComparisonIsNotLostInSilence(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db := database.Open(t)
		difference := compare(t, create(t, db, "CREATE TABLE t (k INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 0), (2, 0)"), "1|1", "2|1")
		testbed.Exec(t, db, "DELETE FROM t WHERE k = 2") // which SQLite allows, as comparing takes no write lock
		if _, err := difference.Write(t.Context(), Hooks{}); !errors.Is(err, ErrChanged) {
			t.Errorf("got %v", err)
		}
		wantRows(t, db, "SELECT * FROM t", "1|0")
	})
}

func TestADeadlockedLoadIsRepeated(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, database testbed.Database) {
		db := database.Open(t)
		table := create(t, db, "CREATE TABLE t (k INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 0), (2, 0)", "CREATE TABLE ballast (n INT)")
		difference := compare(t, table, "2|1")
		other, err := db.BeginTx(t.Context(), nil)
		want(t, err, nil)
		// The server undoes the lighter transaction, which must be the load.
		for _, statement := range []string{"INSERT INTO ballast VALUES (0)" + strings.Repeat(", (0)", 50), "UPDATE t SET v = 7 WHERE k = 2"} {
			_, err = other.ExecContext(t.Context(), statement)
			want(t, err, nil)
		}
		var meddling sync.WaitGroup
		deletes := 0
		_, err = difference.Write(t.Context(), Hooks{Progress: func(written int64) {
			if written != 1 {
				return
			}
			if deletes++; deletes == 1 {
				meddling.Go(func() {
					if _, err := other.ExecContext(t.Context(), "UPDATE t SET v = 7 WHERE k = 1"); errors.Join(err, other.Commit()) != nil {
						t.Error("the other transaction failed:", err)
					}
				})
			}
		}})
		meddling.Wait()
		want(t, err, nil)
		want(t, deletes, 2)
		wantRows(t, db, "SELECT * FROM t", "2|1")
	})
}

func TestAnSQLiteTableWithoutRowIDsLoadsByItsKey(t *testing.T) {
	db := testbed.SQLiteIn(t.TempDir()).Open(t)
	table := create(t, db, "CREATE TABLE t (k TEXT COLLATE NOCASE PRIMARY KEY, v TEXT) WITHOUT ROWID", "INSERT INTO t VALUES ('a', ''), ('b', ''), ('c', '')")
	outcome, err := compare(t, table, "a|", "b|NULL", "C|\x00x").Write(t.Context(), Hooks{})
	want(t, err, nil)
	want(t, outcome.Files[0], Counts{Inserted: 1, Updated: 1, Unchanged: 1})
	wantRows(t, db, "SELECT k, QUOTE(CAST(v AS BLOB)) FROM t ORDER BY k", "a|X''", "b|NULL", "C|X'0078'")
}

func TestTheIndexGivesEachRowOutOnceAcrossItsGrowth(t *testing.T) {
	const rows = 1<<chunkShift + 5000
	for keyed, distinct := range map[bool]int{true: rows, false: 1000} {
		x := index{keyed: keyed}
		hash := func(i int) xxh3.Uint128 { return xxh3.HashString128(strconv.Itoa(i % distinct)) }
		for i := range rows {
			if earlier, err := x.add(hash(i), hash(i), int64(i)); earlier != nil || err != nil {
				t.Fatalf("row %d: %v, %v", i, earlier, err)
			}
		}
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(rows) { //nolint:gosec // a repeatable test
			if e, first := x.take(hash(i)); !first || int(e.place())%distinct != i%distinct {
				t.Fatalf("row %d gave %v", i, e)
			}
		}
		if e, first := x.take(hash(3)); e == nil || first {
			t.Error("a row was given out twice")
		}
		if e, _ := x.take(xxh3.HashString128("absent")); e != nil {
			t.Error("an absent row was found")
		}
		x.free()
	}
}

func TestASpoolIsReadBehindItsWriterAndInAnyOrder(t *testing.T) {
	s := newSpool(t.TempDir())
	defer s.close()
	row := func(i int) packed {
		return packed(nil).add([]byte(strings.Repeat("x", i*i%3000+spoolBlock*(i%700/699))))
	}
	const rows = 1500
	offsets := make([]int64, rows)
	go func() {
		var err error
		for i := 0; i < rows && err == nil; i++ {
			offsets[i] = s.size()
			err = s.add(change{Origin: Origin{Line: i}, row: row(i)})
		}
		s.end(err)
	}()
	seen := 0
	want(t, s.each(t.Context(), func(c change) error {
		want(t, c.Line == seen && string(c.row) == string(row(seen)), true)
		seen++
		return nil
	}), nil)
	want(t, seen, rows)
	reader := cursor{spool: s}
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(rows) { //nolint:gosec // a repeatable test
		c, err := reader.at(offsets[i])
		want(t, err == nil && string(c.row) == string(row(i)), true)
	}
}
