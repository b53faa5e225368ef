package records

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzSplitter holds that any bytes give valid text or an error, and that where
// the window's edges fall changes nothing.
func FuzzSplitter(f *testing.F) {
	for _, seed := range []string{
		"a,b\r\n\"c\"\"\n\",d", "\"a\nb,c\n\"x", "sep=;\na;b", "\xFF\xFEa\x00\x00\xD8", "\x96||\x81\x30\x81\x30\r", " \"a\" ,\x1A",
		gzipped(f, "a|b\n"), zipped(f, "a.csv", "a\tb"), compoundFileMagic + strings.Repeat("\xFF", 60),
	} {
		f.Add([]byte(seed), "", uint8(0))
		f.Add([]byte(seed), "||", uint8(3))
	}
	f.Fuzz(func(t *testing.T, data []byte, delimiter string, blockSize uint8) {
		// Naming the encoding of some inputs keeps the rule from refusing them first.
		format := Format{Delimiter: delimiter, Encoding: []string{"", "utf-8", "gbk", "utf-16le"}[blockSize%4], MaxUnpacked: 1 << 20}
		want, wantErr := describeAll(t.Context(), string(data), format, 0)
		got, gotErr := describeAll(t.Context(), string(data), format, 5+int(blockSize/4))
		if !utf8.ValidString(want) {
			t.Fatalf("%q is not UTF-8", want)
		}
		if (gotErr == nil) != (wantErr == nil) || gotErr == nil && got != want {
			t.Fatalf("small blocks give %q, %v; large give %q, %v", got, gotErr, want, wantErr)
		}
	})
}

func TestReadsBackWhateverEncodingCSVWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // seeded, so that a failure repeats
	pieces := []string{"a", "東", "|", `"`, "\n", " ", "𠀀", ",", `\`}
	for range 300 {
		var want [][]string
		for row := range 1 + random.IntN(5) {
			fields := []string{fmt.Sprint("北京", row)}
			for range random.IntN(4) {
				var field strings.Builder
				for range random.IntN(6) {
					field.WriteString(pieces[random.IntN(len(pieces))])
				}
				fields = append(fields, field.String())
			}
			want = append(want, fields)
		}
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma = '|'
		if err := w.WriteAll(want); err != nil {
			t.Fatal(err)
		}
		for _, data := range []string{text.String(), inGB(t, text.String())} {
			var got [][]string
			err := eachRecord(t.Context(), []byte(data), Format{Delimiter: "|"}, 5+random.IntN(20), func(rec *Record) { got = append(got, rec.Strings()) })
			if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("%q: got %q, %v; want %q", data, got, err, want)
			}
		}
	}
}
