package table

import (
	"encoding/binary"
	"strconv"
	"strings"
)

// A packed row is its values end to end, each after its length plus one; 0 is NULL.
// Two rows are equal exactly when their packed bytes are.
type packed []byte

func (p packed) add(value []byte) packed {
	switch {
	case value == nil:
		return append(p, 0)
	case len(value) < 0x7f:
		return append(append(p, byte(len(value)+1)), value...)
	}
	return append(binary.AppendUvarint(p, uint64(len(value)+1)), value...)
}

func (p packed) addAll(values [][]byte) packed {
	for _, value := range values {
		p = p.add(value)
	}
	return p
}

// addSome adds the values at the given positions.
func (p packed) addSome(values [][]byte, positions []int) packed {
	for _, i := range positions {
		p = p.add(values[i])
	}
	return p
}

// next splits off the first value.
func (p packed) next() (value []byte, rest packed) {
	length, width := uint64(p[0]), 1
	if length >= 0x80 {
		length, width = binary.Uvarint(p)
	}
	if length == 0 {
		return nil, p[1:]
	}
	end := width + int(length) - 1
	return p[width:end], p[end:]
}

// unpack appends the row's values, which share its bytes.
func (p packed) unpack(values [][]byte) [][]byte {
	for len(p) > 0 {
		var value []byte
		value, p = p.next()
		values = append(values, value)
	}
	return values
}

// describe words some values for a message: cell_id "46001", city NULL.
func describe(columns []*column, values packed) string {
	return strings.Join(each(columns, func(_ int, c *column) string {
		var value []byte
		if value, values = values.next(); value == nil {
			return c.Name + " NULL"
		}
		return c.Name + " " + strconv.Quote(string(value))
	}), ", ")
}

// An Origin is where a row came from: a line of one of a load's files, counted from 0.
type Origin struct{ File, Line int }

// A change is one row to insert, update or delete.
type change struct {
	Origin
	id  packed // the stored row's identity; nil for an insert
	row packed // the new values; nil for a delete
}

// A changeList holds copies of changes, and reuses its memory.
type changeList struct {
	changes []change
	bytes   []byte
}

func (l *changeList) add(c change) {
	l.changes = append(l.changes, change{Origin: c.Origin, id: l.keep(c.id), row: l.keep(c.row)})
}

func (l *changeList) keep(p packed) packed {
	if p == nil {
		return nil
	}
	l.bytes = append(l.bytes, p...)
	return l.bytes[len(l.bytes)-len(p):]
}

func (l *changeList) reset() { l.changes, l.bytes = l.changes[:0], l.bytes[:0] }
