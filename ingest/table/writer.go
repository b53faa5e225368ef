package table

import (
	"bytes"
	"context"
	"database/sql"
	"slices"
)

// A Batch holds rows for a [Writer] or a [Load]. The zero value is empty and ready.
type Batch struct{ list changeList }

// Add copies in a row, whose values are in the order of the columns that are written.
func (b *Batch) Add(line int, values [][]byte) {
	l, start := &b.list, len(b.list.bytes)
	l.bytes = packed(l.bytes).addAll(values)
	l.changes = append(l.changes, change{Origin: Origin{File: b.Len(), Line: line}, row: l.bytes[start:]})
}

// Len is the number of rows.
func (b *Batch) Len() int { return len(b.list.changes) }

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() { b.list.reset() }

// A Writer writes batches of rows, leaving out those that the database refuses.
type Writer struct{ layout *layout }

// NewWriter returns a writer that fills columns. With a key it upserts; without, it appends.
func NewWriter(t *Table, columns, key []string) (*Writer, error) {
	l, err := t.newLayout(columns, key, nil, nil)
	if err != nil {
		return nil, err
	}
	return &Writer{layout: l}, nil
}

// Written says what became of the rows of a batch.
type Written struct {
	Inserted, Updated, Unchanged int
	Refused                      []Refusal // in the batch's order
}

// Write writes a batch inside tx. Of two rows with one key, the later wins. After an
// error the caller rolls back, and may write the same batch again.
func (w *Writer) Write(ctx context.Context, tx *sql.Tx, b *Batch) (Written, error) {
	restore, err := w.layout.prepareSession(ctx, tx)
	if err != nil {
		return Written{}, err
	}
	defer restore()
	write := batchWrite{editor: &editor{layout: w.layout, tx: tx}}
	if w.layout.key == nil {
		err = write.append(ctx, b.list.changes)
	} else {
		for _, round := range w.rounds(b.list.changes) {
			if err = write.upsert(ctx, round); err != nil {
				break
			}
		}
	}
	slices.SortFunc(write.Refused, func(a, b Refusal) int { return a.Index - b.Index })
	return write.Written, err
}

// A round is rows whose keys differ.
type round struct {
	rows  []change
	byKey map[string]int
}

// rounds puts each key's first row in the first round, its second in the next, and so on.
func (w *Writer) rounds(rows []change) []round {
	var rounds []round
	var values [][]byte
	seen := make(map[string]int, len(rows))
	for _, row := range rows {
		values = row.row.unpack(values[:0])
		key := string(packed(nil).addSome(values, w.layout.key))
		if seen[key] == len(rounds) {
			rounds = append(rounds, round{byKey: map[string]int{}})
		}
		r := &rounds[seen[key]]
		r.byKey[key], r.rows = len(r.rows), append(r.rows, row)
		seen[key]++
	}
	return rounds
}

type batchWrite struct {
	*editor
	Written
}

// counted returns a refuser that takes each refused row off a count.
func (w *batchWrite) counted(count *int) refuser {
	return func(_ change, r *Refusal) error {
		if last := len(w.Refused) - 1; last < 0 || w.Refused[last].Index != r.Index {
			w.Refused = append(w.Refused, *r)
			*count--
		}
		return nil
	}
}

func (w *batchWrite) append(ctx context.Context, rows []change) error {
	w.Inserted += len(rows)
	return w.insert(ctx, rows, w.counted(&w.Inserted))
}

func (w *batchWrite) upsert(ctx context.Context, r round) error {
	found, ids := make([]bool, len(r.rows)), make([][]packed, len(r.rows))
	err := w.lookUp(ctx, w.tx, r.rows, w.dialect.ForUpdate(), func(stored storedRow) error {
		i, ok := r.byKey[string(stored.key)]
		if !ok {
			return nil
		}
		found[i] = true
		known := slices.ContainsFunc(ids[i], func(id packed) bool { return bytes.Equal(id, stored.id) })
		if !known && !bytes.Equal(stored.row, r.rows[i].row) {
			ids[i] = append(ids[i], slices.Clone(stored.id))
		}
		return nil
	})
	if err != nil {
		return err
	}
	var inserts, updates []change
	for i, row := range r.rows {
		switch {
		case !found[i]:
			inserts = append(inserts, row)
		case ids[i] == nil:
			w.Unchanged++
		default:
			w.Updated++
		}
		for _, row.id = range ids[i] { // more than one where the table does not hold the key unique
			updates = append(updates, row)
		}
	}
	if err := w.apply(ctx, w.updateStatement, updates, w.counted(&w.Updated)); err != nil {
		return err
	}
	return w.append(ctx, inserts)
}
