package records

import (
	"math"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestSheetCellsHaveTheirKindAndSpelling(t *testing.T) {
	for _, c := range []struct {
		xml, want string
		kind      Kind
	}{
		{`<c><v>45356</v></c>`, "45356", Number},
		{`<c s="1"><v>45356</v></c>`, "2024-03-05", Date},
		{`<c t="str"><v>45356</v></c>`, "45356", Text},
		{`<c><v>0.30000000000000004</v></c>`, "0.3", Number},
		{`<c><v>-1.5E-7</v></c>`, "-0.00000015", Number},
		{`<c><v> 2.50 </v></c>`, "2.5", Number},
		{`<c><v>-0</v></c>`, "0", Number},
		{`<c><v>1.10101199003071E+17</v></c>`, "110101199003071000", Number},
		{`<c><v>NaN</v></c>`, "NaN", Error},
		{`<c s="4"><v>123</v></c>`, "000123", Number},
		{`<c s="99"><v>123</v></c>`, "123", Number},
		{`<c s="1"><v>9195</v></c>`, "1925-03-04", Date},
		{`<c s="1"><v>45356.9999999</v></c>`, "2024-03-06", Date},
		{`<c s="1"><v>1</v></c>`, "1900-01-01", Date},
		{`<c s="1"><v>59</v></c>`, "1900-02-28", Date},
		{`<c s="1"><v>60</v></c>`, "1900-02-29", Error},
		{`<c s="1"><v>61</v></c>`, "1900-03-01", Date},
		{`<c s="1"><v>-363.5</v></c>`, "1898-12-31 12:00:00", Date},
		{`<c s="1"><v>0</v></c>`, "00:00:00", Time},
		{`<c s="1"><v>20260304</v></c>`, "20260304", Number},
		{`<c s="2"><v>0.5</v></c>`, "12:00:00", Time},
		{`<c s="2"><v>1</v></c>`, "24:00:00", Time},
		{`<c s="2"><v>45356.5</v></c>`, "2024-03-05 12:00:00", Date},
		{`<c s="3"><v>-100.25</v></c>`, "-2406:00:00", Time},
		{`<c t="d"><v>2026-03-04T05:06:06.9999Z</v></c>`, "2026-03-04 05:06:07", Date},
		{`<c t="d"><v>PT25H1M2S</v></c>`, "25:01:02", Time},
		{`<c s="5"><v>45356.5000002894</v></c>`, "2024-03-05 12:00:00.025", Date},
		{`<c s="1"><v>45356.5000002894</v></c>`, "2024-03-05 12:00:00", Date},
		{`<c t="n"><f>A1</f><v>0.0</v></c>`, "", Uncomputed},
		{`<c t="b"><v>0</v></c>`, "FALSE", Bool},
		{`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`, "#DIV/0!", Error},
		{`<c><f>A1</f></c>`, "", Uncomputed},
		{`<c><f>A1</f><v/></c>`, "", Uncomputed},
		{`<c t="str"><f>A1</f></c>`, "", Uncomputed},
		{`<c t="str"><f>""</f><v></v></c>`, "", Text},
		{`<c><f>1-1</f><v>0</v></c>`, "0", Number},
		{`<c t="s"><v>1</v></c>`, "東京", Text},
		{`<x:c t = 's'><!-- c --><x:v>0</x:v><extLst><v>9</v></extLst></x:c>`, "zero", Text},
		{`<c t="inlineStr"><is><t> a&amp;&#x4E1C;<![CDATA[<&>]]></t></is></c>`, " a&东<&>", Text},
		{`<c t="inlineStr"><is><t>a_x000D_b_x005F_x000D_ _xD840__xDC00_ _x</t></is></c>`, "a\rb_x000D_ 𠀀 _x", Text},
		{"<c t='inlineStr'><is><t>a\xffb</t></is></c>", "a\uFFFDb", Undecodable},
	} {
		var got string
		var kind Kind
		err := eachBookRow(t, bookWithRows("<row>"+c.xml+"<c><v>1</v></c></row>").pack(t), Format{}, func(r *Record) {
			got, kind = r.Cells[0].String(), r.Cells[0].Kind
		})
		if err != nil || got != c.want || kind != c.kind {
			t.Errorf("%s reads as %q of kind %d (%v), want %q of kind %d", c.xml, got, kind, err, c.want, c.kind)
		}
	}
}

func TestALibrarysPlaceholderZeroIsNotAFormulasValue(t *testing.T) {
	book := bookWithRows(`<row><c><f>2*3</f><v>0</v></c><c><f>2*3</f><v>6</v></c><c><v>0</v></c></row>`).
		withIndex(`<sheets><sheet name="a" r:id="a"/></sheets><calcPr fullCalcOnLoad="1"/>`)
	if got, err := bookText(t, book.pack(t), Format{}); got != "1:|6|0" {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestNumberFormatsTellDatesFromNumbers(t *testing.T) {
	for want, codes := range map[cellFormat][]string{
		{shows: asDate}:              {`yyyy"年"m"月"d"日"`, `[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, `[DBNum1][$-804]m"月";@`, `[$-804]aaaa;@`, `YYYY/MM/DD HH:MM`},
		{shows: asClock}:             {`h:mm AM/PM`, `上午/下午h"时"mm"分"`},
		{shows: asDuration}:          {`[h]:mm`, `[Red][MM]:SS`},
		{shows: asClock, fine: true}: {`mm:ss.0`},
		{width: 6}:                   {`000000`, `000\-000`, `000000_ ;@`},
		{percent: true}:              {`00%`, `#,##0.0%;[Red]-0.0%`},
		{}: {
			`General`, `G/通用格式`, `0`, `0.00`, `00.0`, `0"%"`, `0.00E+00`, `@`, ``, `0" days"`, `0\h`, `[Red]0.0;[Magenta]-0.0`,
			`[$USD] #,##0`, `_ * #,##0_ ;_ * "-"_ `, `#,##0.00 SEK`, `General" m"`,
		},
	} {
		for _, code := range codes {
			if got := customFormat(code); got != want {
				t.Errorf("%s is %+v, want %+v", code, got, want)
			}
		}
	}
	for id := range 70 {
		isDate := id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58
		if (builtInFormat(id) != asNumber) != isDate {
			t.Errorf("built-in format %d is misjudged", id)
		}
	}
}

func TestStoredNumbersRoundToFifteenDigits(t *testing.T) {
	stored := rapid.OneOf(
		rapid.Map(rapid.Float64Range(-1e300, 1e300).Filter(func(f float64) bool { return math.Abs(f) > 1e-300 }),
			func(f float64) string { return strconv.FormatFloat(f, 'E', 16, 64) }),
		rapid.StringMatching(`-?0{0,2}[0-9]{0,9}[1-9]0?(\.[0-9]{0,9})?`),
	)
	rapid.Check(t, func(t *rapid.T) {
		value := stored.Draw(t, "value")
		if got, kind := appendNumeric(nil, []byte(value), cellFormat{}, false); string(got) != toFifteenDigits(value) || kind != Number {
			t.Fatalf("got %s, want %s", got, toFifteenDigits(value))
		}
	})
}
