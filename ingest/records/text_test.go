package records

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/schedulerd/internal/testbed"
)

// eachRecord reads data whole. A blockSize other than 0 forces the window's size.
func eachRecord(ctx context.Context, data []byte, format Format, blockSize int, visit func(*Record)) (err error) {
	f, err := New(ctx, bytes.NewReader(data), int64(len(data)), format)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if blockSize > 0 {
		f.blockSize = blockSize
	}
	r, err := f.Read(ctx)
	if err != nil {
		return err
	}
	for {
		rec, err := r.Next()
		if errors.Is(err, io.EOF) {
			return r.Close()
		} else if err != nil {
			return errors.Join(err, r.Close())
		}
		visit(rec)
	}
}

// describe spells a record as "2:a¦b", with "!" after a field that was misread.
func describe(rec *Record) string {
	texts := rec.Strings()
	for i, c := range rec.Cells {
		if c.Kind == Undecodable || rec.BadQuote == i+1 {
			texts[i] += "!"
		}
	}
	return fmt.Sprintf("%d:%s", rec.Line, strings.Join(texts, "¦"))
}

func describeAll(ctx context.Context, data string, format Format, blockSize int) (string, error) {
	var lines []string
	err := eachRecord(ctx, []byte(data), format, blockSize, func(rec *Record) { lines = append(lines, describe(rec)) })
	return strings.Join(lines, " "), err
}

// wantRecords also reads with tiny windows, so that every construct is cut by a window's edge.
func wantRecords(t *testing.T, data string, format Format, want string) {
	t.Helper()
	for _, blockSize := range []int{0, 5, 6, 7} {
		if got, err := describeAll(t.Context(), data, format, blockSize); err != nil || got != want {
			t.Errorf("%q in blocks of %d:\n got %q, %v\nwant %q", data, blockSize, got, err, want)
			return
		}
	}
}

func wantRefusal(t *testing.T, data string, format Format, want string) error {
	t.Helper()
	_, err := describeAll(t.Context(), data, format, 0)
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("%.60q: got error %v, want one with %q", data, err, want)
	}
	if chinese := Message(err, "zh-CN"); chinese == err.Error() || strings.Contains(chinese+err.Error(), "%!") {
		t.Errorf("badly worded: %q, %q", err, chinese)
	}
	return err
}

func TestSplitsFilesAsPeopleSaveThem(t *testing.T) {
	for name, c := range map[string]struct {
		data   string
		format Format
		want   string
	}{
		"no last line end":       {"a,b\n1,2", Format{}, "1:a¦b 2:1¦2"},
		"CRLF":                   {"a,b\r\n1,2\r\n", Format{}, "1:a¦b 2:1¦2"},
		"CR alone":               {"a,b\r1,2\r", Format{}, "1:a¦b 2:1¦2"},
		"mixed line ends":        {"a,b\r\n1,2\n3,4\r5,6", Format{}, "1:a¦b 2:1¦2 3:3¦4 4:5¦6"},
		"empty rows":             {"\na,b\n\n,\n  ,\u3000\n\"\",\"\"\n1,2\n\n", Format{}, "2:a¦b 7:1¦2"},
		"Ctrl-Z":                 {"a,b\r\n1,2\r\n\x1A", Format{}, "1:a¦b 2:1¦2"},
		"nothing":                {"", Format{}, ""},
		"only a BOM":             {"\uFEFF", Format{}, ""},
		"long delimiter":         {"a|+|b|c\n\"1|+|\"|+|2", Format{Delimiter: "|+|"}, "1:a¦b|c 2:1|+|¦2"},
		"Chinese delimiter":      {"甲，乙\n1，2", Format{Delimiter: "，"}, "1:甲¦乙 2:1¦2"},
		"tab as YAML leaves it":  {"a\t\t\"b\"", Format{Delimiter: `\t`}, "1:a¦¦b"},
		"sep line":               {"sep=;\r\na,b;c\r\n", Format{}, "2:a,b¦c"},
		"quoted sep line":        {"\uFEFF\"sep=,\"\na;b,c\n", Format{}, "2:a;b¦c"},
		"setting over sep line":  {"sep=;\na,b;c\n", Format{Delimiter: ","}, "2:a¦b;c"},
		"skipped lines":          {"Report \"x\n\"\na,b\n", Format{SkipLines: new(2)}, "3:a¦b"},
		"all skipped":            {"a,b\n", Format{SkipLines: new(5)}, ""},
		"quote inside a field":   {"5\" disk,a\"b\"\n", Format{}, "1:5\" disk¦a\"b\""},
		"padding around quotes":  {"a, \"b,c\" ,d\n", Format{}, "1:a¦b,c¦d"},
		"line ends in quotes":    {"\"a\r\nb\nc\",1\nd,2\n", Format{}, "1:a\r\nb\nc¦1 4:d¦2"},
		"doubled quotes":         {`"""a""","b""",""""` + "\n", Format{}, `1:"a"¦b"¦"`},
		"quotes off":             {"\"a,b\"\n\"c,d\n", Format{Quote: "none"}, "1:\"a¦b\" 2:\"c¦d"},
		"another quote":          {"'a,''b',\"c\n", Format{Quote: "'"}, "1:a,'b¦\"c"},
		"unclosed quote":         {"1,\"a\n2,b\n3,c\n", Format{}, "1:1¦\"a! 2:2¦b 3:3¦c"},
		"closed lines later":     {"1,\"a\n2,b\n3,\"c\"\n", Format{}, "1:1¦\"a! 2:2¦b 3:3¦c"},
		"text after a quote":     {"\"Big\" Hotel,1\nb,2", Format{}, "1:\"Big\" Hotel!¦1 2:b¦2"},
		"trailer":                {"a,1\nb,2\nEND\n\n", Format{Trailer: &Trailer{Lines: 1}}, "1:a¦1 2:b¦2"},
		"trailer that counts":    {"a,1\nb,2\n--\nrows=002\n", Format{Trailer: &Trailer{Lines: 2, Count: `^rows=(\d+)$`}}, "1:a¦1 2:b¦2"},
		"count includes trailer": {"a,1\nT,2\n", Format{Trailer: &Trailer{Count: `T,(\d+)`, CountIncludes: 1}}, "1:a¦1"},
	} {
		t.Run(name, func(t *testing.T) { wantRecords(t, c.data, c.format, c.want) })
	}
}

func TestTrailerCatchesAFileCutShort(t *testing.T) {
	format := Format{Trailer: &Trailer{Count: `^TOTAL (\d+)`}}
	for data, want := range map[string]string{
		"a,1\nTOTAL 2\n": "line 2: the trailer counts 2 rows, but the file has 1",
		"a,1\nb,2\n":     `line 2: "b,2" does not match trailer.count`,
		"":               "ends before its trailer",
	} {
		_ = wantRefusal(t, data, format, want)
	}
}

func TestGuessesTheDelimiter(t *testing.T) {
	for data, want := range map[string]string{
		"a,b\n1,2\n":                          ",",
		"a;b\n1,5;2,5\n":                      ";",
		"1,5;2,5\n3,5;4,5\n":                  ";",
		"a\tb\nx, y\tz\n":                     "\t",
		"Report, March\n\na|b|c\n1|2|3\n":     "|",
		"One\nTwo\nThree\na;b\n1;2\n":         ";",
		"a||b||c\n1||2||3\n":                  "||",
		"a||c\n1|2|3\n":                       "|",
		"a|+|b\n1|+|2\n":                      "|+|",
		"a@|@b\n1@|@2\n":                      "@|@",
		"a^b\n1^2\n":                          "^",
		"a\x01b\n1\x012\n":                    "\x01",
		"name,tags\nx,a;b\ny,c;d\n":           ",",
		"name,tags\nx,\"a;b;c\"\n":            ",",
		"ann@example.com\nbo@example.com\n":   ",",
		"note\nplain\nplain\nthis; or that\n": ",",
	} {
		f, err := New(t.Context(), strings.NewReader(data), int64(len(data)), Format{})
		if err != nil {
			t.Fatal(err)
		}
		if got := f.Delimiters()[0]; got != want {
			t.Errorf("%q: got %q, want %q", data, got, want)
		}
	}
}

func TestReadsCSVSpectrum(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testbed.Data(t, "csv-spectrum"), "*.csv"))
	if len(paths) < 11 {
		t.Fatalf("found only %d cases", len(paths))
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		expected, jsonErr := os.ReadFile(strings.TrimSuffix(path, "csv") + "json")
		var got, want []map[string]string
		if err := errors.Join(err, jsonErr, json.Unmarshal(expected, &want)); err != nil {
			t.Fatal(err)
		}
		var header []string
		err = eachRecord(t.Context(), data, Format{}, 0, func(rec *Record) {
			if header == nil {
				header = rec.Strings()
				return
			}
			row := map[string]string{}
			for i, text := range rec.Strings() {
				row[header[i]] = text
			}
			got = append(got, row)
		})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", filepath.Base(path), err, diff)
		}
	}
}

func TestRefusesRecordsPastTheLimits(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", MaxRecordBytes)
	named := Format{Encoding: "utf-8", Delimiter: ","}
	for _, c := range []struct {
		data   string
		format Format
		want   string
	}{
		{long + long[:2*maxBlockSize], Format{Delimiter: ","}, "a line is longer than the limit of 16MB"},
		{"a\n" + long + "x\n", named, "line 2 is longer than the limit of 16MB"},
		{"\"a\n" + long + "\n", named, "line 1 opens a quote"},
		{strings.Repeat("a,", MaxFields), named, "more than the limit of 16384 fields"},
		{strings.Repeat(`"a",`, MaxFields), named, "more than the limit of 16384 fields"},
		// Each line closes a quote and opens one, so each starts a scan to the end.
		{strings.Repeat(long[:4000]+"\",\"y\n", 1000), named, "quotes do not pair up"},
	} {
		if err := wantRefusal(t, c.data, c.format, c.want); !errors.Is(err, ErrLimit) {
			t.Errorf("%v is not ErrLimit", err)
		}
	}
	for data, want := range map[string]int{long + "\r\n": 1, strings.Repeat("a,", MaxFields-1): MaxFields} {
		got := 0
		if err := eachRecord(t.Context(), []byte(data), named, 0, func(rec *Record) { got = len(rec.Cells) }); err != nil || got != want {
			t.Errorf("at the limit: %d fields, %v; want %d", got, err, want)
		}
	}
}

func TestReadingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	stopped, rows := errors.New("stopped"), 0
	err := eachRecord(ctx, bytes.Repeat([]byte("a,b\n"), 5000), Format{}, 0, func(*Record) { rows++; cancel(stopped) })
	if !errors.Is(err, stopped) || rows > 1000 {
		t.Errorf("got %v after %d rows", err, rows)
	}
}

func TestProgressFollowsTheRows(t *testing.T) {
	data := strings.Repeat("a,b\n", 100)
	f, err := New(t.Context(), strings.NewReader(data), int64(len(data)), Format{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := f.Read(t.Context())
	for i := 0; i < 50 && err == nil; i++ {
		_, err = r.Next()
	}
	if done, total := r.Progress(); err != nil || done != 200 || total != 400 {
		t.Errorf("halfway: %d of %d, %v", done, total, err)
	}
}

func TestTrimRemovesPastedSpacesOnly(t *testing.T) {
	for text, want := range map[string]string{
		" a b\t": "a b", "\u3000东\u00A0": "东", "x\u200B": "x", "\uFEFFx": "x", "à": "à", "。": "。", "𠀀": "𠀀", " ": "", "a\u0085": "a",
	} {
		if got := Trim([]byte(text)); string(got) != want || got == nil {
			t.Errorf("Trim(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFormatNamesTheSettingThatIsWrong(t *testing.T) {
	for want, format := range map[string]Format{
		"encoding:": {Encoding: "ansi"}, "quote:": {Quote: "“"}, "delimiter: a line": {Delimiter: "\n"},
		"delimiter: \"": {Delimiter: `","`}, "skip_lines:": {SkipLines: new(-1)}, "member:": {Member: "["},
		`delimiter: "\x82" is not`: {Delimiter: "\x82"},
		"trailer.lines:":           {Trailer: &Trailer{Lines: -1}}, "trailer.count:": {Trailer: &Trailer{Count: "("}},
	} {
		if err := format.Validate(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSizeReadsUnits(t *testing.T) {
	for text, want := range map[string]Size{"10": 10, "2KB": 2048, "1.5 GiB": 3 << 29, "3m": 3 << 20, "big": -1, "-1": -1, "NaN": -1} {
		got := Size(-1)
		if err := got.UnmarshalText([]byte(text)); got != want || (err != nil) != (want < 0) {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
}
