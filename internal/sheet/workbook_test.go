package sheet_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"example.com/schedulerd/ingest/records"
	"example.com/schedulerd/internal/sheet"
)

// readBack reads one sheet with the reader that uploads go through, by row number.
func readBack(t *testing.T, book []byte, name string) map[int][]records.Cell {
	t.Helper()
	file, err := records.New(t.Context(), bytes.NewReader(book), int64(len(book)), records.Format{Sheet: name})
	if err != nil {
		t.Fatal(err)
	}
	reader, err := file.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	rows := map[int][]records.Cell{}
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		for _, c := range record.Cells {
			c.Text = bytes.Clone(c.Text)
			rows[record.Line] = append(rows[record.Line], c)
		}
	}
	if err := errors.Join(reader.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
	return rows
}

func workbookOf(t *testing.T, rows ...[]sheet.Cell) []byte {
	t.Helper()
	var book bytes.Buffer
	finish(t, start(t, &book, sheet.XLSX, sheet.Layout{Columns: columns("a")}), rows...)
	return book.Bytes()
}

func TestEveryValueComesBackAsItWasWritten(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"_", "x", "_x000D", "_x005F_", "0041", "\r", "\n", "\x00", "\x1f", "\uffff", " ", "&amp;", "]]>", "东", "𠀀"})
	moments := rapid.Map(rapid.Int64Range(-2203891200000, 253402300799000), func(millis int64) string {
		return strings.TrimSuffix(strings.TrimSuffix(time.UnixMilli(millis).UTC().Format(time.DateTime+".000"), ".000"), " 00:00:00")
	})
	rows := rapid.Custom(func(t *rapid.T) []sheet.Cell {
		return []sheet.Cell{
			cell(sheet.Text, strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "pieces"), "")),
			cell(sheet.Text, rapid.StringN(1, 20, -1).Draw(t, "text")),
			cell(sheet.Number, rapid.StringMatching(`-?[1-9][0-9]{0,20}(\.[0-9]{0,8}[1-9])?`).Draw(t, "number")),
			cell(sheet.Date, moments.Draw(t, "moment")),
		}
	})
	written := make([][]sheet.Cell, 2000)
	for seed := range written {
		written[seed] = rows.Example(seed)
	}
	read := readBack(t, workbookOf(t, written...), "")
	for i, row := range written {
		for j, want := range row {
			if got := read[i+2][j]; !bytes.Equal(got.Text, want.Value) || (got.Kind == records.Date) != (want.Kind == sheet.Date) {
				t.Errorf("%q came back as %q, of kind %d", want.Value, got.Text, got.Kind)
			}
		}
	}
}

func TestUnreadableCellsStayUnreadable(t *testing.T) {
	got := readBack(t, workbookOf(t, []sheet.Cell{
		cell(sheet.Error, "110101199003071000"), cell(sheet.Error, "#DIV/0!"), cell(sheet.Error, strings.Repeat("x", 40_000)),
	}), "")[2]
	want := []records.Cell{
		{Text: []byte("110101199003071000"), Kind: records.Number},
		{Text: []byte("#DIV/0!"), Kind: records.Error},
		{Text: []byte("#VALUE!"), Kind: records.Error},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestATextTooLongForExcelIsReportedAndNotCut(t *testing.T) {
	var book bytes.Buffer
	w := start(t, &book, sheet.XLSX, sheet.Layout{Columns: columns("id", "备注")})
	for _, text := range []string{strings.Repeat("x", 32768), strings.Repeat("𠀀", 16384), strings.Repeat("\xff", 16383)} {
		err := w.Write([]sheet.Cell{cell(sheet.Number, "1"), cell(sheet.Text, text)})
		if tooLong, ok := errors.AsType[*sheet.TooLongError](err); !ok || *tooLong != (sheet.TooLongError{Row: 1, Column: "备注", Length: 32768}) {
			t.Errorf("%.3q... gave %v", text, err)
		}
	}
	longest := strings.Repeat("东", 32767)
	finish(t, w, []sheet.Cell{cell(sheet.Text, longest)})
	if rows := readBack(t, book.Bytes(), ""); len(rows) != 2 || rows[2][0].String() != longest {
		t.Errorf("read %d rows, or not the whole text", len(rows))
	}
}

func TestAFullSheetRollsOverWithItsHeader(t *testing.T) {
	t.Parallel()
	var book bytes.Buffer
	w := start(t, &book, sheet.XLSX, sheet.Layout{Name: strings.Repeat("长", 40), Columns: columns("n")})
	for range 1<<20 - 1 {
		if err := w.Write(nil); err != nil {
			t.Fatal(err)
		}
	}
	if w.Sheets() != 1 {
		t.Fatalf("rows that just fit took %d sheets", w.Sheets())
	}
	finish(t, w, []sheet.Cell{cell(sheet.Text, "next")})
	if got := fmt.Sprint(readBack(t, book.Bytes(), strings.Repeat("长", 25)+" (2)")); got != "map[1:[n] 2:[next]]" {
		t.Errorf("the second sheet holds %s", got)
	}
}

func TestOtherGoReadersAcceptTheJoinedStreams(t *testing.T) {
	rows := make([][]sheet.Cell, 8000)
	for i := range rows {
		rows[i] = []sheet.Cell{cell(sheet.Text, fmt.Sprint("row ", i))}
	}
	book := workbookOf(t, rows...)
	archive, err := zip.NewReader(bytes.NewReader(book), int64(len(book)))
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range archive.File {
		content, err := part.Open()
		if err == nil {
			_, err = io.ReadAll(content)
		}
		if err != nil {
			t.Errorf("%s: %v", part.Name, err)
		}
	}
	file, err := excelize.OpenReader(bytes.NewReader(book))
	if err != nil {
		t.Fatal(err)
	}
	if last, err := file.GetCellValue("Sheet1", "A8001"); last != "row 7999" {
		t.Errorf("the last cell is %q, %v", last, err)
	}
}
