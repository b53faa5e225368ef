package sheet_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"example.com/schedulerd/internal/sheet"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func cell(kind sheet.Kind, value string) sheet.Cell {
	return sheet.Cell{Kind: kind, Value: []byte(value)}
}

func columns(names ...string) []sheet.Column {
	list := make([]sheet.Column, len(names))
	for i, name := range names {
		list[i].Name = name
	}
	return list
}

func start(t testing.TB, out io.Writer, format sheet.Format, layout sheet.Layout) *sheet.Writer {
	t.Helper()
	w, err := sheet.NewWriter(out, format, layout)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Discard)
	return w
}

func finish(t testing.TB, w *sheet.Writer, rows ...[]sheet.Cell) {
	t.Helper()
	for _, row := range rows {
		if err := w.Write(row); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}

// save writes a file in the format that its name ends in, and returns its path.
func save(t *testing.T, name string, layout sheet.Layout, rows ...[]sheet.Cell) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), name))
	if err != nil {
		t.Fatal(err)
	}
	finish(t, start(t, file, sheet.Format(filepath.Ext(name)[1:]), layout), rows...)
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteIsReported(t *testing.T) {
	for _, format := range []sheet.Format{sheet.XLSX, sheet.CSV} {
		w := start(t, fullDisk{}, format, sheet.Layout{Columns: columns("a")})
		if err := w.Close(); !errors.Is(err, errFull) {
			t.Errorf("%s: Close gave %v", format, err)
		}
		if w.Write(nil) == nil || w.Close() == nil {
			t.Errorf("%s: a closed writer took more", format)
		}
	}
}

func TestTheSpoolHasNoNameToLeaveBehind(t *testing.T) {
	dir := t.TempDir()
	start(t, io.Discard, sheet.XLSX, sheet.Layout{TempDir: dir})
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("found %v, %v", left, err)
	}
	if _, err := sheet.NewWriter(io.Discard, sheet.XLSX, sheet.Layout{TempDir: dir + "/gone"}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing folder gave %v", err)
	}
}

func TestRowsCostNoMemory(t *testing.T) {
	row := []sheet.Cell{
		cell(sheet.Text, "东湖 <&>"), cell(sheet.Number, "-12.50"), cell(sheet.Float, "0.1"),
		cell(sheet.Date, "2026-03-04 05:06:07"), cell(sheet.Bool, "1"),
	}
	for _, format := range []sheet.Format{sheet.XLSX, sheet.CSV} {
		w := start(t, io.Discard, format, sheet.Layout{})
		write := func() {
			if err := w.Write(row); err != nil {
				t.Fatal(err)
			}
		}
		if allocations := testing.AllocsPerRun(5000, write); allocations > 0 {
			t.Errorf("%s: %v allocations a row", format, allocations)
		}
	}
}

func TestARowWiderThanASheetIsRefused(t *testing.T) {
	w := start(t, io.Discard, sheet.XLSX, sheet.Layout{})
	if err := w.Write(make([]sheet.Cell, 16385)); err == nil || !strings.Contains(err.Error(), "use format csv") {
		t.Errorf("got %v", err)
	}
	finish(t, w, make([]sheet.Cell, 16384))
}

func TestDatabaseTypesHaveKinds(t *testing.T) {
	for name, want := range map[string]sheet.Kind{
		"UNSIGNED BIGINT": sheet.Number, "decimal(10,2)": sheet.Number, "INT UNSIGNED": sheet.Number,
		"DOUBLE PRECISION": sheet.Float, "DATETIME(3)": sheet.Date, "TIME": sheet.Date,
		"boolean": sheet.Bool, "VARCHAR": sheet.Text, "POINT": sheet.Text, "": sheet.Text,
	} {
		if got := sheet.KindOf(name); got != want {
			t.Errorf("%q is kind %d, want %d", name, got, want)
		}
	}
}

func TestFormatsAreNamedInAnyCase(t *testing.T) {
	for name, want := range map[string]sheet.Format{"": sheet.XLSX, "XLSX": sheet.XLSX, "Csv": sheet.CSV, "xls": ""} {
		if got, err := sheet.ParseFormat(name); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v", name, got, err)
		}
	}
}
