package records

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"go.uber.org/goleak"
)

const oneBookRow = `<row><c><v>1</v></c></row>`

func TestSheetRowsKeepTheirOwnNumbersAndColumns(t *testing.T) {
	book := bookWithRows(`<row r="3"><c r="C3"><v>1</v></c><c><v>2</v></c><c r="F3" s="1"/></row><row/>` +
		`<row hidden="1"><c r="b5"><v>4</v></c><c r="A5"><v>3</v></c></row><row r="900"><c t="s"><v>0</v></c></row>`)
	if got, err := bookText(t, book.pack(t), Format{}); got != "3:||1|2 5:3|4 900:zero" || err != nil {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestTheFirstVisibleSheetIsReadUnlessOneIsNamed(t *testing.T) {
	book := bookWithRows(oneBookRow).withIndex(`<sheets><sheet name="Chart" r:id="d"/>` +
		`<sheet name="A&amp;B" state="veryHidden" r:id="a"/><sheet name="数据" state="visible" r:id="e"/></sheets>`).pack(t)
	for name, want := range map[string]string{"": "1:222", "数据": "1:222", "a&b": "1:1"} {
		if got, err := bookText(t, book, Format{Sheet: name}); got != want {
			t.Errorf("sheet %q read %q, %v", name, got, err)
		}
	}
	if _, err := bookText(t, book, Format{Sheet: "x"}); err == nil || !strings.Contains(err.Error(), `no sheet "x", only ["A&B" "数据"]`) {
		t.Errorf("an unknown sheet gave %v", err)
	}
}

func TestRowsThatRollOverToAnotherSheetAreNotDroppedInSilence(t *testing.T) {
	book := bookWithRows(`<row r="1048576"><c><v>1</v></c></row>`).
		withIndex(`<sheets><sheet name="a" r:id="a"/><sheet name="a (2)" r:id="e"/></sheets>`).pack(t)
	if _, err := bookText(t, book, Format{}); err == nil || !strings.Contains(err.Error(), `"a (2)"`) {
		t.Errorf("got %v", err)
	}
	if got, err := bookText(t, book, Format{Sheet: "a"}); got != "1048576:1" || err != nil {
		t.Errorf("by name, read %q, %v", got, err)
	}
}

func TestDamagedWorkbooksSayWhatIsWrong(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	rows := strings.Repeat(oneBookRow, 500)
	good := func() testBook { return bookWithRows(rows) }
	for _, c := range []struct {
		want   string
		packed []byte
	}{
		{"is cut short", good().with(testSheetPart, "<worksheet><sheetData>"+rows).pack(t)},
		{"is cut short", good().with(testSheetPart, "<worksheet><sheetData>"+rows+"<row r=").pack(t)},
		{"is cut short", good().with(testStringsPart, "<sst><si><t>a").pack(t)},
		{"is cut short", bookWithRows("<row><c><v>1</v></c>" + rows).pack(t)},
		{"do not match", bookWithRows("</row>" + rows).pack(t)},
		{"checksum", bytes.Replace(good().pack(t), []byte("<v>1</v>"), []byte("<v>7</v>"), 1)},
		{"checksum", bytes.Replace(good().pack(t), []byte("zero"), []byte("hero"), 1)},
		{"sheet Data is missing", good().without(testSheetPart).pack(t)},
		{"styles.xml is missing", good().without("xl/styles.xml").pack(t)},
		{"workbook.xml is missing", good().without("xl/workbook.xml").pack(t)},
		{"has no rows", good().with(testSheetPart, "<worksheet/>").pack(t)},
		{"text that is missing", bookWithRows(`<row><c t="s"><v>2</v></c></row>`).pack(t)},
		{"out of order", bookWithRows(`<row r="2"/><row r="2"/>`).pack(t)},
		{"misplaced cell", bookWithRows(`<row><c r="A1"><v>1</v></c><c r="A1"><v>2</v></c></row>`).pack(t)},
		{"stray &", bookWithRows(`<row><c t="str"><v>a & b</v></c></row>`).pack(t)},
		{"document type", good().with(testStringsPart, `<!DOCTYPE sst><sst/>`).pack(t)},
		{"no visible sheet", good().withIndex(`<sheets><sheet name="a" state="hidden" r:id="a"/></sheets>`).pack(t)},
		{".xlsb", good().with("_rels/.rels", `<r><l Type="a/officeDocument" Target="xl/workbook.bin"/></r>`).pack(t)},
		{"Word", good().with("_rels/.rels", `<r><l Type="a/officeDocument" Target="word/document.xml"/></r>`).pack(t)},
	} {
		_, err := bookText(t, c.packed, Format{})
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(Message(err, "zh"), "请") {
			t.Errorf("got %v, want %q, with advice in Chinese too", err, c.want)
		}
	}
}

func TestWorkbooksPastALimitAreRefused(t *testing.T) {
	megabyte := strings.Repeat("x", 1<<20)
	for name, book := range map[string]testBook{
		"columns":      bookWithRows(`<row><c r="XFE1"><v>1</v></c></row>`),
		"one cell":     bookWithRows(`<row><c t="str"><v>` + strings.Repeat(megabyte, 17) + `</v></c></row>`),
		"one row":      bookWithRows("<row>"+strings.Repeat(`<c t="s"><v>0</v></c>`, 17)+"</row>").with(testStringsPart, "<sst><si><t>"+megabyte+"</t></si></sst>"),
		"merges":       bookWithRows("").with(testSheetPart, "<s><sheetData/><mergeCells>"+strings.Repeat(`<mergeCell ref="A1:A2"/>`, maxPartEntries+1)+"</mergeCells></s>"),
		"cell formats": bookWithRows("").with("xl/styles.xml", "<s><cellXfs>"+strings.Repeat("<xf/>", maxPartEntries+1)+"</cellXfs></s>"),
	} {
		if _, err := bookText(t, book.pack(t), Format{}); !errors.Is(err, ErrLimit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAHugeIndexOrListOfStylesIsRefusedUnread(t *testing.T) {
	huge := &zip.File{FileHeader: zip.FileHeader{Name: "xl/styles.xml", UncompressedSize64: 128<<20 + 1}}
	if _, err := readCellFormats(t.Context(), huge); !errors.Is(err, ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func TestASmallWorkbookCannotExpandPastTheUnpackedLimit(t *testing.T) {
	for name, book := range map[string]testBook{
		"gaps": bookWithRows(strings.Repeat(`<row><c r="XFD1"><v>1</v></c></row>`, 5)),
		"repeats": bookWithRows(strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 200)).
			with(testStringsPart, "<sst><si><t>"+strings.Repeat("x", 10_000)+"</t></si></sst>"),
	} {
		if _, err := bookText(t, book.pack(t), Format{MaxUnpacked: 1 << 20}); !errors.Is(err, ErrLimit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func openTestArchive(t testing.TB, book testBook) *zip.Reader {
	t.Helper()
	packed := book.pack(t)
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func TestCancellingStopsASheetMidway(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	ctx, cancel := context.WithCancelCause(t.Context())
	file := File{workbook: openTestArchive(t, bookWithRows(strings.Repeat("<!--"+strings.Repeat(" ", 999)+"-->", 5000)))}
	sheet, err := file.openSheet(ctx)
	if err != nil {
		t.Fatal(err)
	}
	stopped := errors.New("stopped")
	cancel(stopped)
	if err := errors.Join(sheet.next(new(Record)), sheet.close()); !errors.Is(err, stopped) {
		t.Errorf("got %v", err)
	}
}

func TestSharedStringsPastTheirMemoryComeBackFromDisk(t *testing.T) {
	const count, memory = 6000, 10_000
	text := func(i int) string { return strings.Repeat(fmt.Sprint(i, "号"), i%400) } // more than the cache holds
	var part strings.Builder
	for i := range count {
		fmt.Fprintf(&part, "<si><t>%s</t></si>", text(i))
	}
	file := openTestArchive(t, testBook{"strings": "<sst>" + part.String() + "</sst>"}).File[0]
	table, err := readSharedStrings(t.Context(), file, memory)
	if err != nil {
		t.Fatal(err)
	}
	if held := cap(table.text) + 4*cap(table.ends); table.count != count || held > 2*memory {
		t.Errorf("%d strings hold %d bytes", table.count, held)
	}
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(count) { //nolint:gosec // a repeatable order
		if got, err := table.appendTo(nil, i); err != nil || string(got) != text(i) {
			t.Fatalf("string %d is %.20q, %v", i, got, err)
		}
	}
	if err := table.close(); err != nil {
		t.Error(err)
	}
}

func FuzzSheet(f *testing.F) {
	seed := bookWithRows("")
	for _, rows := range []string{
		`<row r="2"><c r="B2" s="1"><v>45356.5</v></c><c t="s"><v>1</v></c><c s="4"><f>1</f><v>1E3</v></c></row>`,
		`<row><c t="inlineStr"><is><r><t>a&lt;_x000D_</t></r><t><![CDATA[b]]></t></is></c><c t='d'><v>PT1H</v></c></row>`,
	} {
		f.Add(rows, seed[testStringsPart], seed["xl/styles.xml"])
	}
	f.Fuzz(func(t *testing.T, rows, shared, styles string) {
		line := 0
		err := eachBookRow(t, bookWithRows(rows).with(testStringsPart, shared).with("xl/styles.xml", styles).pack(t), Format{}, func(r *Record) {
			if r.Line <= line || len(r.Cells) > MaxFields || !utf8.ValidString(r.String()) {
				t.Errorf("after row %d came row %d: %q", line, r.Line, r)
			}
			line = r.Line
		})
		if _, worded := errors.AsType[*FileError](err); err != nil && !worded {
			t.Errorf("an error that is not for users: %v", err)
		}
	})
}
