// Package files_test runs preview and guess as a user would.
package files_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"example.com/schedulerd/internal/sheet"
	"example.com/schedulerd/internal/testbed"
)

func inGBK(t *testing.T, text string) string {
	t.Helper()
	encoded, err := simplifiedchinese.GBK.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

// workbook holds a price and a code with a leading zero.
func workbook(t *testing.T) string {
	t.Helper()
	var out strings.Builder
	w, err := sheet.NewWriter(&out, sheet.XLSX, sheet.Layout{Columns: []sheet.Column{{Name: "商品编码"}, {Name: "价格"}}})
	if err == nil {
		err = w.Write([]sheet.Cell{{Value: []byte("007")}, {Value: []byte("1.25"), Kind: sheet.Number}})
	}
	if err == nil {
		err = w.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestPreviewShowsRowsWithNoConfig(t *testing.T) {
	t.Parallel()
	site := testbed.NewSite(t, testbed.SQLiteIn(t.TempDir()), "not_a_setting: true")
	site.Write("text.xls", inGBK(t, "名称|lac\r\n\r\n東<湖>|5\r\n\x1b[2J|6\r\n"))
	site.Write("book.csv", workbook(t))
	site.Write("stray.csv", "a,b\n\"1,2\n3,4\n")
	site.Write("page.xls", "<html><table>")
	site.Write("long.csv", strings.Repeat("a\n", 30))
	for _, c := range []struct {
		args           string
		code           int
		stdout, stderr string
	}{
		{"text.xls", 0, "1  名称    lac\n3  東<湖>  5\n4   [2J    6\n", `encoding gb18030, delimiter "|"`},
		{"text.xls --json --limit 2", 0, `["名称","lac"]` + "\n" + `["東<湖>","5"]` + "\n", ""},
		{"book.csv --json", 0, `["商品编码","价格"]` + "\n" + `["007","1.25"]` + "\n", ""},
		{"long.csv --json", 0, strings.Repeat(`["a"]`+"\n", 20), ""},
		{"long.csv --json --limit 0", 0, strings.Repeat(`["a"]`+"\n", 30), ""},
		{"stray.csv --json --skip-lines 1", 1, `["\"1","2"]` + "\n" + `["3","4"]` + "\n", "stray.csv: line 2: field 1"},
		{"stray.csv --json --skip-lines 1 --quote none", 0, `["\"1","2"]` + "\n" + `["3","4"]` + "\n", ""},
		{"page.xls", 1, "", "page.xls: this is an HTML"},
		{"absent.csv", 1, "", "no such file"},
		{"long.csv --encoding ansi", 2, "", "try utf-8"},
		{"long.csv --limit -1", 2, "", "negative"},
	} {
		exit := site.Try(append([]string{"preview"}, strings.Fields(c.args)...)...)
		if exit.Code != c.code || exit.Stdout != c.stdout || !strings.Contains(exit.Stderr, c.stderr) {
			t.Errorf("preview %s: got %+v", c.args, exit)
		}
	}
}

func TestWhatGuessPrintsLoadsTheSample(t *testing.T) {
	t.Parallel()
	var names, values []string
	for i := range 150 {
		names, values = append(names, fmt.Sprint("note ", i)), append(values, strings.Repeat("v", 40))
	}
	samples := []struct {
		path, data, table, columns string
		want                       []string
	}{
		{
			"in #1/HW4G_202701010000.csv", inGBK(t, "东湖宾馆-H5H|5|1138774|null|\n東站|6|007|null|\nTOTAL 2\n"),
			"hw4g", "*",
			[]string{"东湖宾馆-H5H|5|1138774|NULL", "東站|6|007|NULL"},
		},
		{
			"order [2].csv", "Orders\n\nOrder No;on;${Day}: #;Größe\n1;true;13.3.2026;1.234,25\n2;false;4.3.2026;0,75\n",
			"order_2", "order_no, `on`, CAST(day AS CHAR), `größe`",
			[]string{"1|1|2026-03-13|1234.25", "2|0|2026-03-04|0.75"},
		},
		{"商品.xlsx", workbook(t), "sample", "商品编码, 价格", []string{"007|1.25"}},
		{"wide.tsv", strings.Join(names, "\t") + "\n" + strings.Join(values, "\t"), "wide", "note_149", values[:1]},
	}
	testbed.EachDatabase(t, func(t *testing.T, database testbed.Database) {
		site, db := testbed.NewSite(t, database, ""), database.Migrated(t)
		for _, s := range samples {
			site.Write(s.path, s.data)
			config, table := site.Run("guess", s.path, "--only", "config"), site.Run("guess", s.path, "--only", "table")
			if both := site.Run("guess", s.path); both != config+"\n"+table {
				t.Errorf("guess printed\n%s", both)
			}
			site.Configure(config)
			testbed.Exec(t, db, table)
			site.Run("ingest", s.table)
			got := testbed.Rows(t, db, "SELECT "+s.columns+" FROM "+s.table)
			if slices.Sort(got); !slices.Equal(got, s.want) {
				t.Errorf("%s: got %q, want %q", filepath.Base(s.path), got, s.want)
			}
		}
	})
}
