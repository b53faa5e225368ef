package convert

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/schedulerd/ingest/records"
)

func guessFrom(t *testing.T, data string) *Guessed {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sample")
	if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
		t.Fatal(err)
	}
	g, err := Guess(t.Context(), path, records.Format{})
	if err != nil {
		t.Fatalf("%q: %v", data, err)
	}
	return g
}

func TestGuessesTheNarrowestTypeThatLosesNothing(t *testing.T) {
	short := Column{MaxChars: 64}
	for values, want := range map[string]Column{
		"v|1|-20|null":                     {Type: Integer},
		"v|1.5|1,234.125":                  {Type: Decimal, Precision: 18, Scale: 3},
		"v|5.00|6.00":                      {Type: Decimal, Precision: 18, Scale: 2},
		"v|1,5|1.234,5":                    {Type: Decimal, Precision: 18, Scale: 2},
		"v|1e-12|0.5":                      {Type: Double},
		"v|true|FALSE":                     {Type: Bool},
		"v|2026/3/4|2026-03-05":            {Type: Date},
		"v|2026/3/4|2026-03-05 1:02:03.45": {Type: DateTime, Scale: 3},
		"v|3/4/2026|13/4/2026":             {Type: Date},
		"v|10:30|9:05:01":                  {Type: Time},
		"start_date|20260304":              {Type: Date},
		"v|20260304":                       {Type: Integer},
		"v|3/4/2026|5/6/2026":              short,
		"v|12|007":                         short,
		"v|13800138000":                    short,
		"邮编|430070":                        short,
		"v|Y|N":                            short,
		"v|" + strings.Repeat("长", 100):    {MaxChars: 255},
		"v|" + strings.Repeat("长", 200):    {},
	} {
		var data strings.Builder
		for i, value := range strings.Split(values, "|") {
			fmt.Fprintf(&data, "k%d\t%s\n", i, value)
		}
		g := guessFrom(t, data.String())
		got := g.Columns[1]
		if want.Name, want.Nullable = got.Name, true; fmt.Sprint(got) != fmt.Sprint(want) || strings.Contains(fmt.Sprint(g.Notes), "fail") {
			t.Errorf("%s: got %+v, want %+v; notes %q", values, got, want, g.Notes)
		}
	}
}

func TestGuessesHowASampleIsFramed(t *testing.T) {
	for data, want := range map[string]string{
		"Report\n\nCell ID;stationName;名称\n1;a;b\n": "by name [cell_id station_name 名称] key=cell_id rows=1",
		"Who,,Sums,\na,b,c,d\nx,y,1,2\n":            "by name [a b c d] key=a rows=1",
		"a,b,c\n1,2,3\n4,5,6\n公共,2":                 "by name [a b c] key=a rows=2 fails",
		"a,b,\n1,2,\n1,3,\n":                        "by name [a b] key= rows=2",
		"k,n\nab,1\nAB,2\n":                         "by name [k n] key= rows=2",
		"Report\n东湖|5|null\n西湖|6|null\n":            "by position [column1 column2 column3] key= rows=2 skip=1",
		"x,x,,2nd\n1,2,3,4\n":                       "by position [x x_2 column3 c2nd] key=x rows=1",
		"a,b\n1,2\n3,4\nTOTAL=2\n":                  `by name [a b] key=a rows=2 trailer=^TOTAL=(\d+)`,
		"a,b\n1,2\n3,4\n合计,6\n":                     "by name [a b] key=a rows=2 trailer=",
		"a,b\n1,2\n3,4\n5":                          "by name [a b] key=a rows=2 fails",
	} {
		g := guessFrom(t, data)
		s := g.Settings
		got := fmt.Sprintf("by %s %v key=%s rows=%d", map[bool]string{true: "position", false: "name"}[s.Columns.ByPosition], s.Columns.Names(), g.Key, g.Rows)
		if s.SkipLines != nil {
			got += fmt.Sprint(" skip=", *s.SkipLines)
		}
		if s.Trailer != nil {
			got += " trailer=" + s.Trailer.Count
		}
		if strings.Contains(fmt.Sprint(g.Notes), "will fail") {
			got += " fails"
		}
		if got != want {
			t.Errorf("%q:\n got %s\nwant %s", data, got, want)
		}
	}
}
