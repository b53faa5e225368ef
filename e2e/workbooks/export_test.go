// Package workbooks_test opens what the built binary writes in other spreadsheet programs.
package workbooks_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/schedulerd/internal/testbed"
)

const exportConfig = `
exports:
  products:
    query: SELECT id AS 编号, name AS 名称, price AS 价格, weight, made_on, updated_at, takes FROM product ORDER BY id
`

var exported = [][]string{
	{"text:编号", "text:名称", "text:价格", "text:weight", "text:made_on", "text:updated_at", "text:takes"},
	{"number:-5", "text:=1+1", "number:-12.5", "number:0.125", "date:1925-03-04 00:00:00", "date:2026-03-04 05:06:07", "time:1 day, 6:00:00"},
	{"number:7", "text:007", "", "", "text:1000-01-01"},
	{"text:9223372036854775807", "text:东湖宾馆 𠀀", "number:0"},
}

func exportSite(t *testing.T, database testbed.Database) *testbed.Site {
	db := database.Open(t)
	testbed.Exec(t, db, `CREATE TABLE product (id BIGINT PRIMARY KEY, name VARCHAR(40), price DECIMAL(10,2),
		weight DOUBLE, made_on DATE, updated_at DATETIME, takes TIME)`)
	testbed.Exec(t, db, `INSERT INTO product VALUES
		(-5, '=1+1', -12.50, 0.125, '1925-03-04', '2026-03-04 05:06:07', '30:00:00'),
		(7, '007', NULL, NULL, '1000-01-01', NULL, NULL),
		(9223372036854775807, '东湖宾馆 𠀀', 0, NULL, NULL, NULL, NULL)`)
	return testbed.NewSite(t, database, exportConfig)
}

func expectValues(t *testing.T, path string, want [][]string) testbed.Sheet {
	t.Helper()
	found := testbed.Openpyxl(t, path)[0]
	if diff := cmp.Diff(want, found.Values()); diff != "" {
		t.Errorf("%s: %s", path, diff)
	}
	return found
}

func TestAnExportHasTheSameValuesAndTypesFromEveryDatabase(t *testing.T) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		site := exportSite(t, database)
		site.Run("export", "products", "-o", "out.xlsx")
		path := filepath.Join(site.Dir, "out.xlsx")
		if found := expectValues(t, path, exported); found.Dimension != "A1:G4" || found.Frozen != "A2" {
			t.Errorf("the dimension is %s and scrolling starts at %q", found.Dimension, found.Frozen)
		}
		if database.Engine == testbed.MariaDB {
			expectValues(t, testbed.LibreOffice(t, path)[0], exported)
		}
	})
}

func TestACSVExportOpensWithItsChineseAndNoFormula(t *testing.T) {
	t.Parallel()
	site := exportSite(t, testbed.NewDatabase(t, testbed.SQLite))
	site.Run("export", "products", "-o", "out.csv")
	rows := testbed.Openpyxl(t, testbed.LibreOffice(t, filepath.Join(site.Dir, "out.csv"))[0])[0].Values()
	got := []string{rows[0][0], rows[1][0], rows[1][1], rows[3][1]}
	if diff := cmp.Diff([]string{"text:编号", "number:-5", "text:'=1+1", "text:东湖宾馆 𠀀"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnExportOfOverTwoMillionRowsHasThreeSheetsAndEveryRow(t *testing.T) {
	t.Parallel()
	const rows = 2_200_000
	site := testbed.NewSite(t, testbed.NewDatabase(t, testbed.MariaDB), `
exports:
  long: {query: SELECT seq AS n FROM seq_1_to_2200000}`)
	site.Run("export", "long", "-o", "long.xlsx")

	want := []testbed.Sheet{
		{Name: "long", Dimension: "A1:A1048576"}, {Name: "long (2)", Dimension: "A1:A1048576"}, {Name: "long (3)", Dimension: "A1:A102851"},
	}
	if diff := cmp.Diff(want, testbed.OpenpyxlOutline(t, filepath.Join(site.Dir, "long.xlsx"))); diff != "" {
		t.Fatal(diff)
	}
	next := 1
	for _, sheet := range want {
		lines, headed := strings.CutPrefix(site.Run("preview", "long.xlsx", "--sheet", sheet.Name, "--json", "--limit", "0"), "[\"n\"]\n")
		if !headed {
			t.Fatalf("sheet %s has no header", sheet.Name)
		}
		for line := range strings.Lines(lines) {
			if n, _ := strconv.Atoi(line[len(`["`) : len(line)-len("\"]\n")]); n != next {
				t.Fatalf("sheet %s has %s where %d belongs", sheet.Name, line, next)
			}
			next++
		}
	}
	if next-1 != rows {
		t.Errorf("found %d rows", next-1)
	}
}
