package table

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/testbed"
)

// values splits a row written as a|b|NULL.
func values(row string) (values [][]byte) {
	for value := range strings.SplitSeq(row, "|") {
		if values = append(values, []byte(value)); value == "NULL" {
			values[len(values)-1] = nil
		}
	}
	return values
}

func create(t *testing.T, db *sql.DB, statements ...string) *Table {
	t.Helper()
	for _, statement := range statements {
		testbed.Exec(t, db, strings.Replace(statement, "AUTO,", sqldb.DialectOf(db).Pick("INT AUTO_INCREMENT PRIMARY KEY,", "INTEGER PRIMARY KEY,"), 1))
	}
	table, err := Inspect(t.Context(), db, "t")
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func tryWrite(t *testing.T, table *Table, columns string, key []string, rows ...string) (written Written, err error) {
	writer, err := NewWriter(table, strings.Split(columns, "|"), key)
	if err != nil {
		return written, err
	}
	var batch Batch
	for i, row := range rows {
		batch.Add(i+2, values(row))
	}
	err = sqldb.Transact(t.Context(), table.db, func(tx *sql.Tx) (err error) {
		written, err = writer.Write(t.Context(), tx, &batch)
		return err
	})
	return written, err
}

// write writes a batch, and words the result as inserted/updated/unchanged and each refusal.
func write(t *testing.T, table *Table, columns string, key []string, rows ...string) string {
	t.Helper()
	written, err := tryWrite(t, table, columns, key, rows...)
	if err != nil {
		t.Fatal(err)
	}
	result := fmt.Sprintf("%d/%d/%d", written.Inserted, written.Updated, written.Unchanged)
	for _, r := range written.Refused {
		result += strings.TrimRight(fmt.Sprintf(", line %d %s %s", r.Line, r.Kind, r.Column), " ")
	}
	return result
}

func want[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func wantRows(t *testing.T, db *sql.DB, query string, want ...string) {
	t.Helper()
	if got := testbed.Rows(t, db, query); !slices.Equal(got, want) {
		t.Fatalf("got %.500q, want %.500q", got, want)
	}
}

func TestAWriterUpsertsAndLeavesOutWhatIsRefused(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db := database.Open(t)
		table := create(t, db, "CREATE TABLE parent (id INT PRIMARY KEY)", "INSERT INTO parent VALUES (1)",
			`CREATE TABLE t (id AUTO, sku VARCHAR(9) UNIQUE, mail VARCHAR(9) UNIQUE, price INT CHECK (price >= 0), parent INT, FOREIGN KEY (parent) REFERENCES parent (id))`)
		const columns = "sku|mail|price|parent"
		key := []string{"sku"}
		want(t, write(t, table, columns, key, "a|a@|1|1", "b|b@|2|NULL", "c|c@|3|1"), "3/0/0")

		parent := sqldb.DialectOf(db).Pick(" parent", "") // SQLite does not say which
		got := write(t, table, columns, key, "a|a@|1|1", "b|c@|2|NULL", "c|c@|4|1", "d|d@|-1|1", "e|e@|5|9", "f|f@|6|1", "f|f@|7|1", "g|a@|8|1")
		want(t, got, "1/2/1, line 3 duplicate mail, line 5 constraint, line 6 foreign_key"+parent+", line 9 duplicate mail")
		wantRows(t, db, "SELECT sku, mail, price FROM t ORDER BY id", "a|a@|1", "b|b@|2", "c|c@|4", "f|f@|7")
	})
}

func TestAnIDIsStoredAsGivenAndAnEmptyOneIsGeneratedOrKept(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		db := database.Open(t)
		table := create(t, db, "CREATE TABLE t (id AUTO, sku VARCHAR(9), n INT)")
		write(t, table, "id|sku|n", []string{"sku"}, "0|a|1", "NULL|b|1")
		write(t, table, "id|sku|n", []string{"sku"}, "NULL|b|2")
		wantRows(t, db, "SELECT * FROM t ORDER BY id", "0|a|1", "1|b|2")
	})
}

// Package convert lets none of these through. They stand for whatever it cannot foresee.
func TestWhatLoadDataWouldCutSkipOrZeroIsRefused(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, database testbed.Database) {
		db := database.Open(t)
		table := create(t, db, "CREATE TABLE t (n INT PRIMARY KEY, name VARCHAR(3) CHARSET latin1, day DATE)")
		for bad, refusal := range map[string]string{
			"900|long|NULL": "constraint name", "901|東|NULL": "constraint name", "12abc|x|NULL": "constraint n",
			"902|x|2027-02-30": "constraint day", "7|x|NULL": "duplicate n",
		} {
			testbed.Exec(t, db, "DELETE FROM t")
			var rows []string
			for i := range fewestBulkRows {
				rows = append(rows, fmt.Sprintf("%d|ok|2027-01-01", i))
			}
			want(t, write(t, table, "n|name|day", nil, append(rows, bad)...), "200/0/0, line 202 "+refusal)
			wantRows(t, db, "SELECT COUNT(*), SUM(name = 'ok' AND day = '2027-01-01') FROM t", "200|200")
		}
	})
}

func TestANewRowThatLacksARequiredColumnIsRefused(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		table := create(t, database.Open(t), "CREATE TABLE t (sku INT PRIMARY KEY, name VARCHAR(9) NOT NULL, price INT)", "INSERT INTO t VALUES (1, 'x', 1)")
		want(t, write(t, table, "sku|price", []string{"sku"}, "1|2", "2|2"), "0/1/0, line 3 constraint name")
	})
}

func TestBulkRowsGoByLoadDataWhereItIsAllowed(t *testing.T) {
	db := testbed.NewDatabase(t, testbed.MariaDB).OpenWith(t, sqldb.Options{MaxConns: 1})
	write(t, create(t, db, "CREATE TABLE t (n INT)"), "n", nil, slices.Repeat([]string{"1"}, fewestBulkRows)...)
	wantRows(t, db, "SHOW SESSION STATUS WHERE variable_name IN ('Com_load', 'Com_insert')", "Com_insert|0", "Com_load|1")
}

func TestARowMayHaveMoreValuesThanAStatementHasPlaceholders(t *testing.T) {
	db := testbed.NewDatabase(t, testbed.MySQL).Open(t)
	var columns []string
	for i := range 400 {
		columns = append(columns, fmt.Sprint("c", i))
	}
	table := create(t, db, "CREATE TABLE t ("+strings.Join(columns, " INT, ")+" INT)")
	want(t, write(t, table, strings.Join(columns, "|"), nil, slices.Repeat([]string{strings.Repeat("1|", 399) + "1"}, 170)...), "170/0/0")
}

func TestTextIsStoredAsItIsWhateverTheServerMakesOfBackslashes(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, database testbed.Database) {
		db := database.OpenWith(t, sqldb.Options{MaxConns: 1})
		table := create(t, db, "SET sql_mode = CONCAT(@@sql_mode, ',NO_BACKSLASH_ESCAPES,ANSI_QUOTES')", "CREATE TABLE t (text VARCHAR(40))")
		const text = "\\'); -- \x00\t\\N\\"
		for _, rows := range []int{1, fewestBulkRows} {
			write(t, table, "text", nil, slices.Repeat([]string{text}, rows)...)
			wantRows(t, db, "SELECT DISTINCT CAST(text AS BINARY) FROM t", text)
		}
	})
}

func TestATimestampIsAnInstantAndTheServersClockStaysItsOwn(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, database testbed.Database) {
		db := database.OpenWith(t, sqldb.Options{MaxConns: 1})
		table := create(t, db, "SET time_zone = '-03:30'", "CREATE TABLE t (at TIMESTAMP PRIMARY KEY, n INT, made DATETIME DEFAULT CURRENT_TIMESTAMP)")
		want(t, write(t, table, "at|n", []string{"at"}, "2001-09-09 01:46:40|1"), "1/0/0")
		want(t, write(t, table, "at|n", []string{"at"}, "2001-09-09 01:46:40|2"), "0/1/0")
		wantRows(t, db, "SELECT UNIX_TIMESTAMP(at), ABS(TIMESTAMPDIFF(MINUTE, made, NOW())) < 20, @@time_zone FROM t", "1000000000|1|-03:30")
	})
}

func TestAnSQLiteTriggerCannotLeaveHalfABatch(t *testing.T) {
	db := testbed.SQLiteIn(t.TempDir()).Open(t)
	table := create(t, db, "CREATE TABLE t (n INT UNIQUE ON CONFLICT REPLACE)", `CREATE TRIGGER guard AFTER INSERT ON t BEGIN
		SELECT RAISE(FAIL, 'no twos') WHERE NEW.n = 2; SELECT RAISE(ROLLBACK, 'no nines') WHERE NEW.n = 9; END`)
	want(t, write(t, table, "n", nil, "1", "2", "3", "1"), "2/0/0, line 3 constraint, line 5 duplicate n")
	if _, err := tryWrite(t, table, "n", nil, "4", "9", "5"); err == nil || !strings.Contains(err.Error(), "no nines") {
		t.Errorf("got %v", err)
	}
	wantRows(t, db, "SELECT n FROM t ORDER BY n", "1", "3")
}

func TestColumnsAreDescribedAsDeclared(t *testing.T) {
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		table := create(t, database.Open(t), `CREATE TABLE t (id AUTO, word VARCHAR(9) NOT NULL DEFAULT 'it''s', said VARCHAR(4) DEFAULT 'NULL', absent INT DEFAULT NULL,
			price DECIMAL(8,2) NOT NULL DEFAULT -1.25, made DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP, dice INT DEFAULT (ABS(-1) + LENGTH(CURRENT_TIME)), twice INT AS (absent * 2))`)
		var got []string
		for _, c := range table.Columns {
			got = append(got, fmt.Sprintf("%s %t %d %s %d %d", c.Name, c.Nullable, c.DefaultKind, c.Default, c.MaxChars, c.Scale))
		}
		want(t, strings.Join(got, "; "), "id false 3  0 0; word false 1 it's 9 0; said true 1 NULL 4 0; absent true 0  0 0; price false 1 -1.25 0 2; made false 2  0 0; dice true 4  0 0")
		if _, err := table.Column("twice"); err == nil || !strings.Contains(err.Error(), "generated") {
			t.Errorf("got %v", err)
		}
	})
}
