package filetask

import (
	"fmt"
	"strconv"
	"time"

	"example.com/schedulerd/internal/sheet"
)

// A cellScanner turns a column's values into one cell, reusing its memory.
type cellScanner struct {
	cell     *sheet.Cell
	kind     sheet.Kind
	bits     bool // MySQL sends a BIT as bytes
	dateOnly bool
	from, to *time.Location // if from is set, times are moved between them
	buf      []byte
}

func newCellScanner(cell *sheet.Cell, databaseType string) *cellScanner {
	return &cellScanner{cell: cell, kind: sheet.KindOf(databaseType), bits: databaseType == "BIT", dateOnly: databaseType == "DATE"}
}

// Scan trusts a value's own type over its column's: an SQLite expression has none.
func (s *cellScanner) Scan(src any) error {
	text, kind := s.buf[:0], s.kind
	switch value := src.(type) {
	case nil:
	case []byte:
		if s.bits {
			text, kind = strconv.AppendUint(text, bigEndian(value), 10), sheet.Number
		} else {
			text = append(text, value...)
		}
	case string:
		text = append(text, value...)
	case int64:
		if text = strconv.AppendInt(text, value, 10); kind != sheet.Bool {
			kind = sheet.Number
		}
	case uint64:
		text, kind = strconv.AppendUint(text, value, 10), sheet.Number
	case float32:
		text, kind = appendFloat(text, float64(value), 32), sheet.Float
	case float64:
		text, kind = appendFloat(text, value, 64), sheet.Float
	case time.Time:
		text, kind = s.appendTime(text, value), sheet.Date
	default:
		text = fmt.Append(text, value)
	}
	if s.from != nil {
		s.move(text)
	}
	s.buf, *s.cell = text, sheet.Cell{Value: text, Kind: kind}
	return nil
}

// move rewrites a time in place, up to its fraction. NULL and a zero date stay as they are.
func (s *cellScanner) move(text []byte) {
	if t, err := time.ParseInLocation(time.DateTime, string(text), s.from); err == nil {
		t.In(s.to).AppendFormat(text[:0], time.DateTime)
	}
}

func (s *cellScanner) appendTime(dst []byte, t time.Time) []byte {
	if hour, minute, second := t.Clock(); s.dateOnly && hour+minute+second == 0 {
		return t.AppendFormat(dst, time.DateOnly)
	}
	return t.AppendFormat(dst, "2006-01-02 15:04:05.999999")
}

// appendFloat keeps exponents for the numbers that need them.
func appendFloat(dst []byte, f float64, bits int) []byte {
	if size := max(f, -f); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.AppendFloat(dst, f, 'g', -1, bits)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bits)
}

func bigEndian(bytes []byte) (n uint64) {
	for _, b := range bytes {
		n = n<<8 | uint64(b)
	}
	return n
}
