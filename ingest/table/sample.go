package table

import (
	"bytes"
	"context"
	"errors"
	"slices"
)

// An Example is one change that a load would make.
type Example struct {
	Action string // insert, update or delete
	Origin        // of the new row; zero for a delete
	// Fields has the whole row, or for an update the key and what differs.
	Fields []Field
}

// A Field is a column before and after a change. nil is NULL, or no row.
type Field struct {
	Column string  `json:"column"`
	Old    *string `json:"old"`
	New    *string `json:"new"`
}

var errEnough = errors.New("enough")

// Examples gives the first few changes of each kind. Call it after [Difference.Outcome].
func (d *Difference) Examples(ctx context.Context, few int) (examples []Example, err error) {
	restore, err := d.load.prepareSession(ctx, d.turn.Conn)
	if err != nil {
		return nil, err
	}
	defer restore()
	lists := []func(context.Context, func(change) error) error{d.eachInsert}
	if !d.Streams() && !d.replace {
		lists = append(lists, d.updates.each, d.deletes.each)
	}
	for _, each := range lists {
		enough := len(examples) + few
		err := each(ctx, func(c change) error {
			example, err := d.example(ctx, c)
			if examples = append(examples, example); err == nil && len(examples) == enough {
				return errEnough
			}
			return err
		})
		if err != nil && !errors.Is(err, errEnough) {
			return nil, err
		}
	}
	return examples, nil
}

func (d *Difference) example(ctx context.Context, c change) (example Example, err error) {
	l := d.load
	example = Example{Action: "insert", Origin: c.Origin}
	before, after := make([][]byte, len(l.filled)), make([][]byte, len(l.filled))
	c.row.unpack(after[:0])
	if c.id != nil {
		if example.Action = "update"; c.row == nil {
			example.Action = "delete"
		}
		from := string(l.appendList(nil, []change{c}, l.id, nil)) + l.joinByID()
		err = l.readBack(ctx, d.turn.Conn, from, func(stored storedRow) error {
			slices.Clone(stored.row).unpack(before[:0])
			return nil
		})
	}
	for i, column := range l.filled {
		same := bytes.Equal(before[i], after[i]) && (before[i] == nil) == (after[i] == nil)
		if example.Action != "update" || !same || slices.Contains(l.key, i) {
			example.Fields = append(example.Fields, Field{Column: column.Name, Old: text(before[i]), New: text(after[i])})
		}
	}
	return example, err
}

func text(value []byte) *string {
	if value == nil {
		return nil
	}
	return new(string(value))
}
