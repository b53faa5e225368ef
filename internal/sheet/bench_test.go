package sheet_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"example.com/schedulerd/internal/sheet"
)

type countingWriter int

func (c *countingWriter) Write(p []byte) (int, error) {
	*c += countingWriter(len(p))
	return len(p), nil
}

func BenchmarkWrite(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // repeatable data
	rows := make([][]sheet.Cell, 50_000)
	for i := range rows {
		rows[i] = []sheet.Cell{
			cell(sheet.Number, fmt.Sprint(i)),
			cell(sheet.Text, fmt.Sprintf("SKU-%08d", i)),
			cell(sheet.Text, fmt.Sprintf("东湖宾馆 %d 号", random.IntN(50_000))),
			cell(sheet.Number, fmt.Sprintf("%d.%02d", random.IntN(10_000), random.IntN(100))),
			cell(sheet.Date, fmt.Sprintf("2026-03-%02d 05:%02d:07", 1+random.IntN(28), random.IntN(60))),
		}
	}
	for _, format := range []sheet.Format{sheet.XLSX, sheet.CSV} {
		b.Run(string(format), func(b *testing.B) {
			var size countingWriter
			for b.Loop() {
				size = 0
				finish(b, start(b, &size, format, sheet.Layout{Columns: columns("id", "sku", "name", "price", "at")}), rows...)
			}
			b.ReportMetric(float64(size), "file-bytes")
		})
	}
}
