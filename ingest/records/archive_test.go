package records

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
)

func gzipped(t testing.TB, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := io.WriteString(w, text); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	return out.String()
}

// zipped takes pairs of a name and its content.
func zipped(t testing.TB, pairs ...string) string {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i+1 < len(pairs); i += 2 {
		w, err := archive.Create(pairs[i])
		if err == nil {
			_, err = io.WriteString(w, pairs[i+1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestOpensArchivesByTheirContent(t *testing.T) {
	const want = "1:东湖¦1 2:西湖¦2"
	text := inGB(t, "东湖|1\n西湖|2\n")
	for _, data := range []string{
		gzipped(t, text),
		gzipped(t, text[:3]) + gzipped(t, text[3:]),
		zipped(t, "out/", "", "out/a.csv", text, "__MACOSX/out/._a.csv", "junk", ".DS_Store", "junk"),
		zipped(t, "../a.csv.gz", gzipped(t, text)),
		gzipped(t, zipped(t, "a.csv", text)),
	} {
		wantRecords(t, data, Format{}, want)
	}
	two := zipped(t, "readme.txt", "hello", inGB(t, "数据/基站.csv"), text)
	wantRecords(t, two, Format{Member: "基站*"}, want)
	_ = wantRefusal(t, two, Format{}, "holds 2 files (readme.txt, 数据/基站.csv); set member")
	_ = wantRefusal(t, two, Format{Member: "*.dat"}, "matches 0")
}

func TestAnArchiveCutAnywhereIsAnError(t *testing.T) {
	text := strings.Repeat("a,1\n", 40)
	for _, whole := range []string{gzipped(t, text), zipped(t, "a.csv", text)} {
		for n := 4; n < len(whole); n++ {
			_ = wantRefusal(t, whole[:n], Format{}, "damaged or cut short")
		}
	}
}

func TestADamagedArchiveIsRefusedBeforeItsFirstRow(t *testing.T) {
	long := gzipped(t, strings.Repeat("a,1\n", headSize))
	for _, data := range []string{long[:len(long)-5], long[:len(long)-8] + "CRC!" + long[len(long)-4:]} {
		for _, encoding := range []string{"", "gbk"} {
			_, err := New(t.Context(), strings.NewReader(data), int64(len(data)), Format{Encoding: encoding})
			if err == nil || !strings.Contains(err.Error(), "damaged or cut short") {
				t.Errorf("with encoding %q: got %v", encoding, err)
			}
		}
	}
}

func TestRefusesArchivesPastTheLimits(t *testing.T) {
	text := strings.Repeat("a,1\n", 256)
	for _, data := range []string{gzipped(t, text), zipped(t, "a.csv", text)} {
		if _, err := describeAll(t.Context(), data, Format{MaxUnpacked: 1024}, 0); err != nil {
			t.Errorf("at the limit: %v", err)
		}
		if err := wantRefusal(t, data, Format{MaxUnpacked: 1023}, "raise max_unpacked"); !errors.Is(err, ErrLimit) {
			t.Errorf("%v is not ErrLimit", err)
		}
	}
	_ = wantRefusal(t, gzipped(t, gzipped(t, gzipped(t, text))), Format{}, "nested")
	for packed, want := range map[int64]int64{1: 256 << 20, 10 << 20: 2000 << 20, 1 << 30: DefaultMaxUnpacked} {
		if got := unpackedLimit(0, packed); got != want {
			t.Errorf("%d bytes may unpack to %d, want %d", packed, got, want)
		}
	}
}

func TestSaysWhatAFileIsWhenItCannotBeRead(t *testing.T) {
	locked := []byte(zipped(t, "a.csv", "a,b"))
	locked[bytes.Index(locked, []byte("PK\x01\x02"))+8] |= 1
	for data, want := range map[string]string{
		"\uFEFF\r\n<html xmlns:x=\"urn\"><table>":                "HTML",
		"<table border=1><tr>":                                   "HTML",
		"<?xml version=\"1.0\"?><Workbook>":                      "XML",
		"\xFF\xFE<\x00h\x00t\x00m\x00l\x00>\x00":                 "HTML",
		compoundFileMagic:                                        ".xls",
		"%PDF-1.7":                                               "PDF",
		"Rar!\x1A\x07\x00":                                       "RAR",
		strings.Repeat("\x00\x05\x06x", 20):                      "not text",
		gzipped(t, strings.Repeat("\x00", 257)+"ustar\x0000"):    "tar",
		zipped(t, "mimetype", "", "content.xml", "", "more", ""): ".ods",
		zipped(t):      "holds no file",
		string(locked): "password",
	} {
		_ = wantRefusal(t, data, Format{}, want)
	}
	wantRecords(t, "<b>,<table>\nPK,1\n", Format{}, "1:<b>¦<table> 2:PK¦1")
}
