package convert

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // the zones below, on any machine

	"example.com/schedulerd/ingest/records"
)

var (
	intColumn      = Column{Type: Integer, Bits: 32}
	moneyColumn    = Column{Type: Decimal, Precision: 10, Scale: 2}
	doubleColumn   = Column{Type: Double}
	dateColumn     = Column{Type: Date}
	datetimeColumn = Column{Type: DateTime}
	textColumn     = Column{Type: Text}
)

func zoneNamed(t testing.TB, name string) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

// converterFor makes a nullable column named v, with dates in Shanghai.
func converterFor(t testing.TB, column Column, s Settings) *converter {
	t.Helper()
	column.Name, column.Nullable = "v", true
	plan, err := NewPlan(s, Target{Columns: []Column{column}, Zone: zoneNamed(t, "Asia/Shanghai")})
	if err != nil {
		t.Fatal(err)
	}
	return &plan.models[0]
}

// outcomeOf gives the stored form, "NULL", or "!" and the message.
func outcomeOf(c *converter, cell records.Cell) string {
	value, reason := c.convert(&cell)
	if reason != accepted {
		return "!" + c.problem(&cell, reason).Message("en")
	} else if value == nil {
		return "NULL"
	}
	return string(value)
}

// matches compares exactly, except that a refusal need only contain what is wanted.
func matches(got, want string) bool {
	if part, refusal := strings.CutPrefix(want, "!"); refusal {
		return strings.HasPrefix(got, "!") && strings.Contains(got, part)
	}
	return got == want
}

// spellings maps an outcome to the texts that must give it.
type spellings map[string][]string

func (cases spellings) hold(t *testing.T, column Column, s Settings) {
	t.Helper()
	c := converterFor(t, column, s)
	for want, texts := range cases {
		for _, text := range texts {
			if got := outcomeOf(c, records.Cell{Text: []byte(text)}); !matches(got, want) {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
}

func formatted(format string) Settings { return Settings{Formats: map[string]string{"v": format}} }

func TestWholeNumbers(t *testing.T) {
	spellings{
		"1234":                 {"1234", " +1234 ", "001234", "1,234", "1 234", "1\u00A0234", "1'234", "1234.0", "1234.", "1.234e3", "１２３４", "¥1,234", "1234元"},
		"-5":                   {"-5", "−5", "(5)", "5-", "-$5", "$-5", "-05.00"},
		"0":                    {"0", "-0", "0.0", "0e5", "FALSE"},
		"1234567":              {"1,234,567", "12,34,567"},
		"-2147483648":          {"-2147483648"},
		"NULL":                 {"", " ", "null", "NULL", `\N`},
		"!not a whole number":  {"12a", "12abc", "1.7", "1e-1", "--5", "-5-", "(-5)", "-", ".", "0x10", "1_000", "1,23,4", "12 34", "Null", "yes", "NaN", "1e"},
		"!-2147483648 … 21474": {"2147483648", "-2147483649", "99999999999999999999999", "1e999"},
		"!set decimal":         {"12.000", "1,5", "1.234.567"},
		"!Excel has rounded":   {"1.23457E+17"},
	}.hold(t, intColumn, Settings{})
	spellings{"12": {"12.000"}}.hold(t, intColumn, Settings{Decimal: "."})
	spellings{"12000": {"12.000"}}.hold(t, intColumn, Settings{Decimal: ","})
	spellings{
		"18446744073709551615":      {"18446744073709551615"},
		"!0 … 18446744073709551615": {"18446744073709551616", "-1"},
	}.hold(t, Column{Type: Integer, Unsigned: true}, Settings{})
	spellings{
		"1": {"1", "TRUE", "Yes", "y", "是"}, "0": {"false", "N", "否"}, "2": {"2"}, "!true or false": {"maybe"},
	}.hold(t, Column{Type: Bool, Bits: 8}, Settings{})
}

func TestDecimals(t *testing.T) {
	spellings{
		"1234.50":            {"1234.5", "1,234.50", "1234.495", "1234.504999", "1.2345E3", "￥1,234.50", "1 234.5"},
		"1234.00":            {"1,234"},
		"-0.01":              {"-.005", "-1e-2", "(0.01)"},
		"0.00":               {"-0.004", "0", "1e-300"},
		"100.00":             {"99.995"},
		"99999999.99":        {"99999999.994"},
		"!… 99999999.99":     {"99999999.995", "100000000"},
		`!set decimal: ","`:  {"1,5", "1.234,50", "0,125"},
		"!{v: fraction}":     {"12%"},
		"!\"1.2.3\" is not ": {"1.2.3"},
	}.hold(t, moneyColumn, Settings{})
	spellings{"1234.50": {"1234,5", "1.234,50", "1 234,50 €"}, `!set decimal: "."`: {"1234.5", "1,234.50"}}.hold(t, moneyColumn, Settings{Decimal: ","})
	spellings{"0.13": {"12.5%", "0.13"}}.hold(t, moneyColumn, formatted("fraction"))
	spellings{"12.50": {"12.5 %", "12.5"}}.hold(t, moneyColumn, formatted("percent"))
	spellings{"!thousands": {"1,234"}, "1234.500": {"1,234.5"}}.hold(t, Column{Type: Decimal, Precision: 10, Scale: 3}, Settings{})
	spellings{
		"9007199254740993": {"9007199254740993"}, "0.1": {"0.10"}, "!SQLite": {"1234567890.1234567", "9223372036854775808"},
	}.hold(t, Column{Type: Numeric, Loose: true}, Settings{})
}

func TestFloats(t *testing.T) {
	spellings{
		"1.5": {"1.500000", "15e-1"}, "1e+06": {"1000000"}, "0.0001": {".0001"}, "1e-05": {"0.00001"}, "0": {"-0.0"},
		"1.23457e+17": {"1.23457E+17"}, "0.30000000000000004": {"0.30000000000000004"},
		"!range": {"1e309", "1e-330"}, "!not a number": {"Inf", "NaN", "0x1p3"},
	}.hold(t, doubleColumn, Settings{})
	spellings{"1.1": {"1.10000002"}, "1.6777216e+07": {"16777217"}, "!range": {"3.5e38", "1e-50"}}.hold(t, Column{Type: Float}, Settings{})
}

func TestRoundingIsCounted(t *testing.T) {
	for _, c := range []struct {
		column       Column
		exact, extra string
	}{
		{moneyColumn, "1.500", "1.505"},
		{Column{Type: Float}, "0.1234567", "16777217"},
		{Column{Type: Double, Precision: 6, Scale: 2}, "1.1", "1.111"},
		{datetimeColumn, "2026-03-04 05:06:07.000", "2026-03-04 05:06:07.2"},
	} {
		conv := converterFor(t, c.column, Settings{})
		for want, text := range []string{c.exact, c.extra} {
			if outcomeOf(conv, records.Cell{Text: []byte(text)}); conv.rounded != int64(want) {
				t.Errorf("after %s, %d were counted as rounded", text, conv.rounded)
			}
		}
	}
}

func TestTextStaysText(t *testing.T) {
	spellings{
		"007": {" 007\u3000"}, "1.10": {"1.10"}, "1E5": {"1E5"}, "": {"", "  "}, "NULL": {"null", `\N`}, "Null": {"Null"}, "110101199003074512": {"110101199003074512"},
		"!Excel has rounded": {"1.10101E+17"},
	}.hold(t, textColumn, Settings{})
	spellings{" a ": {" a "}}.hold(t, textColumn, Settings{Trim: new(false)})
	spellings{" a": {" a "}}.hold(t, Column{Type: Char}, Settings{Trim: new(false)})
	spellings{"NULL": {"N/A", ""}, "null": {"null"}}.hold(t, textColumn, Settings{NullValues: Words{"N/A", ""}})
	spellings{"东湖𠀀": {"东湖𠀀"}, "!3 characters": {"abcd"}}.hold(t, Column{MaxChars: 3}, Settings{})
	spellings{"东湖": {"东湖"}, "!4 bytes": {"东湖a"}, "!'𠀀' (gbk)": {"𠀀"}}.hold(t, Column{MaxBytes: 4, Charset: "gbk"}, Settings{})
	spellings{"!'😀' (utf8mb3)": {"a😀"}}.hold(t, Column{Charset: "utf8mb3"}, Settings{})
	spellings{"On": {"on"}, "!one of On, Off": {"1", "o"}, "NULL": {""}}.hold(t, Column{Type: Enum, Members: []string{"On", "Off"}}, Settings{})
	spellings{"a,c": {"C, a,a"}, "!one of": {"a,d"}}.hold(t, Column{Type: Set, Members: []string{"a", "b", "c"}}, Settings{})
	spellings{
		`{"a":[1.0,1.5,12345678901234567890],"b":"<é"}`: {`{"b": "\u003c\u00e9", "a": [1e0, 1.50, 12345678901234567890]}`},
		"!JSON": {"{a:1}", `"\ud800"`, "1e999", "1 2"},
	}.hold(t, Column{Type: JSON}, Settings{})
}

func TestCellsConvertByWhatTheyHeld(t *testing.T) {
	for _, c := range []struct {
		column   Column
		settings Settings
		kind     records.Kind
		width    uint8
		text     string
		want     string
	}{
		{textColumn, Settings{}, records.Quoted, 0, "null", "null"},
		{textColumn, Settings{}, records.Quoted, 0, "1.10101E+17", "1.10101E+17"},
		{intColumn, Settings{}, records.Quoted, 0, "NULL", "NULL"},
		{textColumn, Settings{}, records.Number, 6, "123", "000123"},
		{intColumn, Settings{}, records.Number, 6, "123", "123"},
		{textColumn, Settings{}, records.Number, 0, "123456789012345", "123456789012345"},
		{textColumn, Settings{}, records.Number, 0, "110101199003074000", "!Excel has rounded"},
		{Column{Type: Integer}, Settings{}, records.Number, 0, "-1234567890123450", "!Excel has rounded"},
		{doubleColumn, Settings{}, records.Number, 0, "1234567890123450", "1.23456789012345e+15"},
		{moneyColumn, Settings{Decimal: ","}, records.Number, 0, "1.5", "1.50"},
		{textColumn, Settings{}, records.Error, 0, "#N/A", `!is the error "#N/A"`},
		{textColumn, Settings{}, records.Uncomputed, 0, "", "!formula with no stored value"},
		{dateColumn, formatted("yyyy-dd-MM"), records.Date, 0, "2026-03-04", "2026-03-04"},
		{dateColumn, Settings{}, records.Number, 0, "20260304", "2026-03-04"},
		{dateColumn, Settings{}, records.Number, 0, "45356", "!not a date"},
		{intColumn, Settings{}, records.Date, 0, "2026-03-04", "!not a whole number"},
		{intColumn, Settings{}, records.Bool, 0, "TRUE", "1"},
		{Column{Type: Time, Scale: 3}, Settings{}, records.Time, 0, "255:10:10.123", "255:10:10.123"},
	} {
		got := outcomeOf(converterFor(t, c.column, c.settings), records.Cell{Text: []byte(c.text), Kind: c.kind, Width: c.width})
		if !matches(got, c.want) {
			t.Errorf("%q of kind %d: got %q, want %q", c.text, c.kind, got, c.want)
		}
	}
}

func TestRules(t *testing.T) {
	ruled := func(r Rule) Settings { return Settings{Rules: map[string]Rule{"v": r}} }
	spellings{
		"0.01": {"0.01"}, "100.00": {"100"}, "NULL": {""}, "!less than 0.001": {"0", "-5"}, "!more than 1e2": {"100.01", "1000"},
	}.hold(t, moneyColumn, ruled(Rule{Min: "0.001", Max: "1e2"}))
	spellings{"-1e+06": {"-1e6"}, "!less": {"-1e7"}, "!more": {"1e-9"}}.hold(t, doubleColumn, ruled(Rule{Min: "-1000000", Max: "0"}))
	spellings{"2026-01-01": {"2026/1/1"}, "!less": {"2025/12/31"}}.hold(t, dateColumn, ruled(Rule{Min: "2026/1/1"}))
	spellings{"99:00:00": {"99:00"}, "!more": {"100:00:01"}, "!less": {"-0:01"}}.hold(t, Column{Type: Time}, ruled(Rule{Min: "0:00", Max: "100:00"}))
	spellings{"A1": {"A1"}, "!does not match": {"xA1", "A1x"}, "!required": {" ", "null"}}.hold(t, textColumn, ruled(Rule{Required: true, Pattern: `A\d|B`}))
	spellings{"2": {"02"}, "!one of 1, 2": {"3"}}.hold(t, intColumn, ruled(Rule{OneOf: Words{"1", "2"}}))

	value, err := NewValue(Column{Name: "n", Type: Integer}, Rule{Min: "1"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, problem := value.Convert("0"); problem == nil || problem.Message("zh") != `n "0" 不能小于 1` {
		t.Errorf("got %+v", problem)
	}
}

func TestEveryReasonIsWordedInBothLanguages(t *testing.T) {
	for reason := accepted + 1; reason <= Refused; reason++ {
		p := Problem{Column: "c", Value: "$detail", Reason: reason, Detail: "d"}
		if english, chinese := p.Message("en"), p.Message("zh"); english == "" || chinese == "" || english == chinese && reason != Refused {
			t.Errorf("reason %d: %q, %q", reason, english, chinese)
		}
	}
}
