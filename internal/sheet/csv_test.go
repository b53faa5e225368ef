package sheet_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/schedulerd/internal/sheet"
	"example.com/schedulerd/internal/testbed"
)

func TestCSVHasABOMAndNoFormulas(t *testing.T) {
	for value, want := range map[string]string{
		"东湖":                "东湖",
		"=1+1":              "'=1+1",
		"  =1+1":            "'  =1+1",
		"＝1+1":              "'＝1+1",
		"+A1":               "'+A1",
		"-2+3":              "'-2+3",
		"@SUM(1)":           "'@SUM(1)",
		"\t=1":              "\"'\t=1\"",
		`=T("a")`:           `"'=T(""a"")"`,
		"a;=1+1":            `"a;=1+1"`,
		"-5":                "-5",
		"-1.5e-7":           "-1.5e-7",
		"-01:30:00":         "-01:30:00",
		"+8613800138000":    "+8613800138000",
		"-":                 "-",
		"a,b\r\nc":          "\"a,b\r\nc\"",
		"\xff\x00":          "0xff00",
		"":                  `""`,
		"12345678901234567": "12345678901234567",
	} {
		var out strings.Builder
		finish(t, start(t, &out, sheet.CSV, sheet.Layout{Columns: columns("=名称")}), []sheet.Cell{cell(sheet.Text, value)})
		if want := "\ufeff'=名称\r\n" + want + "\r\n"; out.String() != want {
			t.Errorf("%q gave %q, want %q", value, &out, want)
		}
	}
}

func TestLibreOfficeEvaluatesNothingInCSV(t *testing.T) {
	t.Parallel()
	path := save(t, "rows.csv", sheet.Layout{Columns: columns("名称", "备注", "数量")},
		[]sheet.Cell{cell(sheet.Text, "东湖,宾馆"), cell(sheet.Text, "=1+1"), cell(sheet.Number, "-5")})
	want := [][]string{{"text:名称", "text:备注", "text:数量"}, {"text:东湖,宾馆", "text:'=1+1", "number:-5"}}
	if diff := cmp.Diff(want, testbed.Openpyxl(t, testbed.LibreOffice(t, path)[0])[0].Values()); diff != "" {
		t.Error(diff)
	}
}
