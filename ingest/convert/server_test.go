package convert

import (
	"cmp"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/schedulerd/internal/testbed"
)

// storedCase is a column as a server declares it, and texts to store in it.
type storedCase struct {
	declared string
	column   Column
	// read is the expression that reads the column v back, if not v itself.
	read  string
	only  testbed.Engine
	texts []string
}

func randomNumbers(seed uint64, whole, fraction int) (texts []string) {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // seeded, so that a failure repeats
	digits := func(most int) string { return fmt.Sprintf("%019d", random.Int64())[19-random.IntN(most+1):] }
	for range 200 {
		texts = append(texts, []string{"0", "-0"}[random.IntN(2)]+digits(whole)+"."+digits(fraction))
	}
	return texts
}

func storedCases() []storedCase {
	const double = "CAST(v AS DOUBLE)"
	return []storedCase{
		{"DECIMAL(12,3)", Column{Type: Decimal, Precision: 12, Scale: 3}, "", "", randomNumbers(1, 8, 6)},
		{"DECIMAL(3,3)", Column{Type: Decimal, Precision: 3, Scale: 3}, "", "", []string{"0", "-.9994"}},
		{"FLOAT", Column{Type: Float}, double, "", append(randomNumbers(2, 9, 9), "7.038531e-26", "3.4028234e38", "1e-45")},
		{"FLOAT(9,3)", Column{Type: Float, Precision: 9, Scale: 3}, double, "", randomNumbers(3, 5, 5)},
		{"DOUBLE", Column{Type: Double}, double, "", append(randomNumbers(4, 17, 17), "1.7976931348623157e308", "5e-324")},
		{"DOUBLE(16,4)", Column{Type: Double, Precision: 16, Scale: 4}, double, "", randomNumbers(5, 11, 6)},
		{"BIGINT UNSIGNED", Column{Type: Integer, Unsigned: true}, "", "", []string{"18,446,744,073,709,551,615", "-0"}},
		{"DATE", dateColumn, "", "", []string{"0001/1/1", "99991231"}},
		{"DATETIME", datetimeColumn, "", "", []string{"2026/3/4 23:59:59.7", "2026/3/4 1:02:03.5"}},
		{"DATETIME(2)", Column{Type: DateTime, Scale: 2}, "", "", []string{"2026/3/4", "2026/3/4 1:02:03.995"}},
		{"TIME(1)", Column{Type: Time, Scale: 1}, "", "", []string{"-838:59:59", "1:02", "-0:00:00.25"}},
		{"YEAR", Column{Type: Year}, "", "", []string{"1901", "2155年"}},
		{"CHAR(3)", Column{Type: Char, MaxChars: 3}, "", "", []string{"东𠀀a  ", ""}},
		{"BINARY(4)", Column{Type: FixedBinary, MaxBytes: 4}, "", "", []string{"东", ""}},
		{"ENUM('2','On','1')", Column{Type: Enum, Members: []string{"2", "On", "1"}}, "", "", []string{"1", "2", "ON"}},
		{"SET('b','a')", Column{Type: Set, Members: []string{"b", "a"}}, "", "", []string{"A,b", ""}},
		{"JSON", Column{Type: JSON}, "", testbed.MySQL, []string{
			`{"bb": 1, "a": [1.50, 1e2, -0, -0.0, 1e25, 99999999999999999999], "bb": "<\u2028\/\ud83d\ude00"}`, `"x"`,
		}},
		{"UUID", Column{Type: UUID}, "", testbed.MariaDB, []string{"{123E4567-E89B-12D3-A456-426614174000}", "123e4567e89b12d3a456426614174000"}},
		{"INET6", Column{Type: Inet6}, "", testbed.MariaDB, []string{"2001:DB8:0:1:1:1:1:1", "192.0.2.1", "::192.0.2.1"}},
	}
}

func TestStoredFormIsWhatTheServerReadsBack(t *testing.T) {
	testbed.EachServer(t, func(t *testing.T, server testbed.Database) {
		db := server.Open(t)
		for i, c := range storedCases() {
			if c.only == "" || c.only == server.Engine {
				c.roundTrip(t, db, fmt.Sprint("t", i))
			}
		}
	})
}

func (c storedCase) roundTrip(t *testing.T, db *sql.DB, table string) {
	testbed.Exec(t, db, "CREATE TABLE "+table+" (id INT PRIMARY KEY, v "+c.declared+") CHARSET utf8mb4")
	var args []any
	for i, text := range c.texts {
		stored, err := Constant(c.column, text, nil)
		if err != nil {
			t.Fatalf("%s: %v", c.declared, err)
		}
		args = append(args, i, string(stored))
	}
	testbed.Exec(t, db, "INSERT INTO "+table+" VALUES (?, ?)"+strings.Repeat(", (?, ?)", len(c.texts)-1), args...)
	restore := Restorer(c.column)
	for i, got := range testbed.Rows(t, db, "SELECT "+cmp.Or(c.read, "v")+" FROM "+table+" ORDER BY id") {
		if restore != nil {
			got = string(restore(nil, []byte(got)))
		}
		if want := args[2*i+1]; got != want {
			t.Errorf("%s: %q was sent as %q and came back as %q", c.declared, c.texts[i], want, got)
		}
	}
}

func TestCharacterSetsHoldWhatTheServersDo(t *testing.T) {
	var all []rune
	for r := rune(0x80); r <= 0x10010; r++ {
		if utf8.ValidRune(r) {
			all = append(all, r)
		}
	}
	testbed.EachServer(t, func(t *testing.T, server testbed.Database) {
		db := server.Open(t)
		for _, name := range []string{"ascii", "latin1", "utf8mb3", "ucs2", "gbk", "gb2312"} {
			kept := []rune(testbed.Value[string](t, db, "SELECT CONVERT(CONVERT(? USING "+name+") USING utf8mb4)", string(all)))
			set := charsetNamed(name)
			var wrong []rune
			for i, r := range all {
				if (set.size(r) > 0) != (kept[i] == r) {
					wrong = append(wrong, r)
				}
			}
			if len(wrong) > 0 {
				t.Errorf("%s differs from the server's in %d characters: %U", name, len(wrong), wrong)
			}
		}
	})
}

func TestRestorerLeavesAHandEditUnequal(t *testing.T) {
	restore := Restorer(Column{Type: Decimal, Precision: 18, Scale: 2, Loose: true})
	for readBack, want := range map[string]string{"1.5": "1.50", "1e+06": "1000000.00", "1.234": "1.234", "abc": "abc", "": ""} {
		if got := restore(nil, []byte(readBack)); string(got) != want {
			t.Errorf("%q: got %q, want %q", readBack, got, want)
		}
	}
}
