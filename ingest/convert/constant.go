package convert

import (
	"errors"
	"time"

	"example.com/schedulerd/ingest/records"
)

// Constant gives the stored form of one value from a config, such as a scope's.
// It is not trimmed and never NULL. An instant is best given in RFC 3339.
func Constant(column Column, text string, zone *time.Location) ([]byte, error) {
	c := newConverter(column, zone)
	c.decimalMark = '.'
	cell := records.Cell{Text: append([]byte{}, text...), Kind: records.Quoted}
	if !c.Type.isText() {
		cell.Text = records.Trim(cell.Text)
	}
	value, reason := c.parse(&c, cell.Text, &cell)
	if reason != accepted {
		return nil, errors.New(c.problem(&cell, reason).Message("en"))
	}
	return append([]byte{}, value...), nil
}

// Value converts single texts for one column, such as a query's parameter, and
// holds them to a rule. It may be shared.
type Value struct{ model converter }

// NewValue returns an error, starting with its key, for a rule that the column cannot have.
func NewValue(column Column, rule Rule, zone *time.Location) (*Value, error) {
	v := &Value{model: newConverter(column, zone)}
	v.model.configure(Settings{Decimal: ".", NullValues: Words{}}, Target{Now: time.Now()})
	if err := v.model.setRule(rule); err != nil {
		return nil, err
	}
	return v, nil
}

// Convert treats text as a file's cell, except that no word means NULL.
func (v *Value) Convert(text string) ([]byte, *Problem) {
	c, cell := v.model, records.Cell{Text: []byte(text), Kind: records.Quoted}
	value, reason := c.convert(&cell)
	if reason != accepted {
		problem := c.problem(&cell, reason)
		return nil, &problem
	}
	return value, nil
}

// Restorer returns a function that appends the stored form of a value as the
// database reads it back, or nil if that is the stored form already. A value
// that no file could give is appended as it is, and so equals none.
// The function is not for concurrent use.
func Restorer(column Column) func(dst, readBack []byte) []byte {
	switch t := column.Type; {
	case t == Float || t == Double:
		// The server has rounded it already.
		column.Precision, column.Scale = 0, 0
	case t == JSON || t == Inet6:
	case column.Loose && (t == Decimal || t == Numeric || t.isTemporal()):
	default:
		return nil
	}
	c := newConverter(column, nil)
	c.zone, c.decimalMark = nil, '.'
	if column.Type == Timestamp {
		c.Type = DateTime // it is in UTC already
	}
	cell := records.Cell{Kind: records.Quoted}
	return func(dst, readBack []byte) []byte {
		c.rounded = 0
		value, reason := c.parse(&c, readBack, &cell)
		if reason != accepted || c.rounded > 0 && c.Type != Float {
			value = readBack
		}
		return append(dst, value...)
	}
}
