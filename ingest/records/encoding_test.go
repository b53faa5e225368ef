package records

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"example.com/schedulerd/internal/testbed"
)

func encodeAs(t testing.TB, enc encoding.Encoding, text string) string {
	t.Helper()
	encoded, err := enc.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func inGB(t testing.TB, text string) string { return encodeAs(t, simplifiedchinese.GB18030, text) }

func TestEveryEncodingGivesTheSameRecords(t *testing.T) {
	// In GB18030, 東 and 珅 end in the byte for |, 乗 in that for \, and 𠀀 has four bytes.
	const text, want = "東|珅\r\n乗|𠀀€\n", "1:東¦珅 2:乗¦𠀀€"
	for data, name := range map[string]string{
		text:                   "utf-8",
		"\uFEFF" + text:        "utf-8",
		inGB(t, text):          "gb18030",
		inGB(t, "\uFEFF"+text): "gb18030",
		encodeAs(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), text): "utf-16le",
		encodeAs(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), text):    "utf-16be",
		encodeAs(t, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), text):       "utf-32le",
	} {
		wantRecords(t, data, Format{}, want)
		if f, err := New(t.Context(), strings.NewReader(data), int64(len(data)), Format{}); err != nil || f.Encoding() != name {
			t.Errorf("%q was not found to be %s: %v", data, name, err)
		}
	}
	wantRecords(t, inGB(t, text), Format{Encoding: "GBK"}, want)
	wantRecords(t, "\uFEFF"+text, Format{Encoding: "gbk"}, want)
	wantRecords(t, encodeAs(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), text), Format{Encoding: "utf-16le"}, want)
	wantRecords(t, encodeAs(t, traditionalchinese.Big5, "臺北|許\n"), Format{Encoding: "big5"}, "1:臺北¦許")
}

func TestTheWholeFileDecidesItsEncoding(t *testing.T) {
	var last string
	data := strings.Repeat("plain,ascii\n", 30_000) + inGB(t, "联通,1\n")
	if err := eachRecord(t.Context(), []byte(data), Format{}, 0, func(rec *Record) { last = describe(rec) }); err != nil || last != "30001:联通¦1" {
		t.Errorf("got %q, %v", last, err)
	}
	// The bytes of 小 are valid UTF-8 by chance; most lines decide.
	wantRecords(t, inGB(t, "小,1\n北京,2\n上海,3\n"), Format{}, "1:小¦1 2:北京¦2 3:上海¦3")
}

func TestBadBytesMarkTheirFieldAlone(t *testing.T) {
	for data, want := range map[string]string{
		"北京,1\n上海,2\na,b\xFFc\n":             "1:北京¦1 2:上海¦2 3:a¦b�c!",
		"\uFEFFa,\xB1\xB1\n":                 "1:a¦�!",
		"北京,\uFFFD\n":                        "1:北京¦�",
		inGB(t, "北京,\uFFFD\n"):               "1:北京¦�",
		inGB(t, "北京,1\n") + "\xB1,2\nx,\xB1": "1:北京¦1 2:�!¦2 3:x¦�!",
		inGB(t, "北京,1\n") + "\x81\x30\x81,2": "1:北京¦1 2:�0�!¦2",
		"\xFF\xFEa\x00,\x00\x00\xD8\n\x00b":  "1:a¦�! 2:�!",
		inGB(t, "北京,1\n天津,2\n") + "x,上海市区\n": "1:北京¦1 2:天津¦2 3:x¦�上海市区!",
	} {
		got, err := describeAll(t.Context(), data, Format{Delimiter: ","}, 0)
		if err != nil || got != want {
			t.Errorf("%q:\n got %q, %v\nwant %q", data, got, err, want)
		}
	}
	wantRecords(t, "a,\xFF\n", Format{Encoding: "big5"}, "1:a¦�!")
}

func TestRefusesTextThatTheRuleWouldMisread(t *testing.T) {
	western := encodeAs(t, charmap.Windows1252, "name,city\nMüller,Köln\nJosé,Málaga\n")
	_ = wantRefusal(t, western, Format{}, "windows-1252")
	for _, line := range []string{"MÜLLER,1\n", "O’Brien,1\n", "Škoda,1\n", "20°C,1\n"} {
		_ = wantRefusal(t, encodeAs(t, charmap.Windows1252, line), Format{}, "windows-1252")
	}
	wantRecords(t, inGB(t, "a東,1\n"), Format{}, "1:a東¦1")
	wantRecords(t, western, Format{Encoding: "latin1"}, "1:name¦city 2:Müller¦Köln 3:José¦Málaga")
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		_ = wantRefusal(t, encodeAs(t, unicode.UTF16(order, unicode.IgnoreBOM), "名称,地市\r\n东湖,武汉\r\n"), Format{}, "utf-16le")
	}
}

func TestGB18030AgreesWithItsSourceOnEveryCharacter(t *testing.T) {
	t.Parallel()
	var text strings.Builder
	for r := rune(1); r < 0x30000; r++ {
		if r < 0x10000 && utf8.ValidRune(r) || r%97 == 0 && r > 0xFFFF {
			text.WriteRune(r)
		}
	}
	encoded := encodeAs(t, encodingWithReplacement{simplifiedchinese.GB18030}, text.String())
	want, err := simplifiedchinese.GB18030.NewDecoder().String(encoded)
	if got, used := decodeGB18030(nil, []byte(encoded), true); err != nil || used != len(encoded) || string(got) != want {
		t.Errorf("decoded %d bytes to %d, want %d: %v", used, len(got), len(want), err)
	}
}

type encodingWithReplacement struct{ encoding.Encoding }

func (e encodingWithReplacement) NewEncoder() *encoding.Encoder {
	return encoding.ReplaceUnsupported(e.Encoding.NewEncoder())
}

func TestTownshipsSurviveGB18030WithPipes(t *testing.T) {
	t.Parallel()
	original, err := os.ReadFile(filepath.Join(testbed.Data(t, "divisions"), "streets.csv"))
	if err != nil {
		t.Fatal(err)
	}
	text := strings.NewReplacer(`"`, "", ",", "|").Replace(string(original))
	want := strings.Fields(text)
	rows := 0
	err = eachRecord(t.Context(), []byte(inGB(t, text)), Format{}, 0, func(rec *Record) {
		if len(rec.Cells) != 5 || rec.String() != want[rows] {
			t.Fatalf("got %s, want %s", describe(rec), want[rows])
		}
		rows++
	})
	if err != nil || rows != 41_353 {
		t.Errorf("read %d rows: %v", rows, err)
	}
}
