package convert

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const mixedSettings = "header: false\ncolumns: [id, name, city, lac, lon, power, updated]"

func mixedTable() Target {
	return Target{Columns: []Column{
		{Name: "id", Type: Integer},
		{Name: "name", MaxChars: 64},
		{Name: "city", MaxChars: 32},
		{Name: "lac", Type: Integer, Bits: 32, Nullable: true},
		{Name: "lon", Type: Decimal, Precision: 9, Scale: 6},
		{Name: "power", Type: Double},
		{Name: "updated", Type: DateTime},
	}}
}

const (
	plainRow  = "%d|东湖宾馆中心机房-H%d|武汉市|%d|114.%06d|%d.5|2026-03-%02d 10:20:30\n"
	quotedRow = `%d|"东湖宾馆""中心""机房-H%d"|"武汉市"|"%d"|"114.%06d"|"%d.5"|"2026/3/%d 10:20"` + "\r\n"
)

func mixedFile(layout string, rows int) string {
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, layout, 1_000_000+i, i%9973, i%65536, i*7919%1_000_000, i%97, 1+i%28)
	}
	return text.String()
}

func TestAGoodRowAllocatesNothing(t *testing.T) {
	for _, layout := range []string{plainRow, quotedRow} {
		r, err := openRows(t.Context(), mixedSettings+"\ntrailer: 1", mixedTable(), inGBK(t, mixedFile(layout, 9000)))
		if err != nil {
			t.Fatal(err)
		}
		// The first call, which is not counted, lets the buffers grow.
		allocations := testing.AllocsPerRun(1, func() {
			for range 4000 {
				if row, err := r.Next(); err != nil || len(row.Problems) > 0 {
					t.Fatal(row, err)
				}
			}
		})
		if allocations > 4 {
			t.Errorf("4000 rows made %v allocations", allocations)
		}
	}
}

// BenchmarkFile detects, decodes, splits and converts 100,000 rows of 7 mixed columns.
func BenchmarkFile(b *testing.B) {
	const rows = 100_000
	plain := mixedFile(plainRow, rows)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range [][2]string{{"gbk", inGBK(b, plain)}, {"utf8", plain}, {"utf16", utf16}, {"quoted", mixedFile(quotedRow, rows)}} {
		b.Run(c[0], func(b *testing.B) {
			b.SetBytes(int64(len(c[1])))
			b.ReportAllocs()
			for b.Loop() {
				r, err := openRows(b.Context(), mixedSettings, mixedTable(), c[1])
				good := 0
				for err == nil {
					var row *Row
					if row, err = r.Next(); err == nil && len(row.Problems) == 0 {
						good++
					}
				}
				if !errors.Is(err, io.EOF) || good != rows {
					b.Fatalf("%d good rows: %v", good, err)
				}
			}
		})
	}
}
