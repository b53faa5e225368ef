package convert

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"

	"example.com/schedulerd/ingest/records"
)

func stationTable() Target {
	return Target{Columns: []Column{
		{Name: "cell_id", Type: Integer},
		{Name: "name", Nullable: true},
		{Name: "alias", Nullable: true},
		{Name: "lac", Type: Integer, Nullable: true},
	}}
}

func settingsFrom(text string) (s Settings, err error) {
	return s, yaml.UnmarshalWithOptions([]byte(text), &s, yaml.Strict())
}

func openRows(ctx context.Context, config string, target Target, data string) (*Reader, error) {
	s, err := settingsFrom(config)
	if err != nil {
		return nil, err
	}
	plan, err := NewPlan(s, target)
	if err != nil {
		return nil, err
	}
	f, err := records.New(ctx, strings.NewReader(data), int64(len(data)), s.Format)
	if err != nil {
		return nil, err
	}
	return plan.Open(ctx, f)
}

// rowsOf spells rows as "1¦a / 2¦b". The first bad row or error gives "!" and its message instead.
func rowsOf(t *testing.T, config string, target Target, data string) string {
	r, err := openRows(t.Context(), config, target, data)
	var rows []string
	for err == nil {
		var row *Row
		if row, err = r.Next(); err != nil {
			break
		}
		if len(row.Problems) > 0 {
			return fmt.Sprintf("!line %d: %s", row.Line, row.Reason("en"))
		}
		rows = append(rows, spellValues(row))
	}
	if !errors.Is(err, io.EOF) {
		return "!" + err.Error()
	}
	return strings.Join(rows, " / ")
}

func spellValues(row *Row) string {
	values := make([]string, len(row.Values))
	for i, value := range row.Values {
		if values[i] = string(value); value == nil {
			values[i] = "NULL"
		}
	}
	return strings.Join(values, "¦")
}

// files maps an outcome to the files that must give it.
type files map[string][]string

func (cases files) hold(t *testing.T, config string, target Target) {
	t.Helper()
	for want, list := range cases {
		for _, data := range list {
			if got := rowsOf(t, config, target, data); !matches(got, want) {
				t.Errorf("%q with %s:\n got %q\nwant %q", data, config, got, want)
			}
		}
	}
}

func inGBK(t testing.TB, text string) string {
	t.Helper()
	encoded, err := simplifiedchinese.GBK.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestMapsByHeaderName(t *testing.T) {
	files{
		"1¦东湖¦东湖 / 2¦西湖¦西湖": {
			"Cell ID,名称\n1,东湖\n2,西湖\n",
			"名称\tother\tcell_id\n东湖\tx\t1\n西湖\ty\t2\n",
			" 名 称* ;ＣＥＬＬＩＤ\n 东湖 ; 1\n\n;\n西湖;2",
			"基站清单, 2026; 三月\n名称\n导出人：,admin\n\nCell ID|名称\n1|东湖\n2|西湖\n",
			"Cell ID|+|名称|+|\n1|+|东湖|+|\n2|+|西湖\n",
			"Cell ID,名称,,,\n1,东湖,,,\n2,西湖,\n",
			"Cell ID,名称\n1,东湖\n\uFEFFCell ID,名称\n2,西湖\n",
			"\uFEFF\"Cell ID\",名称\n1,东湖\n\uFEFF\"Cell ID\",名称\n2,西湖\n",
			inGBK(t, "sep=;\r\nCell ID;名称\r\n1;东湖\r\n2;西湖\r\n"),
		},
		"": {"", "\n", "Cell ID,名称\n"},
		"!line 2: the header lacks 名称; it has Cell ID, 名字": {"Title\nCell ID;名字\n1;a\n"},
		"!no header with Cell ID, 名称":                      {"1,东湖\n"},
		`!has "名称" twice`:                                  {"Cell ID,名称,名称\n1,a,b\n"},
		`!line 2: cell id "12a" is not a whole number`:     {"cell id,名称\n12a,x\n"},
		"!line 2: has 3 fields, not 2":                     {"Cell ID,名称\n1,a,b\n", "Cell ID,名称,\n1,a,b\n"},
		"!line 3: has 1 field, not 2":                      {"Cell ID,名称\n1,a\n2\n"},
		"!set trailer":                                     {"Cell ID,名称\n1,a\nTOTAL 1\n"},
		"!set quote: none":                                 {"Cell ID,名称\n1,\"a\n2,b\n"},
		"!not in the file's encoding":                      {"Cell ID,名称,其他\n1,东湖,x\n2,a,\xFF\n"},
	}.hold(t, `columns: {Cell ID: cell_id, 名称: "name|ALIAS", gone: ""}`, stationTable())
}

func TestMapsByTheTablesOwnNames(t *testing.T) {
	target := stationTable()
	target.Ignore, target.Filled = []string{"result"}, []string{"alias"}
	files{
		"1¦5":                               {"LAC,Cell Id\n5,1\n", "name\nlac;result;cell_id\n5;ok;1\n", ",cell_id,lac\n,1,5\n"},
		"!has nmae, which the table does n": {"cell_id,nmae\n1,a\n"},
		"!above the header on line 2":       {"1,a,5\ncell_id,name,lac\n2,b,6\n"},
		"!lacks cell_id":                    {"name,lac\na,1\n"},
		"!scope, set or stamp also fills":   {"cell_id,alias\n1,a\n"},
		"!field 1 holds \"0\" but has no n": {",cell_id\n0,1\n"},
	}.hold(t, "{}", target)
	files{"1": {"cell_id,nmae\n1,a,b\n"}}.hold(t, "extra_fields: ignore", target)
	files{"1": {"cell_id\n1\ncell count 1\n"}}.hold(t, `trailer: {count: 'count (\d+)'}`, target)
	files{"1¦2": {"ab,a_b\n2,1\n"}}.hold(t, "{}", Target{Columns: []Column{{Name: "a_b"}, {Name: "ab"}}})
}

func TestMapsByPosition(t *testing.T) {
	const columns = `columns: [cell_id, "name|alias", "", lac]` + "\n"
	files{
		"1¦a,b¦a,b¦NULL":       {"1|a,b|x|null\n", "1;a,b;x;\n", "1\ta,b\tx\t\\N\t\n"},
		"!has 6 fields, not 4": {"1|a|x|2||\n"},
		"!set header: true":    {"cell_id|name|other|LAC\n1|a|x|2\n"},
		// A character cut in half swallows the | after it, and decodes cleanly.
		"!line 2: has 3 fields, not 4": {inGBK(t, "1|东湖|x|2\n2|东") + "\xBA|x|2\n", inGBK(t, "1|东湖|x|2|\n2|东") + "\xBA|7|2|\n3|a|x|2|\n"},
	}.hold(t, columns+"header: false", stationTable())
	files{
		"1¦a¦a¦2":             {"A,B,C,D\n1,a,x,2\n", "Stations,,,\nA,B,C,D\n1,a,x,2\n"},
		"!reads as data":      {"1,a,x,2\n2,b,x,3\n"},
		"!the header has 2 f": {"Date:,today\nA,B,C,D\n1,a,x,2\n"},
	}.hold(t, columns+"header: true", stationTable())
	files{"1¦a¦a¦2": {"1|a|x|2|more|still\n"}}.hold(t, columns+"header: false\nextra_fields: ignore", stationTable())
}

func TestALastRowOfTotalsIsNotTakenForData(t *testing.T) {
	target := Target{Columns: stationTable().Columns[1:]}
	const report = "name,lac\na,1\n合计：,1\n"
	files{"!line 3: looks like a row of totals": {report, "name,lac\na,1\n合\u3000计,1\n"}, "Total¦1 / a¦2": {"name,lac\nTotal,1\na,2\n"}}.hold(t, "{}", target)
	files{"a¦1": {report}}.hold(t, "trailer: 1", target)
	files{"a¦1 / 合计：¦1": {report}}.hold(t, "trailer: 0", target)
	// Past the rows that were read ahead, looking for the end must not disturb the row.
	many := strings.Repeat("a,1\n", sampleRows)
	files{strings.Repeat("a¦1 / ", sampleRows) + `Total¦2 / b"¦3`: {"name,lac\n" + many + "Total,2\n\"b\"\"\",3"}}.hold(t, "{}", target)
}

func TestNotNullColumnsTakeTheirDefaults(t *testing.T) {
	target := Target{Now: time.Date(2026, 3, 4, 5, 6, 7, 8, time.UTC), Zone: zoneNamed(t, "Asia/Shanghai"), Columns: []Column{
		{Name: "a", Type: Decimal, Precision: 5, Scale: 2, DefaultKind: LiteralDefault, Default: "1.5"},
		{Name: "b"},
		{Name: "c", DefaultKind: LiteralDefault, Default: "x"},
		{Name: "d", Type: DateTime, DefaultKind: NowDefault},
		{Name: "e", Type: Integer, DefaultKind: AutoDefault},
		{Name: "f", Type: Integer},
	}}
	files{
		"1.50¦¦x¦2026-03-04 13:06:07¦NULL¦1": {",null,null,,,1"},
		"1.50¦¦¦2026-03-04 13:06:07¦NULL¦1":  {",,,,,1"},
		"!f is required":                     {"1,,,,,"},
	}.hold(t, "header: false\ncolumns: [a, b, c, d, e, f]", target)
}

func TestAKeyNeedsAValue(t *testing.T) {
	target := stationTable()
	target.Key = []string{"name"}
	files{"!name is required": {"cell_id,name\n1,\n", "cell_id,name\n1,null\n"}}.hold(t, "{}", target)
	target.Key = []string{"cell_id", "name"}
	files{"1¦": {"cell_id,name\n1,\n"}, "!name is required": {"cell_id,name\n1,null\n"}}.hold(t, "{}", target)
}

func TestABadRowKeepsItsTextAndItsGoodValues(t *testing.T) {
	r, err := openRows(t.Context(), "{}", stationTable(), "name,lac,cell_id\n\"a\nb\",x,7\nc,8\n")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"2 \"a\nb\",x,7 => 7¦a\nb¦NULL, field 1, false, lac \"x\" 不是整数",
		"4 c,8 => NULL¦c¦8, field -1, true, 有 2 个字段，应为 3 个",
	} {
		row, err := r.Next()
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprintf("%d %s => %s, field %d, %t, %s", row.Line, row.String(), spellValues(row), row.Problems[0].Field, row.Unreliable, row.Reason("zh"))
		if got != want {
			t.Errorf("got %q\nwant %q", got, want)
		}
	}
}

func TestSettingsThatCannotWorkSayWhy(t *testing.T) {
	target := stationTable()
	target.Filled = []string{"alias"}
	for config, want := range map[string]string{
		"columns: [cell_id]":                   "header: a list of columns",
		"header: false":                        "columns: a file with no header",
		"columns: []":                          "empty",
		"columns: cell_id":                     "must be a list",
		"columns: {a: cell_id, b: CELL_ID}":    "CELL_ID is filled twice",
		"columns: {a: cell_id, b: alias}":      "also in scope, set or stamp",
		"columns: {a: cell_id, b: nmae}":       `no column "nmae"`,
		"columns: {b: name}":                   "nothing fills cell_id",
		"extra_fields: drop":                   "extra_fields:",
		"decimal: ';'":                         "decimal:",
		"null_values: [NULL]":                  "put it in quotes",
		"formats: {lac: yyyy-mm-dd}":           "formats.lac: ",
		"formats: {lac: yyyyMMdd}":             "formats.lac: the column does not hold dates",
		"formats: {day: yyyyMMdd}":             "formats.day: the table has no column",
		"rules: {name: {min: 1}}":              "rules.name.min: the column does not hold numbers",
		"rules: {lac: {max: x}}":               "rules.lac.max:",
		"rules: {lac: {one_of: [1, x]}}":       "rules.lac.one_of:",
		"rules: {name: {pattern: 'a)(b'}}":     "rules.name.pattern:",
		"trailer: {lines: 1, cuont: '(\\d+)'}": "cuont",
	} {
		if got := rowsOf(t, config, target, ""); !matches(got, "!"+want) {
			t.Errorf("%s: got %q, want %q", config, got, want)
		}
	}
}

func TestASourceOverridesItsFeedsSettings(t *testing.T) {
	feed, err := settingsFrom("{header: false, columns: [cell_id], skip_lines: 2, trailer: 1, delimiter: '|', formats: {a: unix, b: unix}}")
	source, sourceErr := settingsFrom("{columns: {id: cell_id}, skip_lines: 0, null_values: [], formats: {b: percent}}")
	if err := errors.Join(err, sourceErr); err != nil {
		t.Fatal(err)
	}
	s := source.Over(feed)
	got := fmt.Sprint(s.Header, *s.SkipLines, s.Trailer.Lines, s.nullValues(), s.Formats, s.Validate(), " ", s.Delimiter)
	if want := "<nil> 0 1 [] map[a:unix b:percent] <nil> |"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAStrayDelimiterCannotHideBehindABlankLastField(t *testing.T) {
	files{
		"!line 3: has 4 fields, not 3": {"cell_id|name|alias\n1|a|\n2|b|c|\n"},
		"!line 2: has 4 fields, not 3": {"cell_id|name|alias\n1|b|c|\n2|a|\n"},
		"1¦a¦x / 2¦b¦c":                {"cell_id|name|alias\n1|a|x\n2|b|c|\n"},
		"1¦a¦ / 2¦b¦c":                 {"cell_id|name|alias\n1|a||\n2|b|c|\n"},
	}.hold(t, "{}", stationTable())
}

func TestTwoStrayQuotesDoNotJoinRows(t *testing.T) {
	const dittos = "cell_id|name|lac\n1|\"|5\n2|b|6\n3|\"|7\n"
	files{
		`!line 2: name "\"" opens a quote`:  {dittos},
		`!line 2: name "\"a" opens a quote`: {"cell_id,name,lac\r\n1,\"a,5\r\n2,12\",6\r\n"},
		"1¦Main St, 5\nCork, Ireland¦6":     {"cell_id,name,lac\n1,\"Main St, 5\nCork, Ireland\",6\n"},
	}.hold(t, "{}", stationTable())
	files{"1¦|5\n2|b|6\n3|¦7": {dittos}}.hold(t, `quote: '"'`, stationTable())
	files{`1¦"¦5 / 2¦b¦6 / 3¦"¦7`: {dittos}}.hold(t, "quote: none", stationTable())
}

func TestARowIsNotDroppedInPlaceOfAMissingTrailer(t *testing.T) {
	const rows = "cell_id,name,lac\n1,a,5\n"
	files{
		"!line 3 reads as data, not as a trailer": {rows + "2,b,6\n"},
		"1¦a¦5": {rows + "EOF\n", rows + "T,1,20260304\n", rows + ",sum,5\n", rows + "1,,\n"},
	}.hold(t, "trailer: 1", stationTable())
	files{"1¦a¦5": {rows + "9,b,6\n"}}.hold(t, "trailer: {count: '^9,'}", stationTable())
}

// workbookOf has rows from A1 on, and whatever dress does to them.
func workbookOf(t *testing.T, dress func(book *excelize.File, sheet string) error, rows ...[]any) string {
	t.Helper()
	book := excelize.NewFile()
	var err error
	for i, row := range rows {
		err = errors.Join(err, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	var packed strings.Builder
	if err := errors.Join(err, dress(book, "Sheet1"), book.Write(&packed), book.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestCellsMergedDownAColumnNeedASetting(t *testing.T) {
	merged := func(first, last string) []string {
		return []string{workbookOf(t, func(book *excelize.File, sheet string) error { return book.MergeCell(sheet, first, last) },
			[]any{"Stations"}, nil, []any{"cell_id", "name", "lac"}, []any{1, "a", 5}, []any{2}, []any{3, nil, 7}, []any{4})}
	}
	const asStored = "1¦a¦5 / 2¦¦NULL / 3¦¦7 / 4¦¦NULL"
	files{"!cells B4:B6 are merged": merged("B4", "B6"), asStored: append(merged("A1", "C2"), merged("B7", "C7")...)}.hold(t, "{}", stationTable())
	files{asStored: merged("B4", "B6")}.hold(t, "merged_cells: blank", stationTable())
	files{"1¦a¦5 / 2¦a¦NULL / 3¦a¦7 / 4¦¦NULL": merged("B4", "B6")}.hold(t, "merged_cells: fill", stationTable())
	files{"1 / 2 / 3 / 4": merged("B4", "B6")}.hold(t, "columns: {cell_id: cell_id}", stationTable())
}

func TestAPercentageIsTheSameInAWorkbookAsInText(t *testing.T) {
	both := []string{"share\n5%\n-12.5%\n", workbookOf(t, func(book *excelize.File, sheet string) error {
		style, err := book.NewStyle(&excelize.Style{NumFmt: 10})
		return errors.Join(err, book.SetColStyle(sheet, "A", style))
	}, []any{"share"}, []any{0.05}, []any{-0.125})}
	target := Target{Columns: []Column{{Name: "share", Type: Numeric}}}
	files{"5 / -12.5": both}.hold(t, "formats: {share: percent}", target)
	files{"5 / -12.5": both[1:]}.hold(t, "{formats: {share: percent}, decimal: ','}", target)
	files{"0.05 / -0.125": both}.hold(t, "formats: {share: fraction}", target)
}
