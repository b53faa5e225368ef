package convert

import (
	"strings"
	"testing"

	"example.com/schedulerd/ingest/records"
)

// FuzzConverter holds that no text panics, and that a stored form converts to itself.
func FuzzConverter(f *testing.F) {
	columns := []Column{
		intColumn, moneyColumn, doubleColumn, dateColumn,
		{Type: Float},
		{Type: Numeric, Loose: true},
		{Type: Bool, Bits: 8},
		{Type: DateTime, Scale: 3},
		{Type: Timestamp},
		{Type: Time, Scale: 1},
		{Type: Year},
		{Type: Char, MaxChars: 9, Charset: "latin1"},
		{Type: FixedBinary, MaxBytes: 4},
		{Type: Set, Members: []string{"a", "B"}},
		{Type: JSON},
		{Type: UUID},
		{Type: Inet6},
		{Type: Double, Precision: 7, Scale: 2},
	}
	for _, seed := range []string{"(1,234.50)", "9.995e-1", "2026年3月4日 下午3:04:05.6789", "4-Mar-2026 24:00 GMT+8", "-838:59:59", `{"a":1e2}`, "b, A", "::1.2.3.4", "１２%"} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, comma bool) {
		cell := records.Cell{Text: []byte(strings.ToValidUTF8(text, "?"))}
		for _, column := range columns {
			column.Nullable = true
			c := newConverter(column, nil)
			if comma {
				c.decimalMark = ','
			}
			value, reason := c.convert(&cell)
			if reason != accepted {
				c.problem(&cell, reason).Message("en")
			} else if again, err := Constant(column, string(value), nil); value != nil && (err != nil || string(again) != string(value)) {
				t.Errorf("type %d: %q is stored as %q, and that as %q, %v", column.Type, text, value, again, err)
			}
		}
	})
}
