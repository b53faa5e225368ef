package sheet_test

import (
	"io"
	"testing"

	"example.com/schedulerd/internal/sheet"
)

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

func writeRows(t testing.TB, out io.Writer, format sheet.Format, layout sheet.Layout, rows ...[]sheet.Cell) {
	t.Helper()
	w, err := sheet.NewWriter(out, format, layout)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Discard()
	for _, row := range rows {
		if err := w.Write(row); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}
