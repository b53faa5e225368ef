package workbooks_test

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"example.com/schedulerd/internal/testbed"
)

const (
	token        = "workbook-test-0123456789abcdef"
	importConfig = `
listen: 127.0.0.1:0
tokens: [{name: test, token: ` + token + `, role: admin}]
imports:
  products:
    table: product
    columns: {商品编码: sku, 名称: name, 价格: price, 日期: made_on, 状态: state}
    rules: {sku: {required: true}, state: {one_of: [在售, 停售]}}
`
)

func importSite(t *testing.T) *testbed.Site {
	database := testbed.NewDatabase(t, testbed.SQLite)
	testbed.Exec(t, database.Open(t),
		"CREATE TABLE product (sku VARCHAR(20) NOT NULL, name VARCHAR(40), price DECIMAL(10,2), made_on DATE, state VARCHAR(4))")
	return testbed.NewSite(t, database, importConfig)
}

func downloadTemplate(t *testing.T, site *testbed.Site) string {
	t.Helper()
	url := strings.TrimSuffix(site.Serve().URL, "/") + "/api/v1/imports/products/template"
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close() //nolint:errcheck // only read
	content, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s, %v: %s", response.Status, err, content)
	}
	return site.Write("template.xlsx", string(content))
}

func TestATemplateHasTextColumnsAndChoices(t *testing.T) {
	t.Parallel()
	path := downloadTemplate(t, importSite(t))
	for _, path := range []string{path, testbed.LibreOffice(t, path)[0]} {
		found := expectValues(t, path, [][]string{{"text:商品编码", "text:名称", "text:价格", "text:日期", "text:状态"}})
		var got []string
		for i, column := range found.Columns {
			got = append(got, fmt.Sprint(found.Rows[0][i].Fill, " ", column.Format, " ", column.Choices))
		}
		want := []string{"FFE699 @ ", "DDE5F0 @ ", "DDE5F0 General ", "DDE5F0 General ", `DDE5F0 @ "在售,停售"`}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

// writeUpload saves a workbook with another library, with the faults that people's workbooks have.
func writeUpload(t *testing.T, path string) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	book := excelize.NewFile()
	const sheet, march4 = "Sheet1", 46085
	for i, row := range [][]any{
		{"商品编码", "名称", "价格", "日期", "状态"},
		{123, "=1+1", -5, march4, "在售"},
		{"A2", "保温杯", "12a", march4, "停售"},
		{110101199003071000, "台灯", 1.5},
		{"A4", nil, 2},
	} {
		check(book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
	}
	check(book.SetCellFormula(sheet, "B5", "A5&A5"))
	zeros, err := book.NewStyle(&excelize.Style{CustomNumFmt: new("000000")})
	check(err)
	date, err := book.NewStyle(&excelize.Style{NumFmt: 31})
	check(err)
	check(book.SetCellStyle(sheet, "A2", "A2", zeros))
	check(book.SetCellStyle(sheet, "D2", "D3", date))
	check(book.SaveAs(path))
}

func TestAResultHasTheUsersValuesWithTheBadOnesMarked(t *testing.T) {
	t.Parallel()
	site := importSite(t)
	writeUpload(t, filepath.Join(site.Dir, "upload.xlsx"))
	site.Run("import", "products", "upload.xlsx", "-o", "result.xlsx", "--lang", "zh")

	result := filepath.Join(site.Dir, "result.xlsx")
	resaved := testbed.LibreOffice(t, result)[0]
	want := []string{
		"text:000123 text:=1+1 number:-5 date:2026-03-04 00:00:00 text:在售 text:已导入",
		"text:A2 text:保温杯 BAD text:12a date:2026-03-04 00:00:00 text:停售 BAD text:未导入",
		"BAD number:1.10101199003071e+17 text:台灯 number:1.5 BAD text:未导入",
		"text:A4 BAD error:#N/A number:2 BAD text:未导入",
	}
	for _, path := range []string{result, resaved} {
		var got []string
		for _, row := range testbed.Openpyxl(t, path)[0].Rows[1:] {
			got = append(got, describeRow(row))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}

	// Saved again with nothing corrected, its bad rows are still bad and its good one is not doubled.
	site.Try("import", "products", resaved, "-o", "again.xlsx")
	var marks []string
	for _, row := range testbed.Openpyxl(t, filepath.Join(site.Dir, "again.xlsx"))[0].Rows[1:] {
		marks = append(marks, describeRow(row[5:]))
	}
	if diff := cmp.Diff([]string{"text:Imported earlier", "BAD text:Not imported", "BAD text:Not imported", "BAD text:Not imported"}, marks); diff != "" {
		t.Error(diff)
	}
	if got := testbed.Rows(t, site.Database.Open(t), "SELECT sku FROM product"); fmt.Sprint(got) != "[000123]" {
		t.Errorf("the table holds %v", got)
	}
}

// describeRow lists a row's values, leaving out the reason that follows a result.
func describeRow(row []testbed.SheetCell) string {
	var words []string
	for _, cell := range row {
		if cell.Fill != "" {
			words = append(words, "BAD")
		}
		value, _, _ := strings.Cut(strings.Replace(cell.Value, "：", ": ", 1), ": ")
		if value != "" {
			words = append(words, value)
		}
	}
	return strings.Join(words, " ")
}
