package sheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/schedulerd/internal/sheet"
	"example.com/schedulerd/internal/testbed"
)

var typedCells = []struct {
	kind                sheet.Kind
	value, want, format string
}{
	{sheet.Text, "东湖宾馆 𠀀", "text:东湖宾馆 𠀀", "General"},
	{sheet.Text, "=1+1", "text:=1+1", "@"},
	{sheet.Text, "007", "text:007", "@"},
	{sheet.Text, "#N/A", "text:#N/A", "General"},
	{sheet.Text, " <a href=\"b\">&\nc ", "text: <a href=\"b\">&\nc ", "General"},
	{sheet.Text, "bell\a escape\x1b", "text:bell\a escape\x1b", "General"},
	{sheet.Text, "\xde\xad\xbe\xef", "text:0xdeadbeef", "General"},
	{sheet.Number, "-5", "number:-5", "General"},
	{sheet.Number, "12.50", "number:12.5", "0.00"},
	{sheet.Number, "999999999999999", "number:999999999999999", "0"},
	{sheet.Number, "1.500000000000000000", "number:1.5", "0.000000000000000000"},
	{sheet.Number, "1000000000000000", "text:1000000000000000", "@"},
	{sheet.Number, "9223372036854775807", "text:9223372036854775807", "@"},
	{sheet.Number, "1234567890.1234567", "text:1234567890.1234567", "@"},
	{sheet.Number, "00042", "text:00042", "@"},
	{sheet.Number, "n/a", "text:n/a", "General"},
	{sheet.Float, "1.5e-7", "number:1.5e-07", "General"},
	{sheet.Float, "0.125", "number:0.125", "General"},
	{sheet.Float, "8613800138000", "number:8613800138000", "0"},
	{sheet.Float, "1e999", "text:1e999", "@"},
	{sheet.Float, "NaN", "text:NaN", "General"},
	{sheet.Date, "2026-03-04", "date:2026-03-04 00:00:00", `yyyy\-mm\-dd`},
	{sheet.Date, "1900-03-01", "date:1900-03-01 00:00:00", `yyyy\-mm\-dd`},
	{sheet.Date, "1925-03-04 05:06:07", "date:1925-03-04 05:06:07", `yyyy\-mm\-dd\ hh:mm:ss`},
	{sheet.Date, "2026-03-04 05:06:07.125", "date:2026-03-04 05:06:07.125000", `yyyy\-mm\-dd\ hh:mm:ss.000`},
	{sheet.Date, "05:06:07", "time:5:06:07", "[hh]:mm:ss"},
	{sheet.Date, "838:59:59", "time:34 days, 22:59:59", "[hh]:mm:ss"},
	{sheet.Date, "-01:00:00", "text:-01:00:00", "@"},
	{sheet.Date, "1900-02-28", "text:1900-02-28", "@"},
	{sheet.Date, "1000-01-01 00:00:00", "text:1000-01-01 00:00:00", "@"},
	{sheet.Date, "0000-00-00", "text:0000-00-00", "@"},
	{sheet.Date, "2026-02-30", "text:2026-02-30", "@"},
	{sheet.Date, "9999-12-31 23:59:59.999999", "text:9999-12-31 23:59:59.999999", "@"},
	{sheet.Date, "2026-03-04 05:06:07+08:00", "text:2026-03-04 05:06:07+08:00", "@"},
	{sheet.Error, "#N/A", "error:#N/A", "General"},
	{sheet.Error, "", "error:#VALUE!", "General"},
}

func typedWorkbook(t *testing.T) string {
	var rows [][]sheet.Cell
	for _, c := range typedCells {
		rows = append(rows, []sheet.Cell{cell(c.kind, c.value)})
	}
	rows = append(rows, []sheet.Cell{cell(sheet.Bool, "TRUE"), cell(sheet.Bool, "0")})
	return save(t, "typed.xlsx", sheet.Layout{Columns: columns("value")}, rows...)
}

func checkTypes(t *testing.T, path string) {
	rows := testbed.Openpyxl(t, path)[0].Rows[1:]
	for i, c := range typedCells {
		if got := rows[i][0]; got.Value != c.want || got.Format != c.format {
			t.Errorf("%q reads as %q in format %s, want %q in %s", c.value, got.Value, got.Format, c.want, c.format)
		}
	}
	if last := rows[len(typedCells)]; last[0].Value != "bool:True" || last[1].Value != "bool:False" {
		t.Errorf("booleans read as %v", last)
	}
}

func styledWorkbook(t *testing.T) string {
	layout := sheet.Layout{Name: "商品/<A&B>", Columns: []sheet.Column{
		{Name: "编码", Text: true, Required: true},
		{Name: "名称"},
		{Name: "状态", Choices: []string{"在售", "a&b"}},
		{Name: "备注", Choices: []string{"a,b", "c"}},
	}}
	rows := make([][]sheet.Cell, 2000)
	rows[0] = []sheet.Cell{{Value: []byte("A1"), Bad: true}, {Bad: true}, {Value: []byte("3"), Kind: sheet.Number, Bad: true}}
	rows[1999] = []sheet.Cell{cell(sheet.Text, "A2"), cell(sheet.Text, strings.Repeat("东", 15)), {}, cell(sheet.Text, strings.Repeat("x", 500))}
	return save(t, "styled.xlsx", layout, rows...)
}

func checkStyles(t *testing.T, found testbed.Sheet) {
	got := []string{found.Name, found.Dimension}
	for _, c := range append(found.Rows[0][:2:2], found.Rows[1]...) {
		got = append(got, c.Value+" "+c.Fill)
	}
	for _, c := range found.Columns {
		got = append(got, fmt.Sprintf("%.0f %s %s", c.Width, c.Format, c.Choices))
	}
	want := []string{
		"商品_<A&B>", "A1:D2001",
		"text:编码 FFE699", "text:名称 DDE5F0",
		"text:A1 FFC7CE", " FFC7CE", "number:3 FFC7CE", " ",
		"11 @ ", "35 General ", `11 General "在售,a&b"`, "69 General ",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOpenpyxlReadsValuesWithTheirTypes(t *testing.T) {
	t.Parallel()
	checkTypes(t, typedWorkbook(t))
}

func TestOpenpyxlFindsTheHeaderMarksWidthsAndDimension(t *testing.T) {
	t.Parallel()
	found := testbed.Openpyxl(t, styledWorkbook(t))[0]
	checkStyles(t, found)
	// Checked only here: with no window, LibreOffice drops the frozen rows of every workbook that it saves.
	if found.Frozen != "A2" {
		t.Errorf("scrolling starts at %q", found.Frozen)
	}
}

func TestLibreOfficeReadsTheSame(t *testing.T) {
	t.Parallel()
	copies := testbed.LibreOffice(t, typedWorkbook(t), styledWorkbook(t))
	checkTypes(t, copies[0])
	checkStyles(t, testbed.Openpyxl(t, copies[1])[0])
}
