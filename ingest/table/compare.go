package table

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"example.com/schedulerd/internal/sqldb"
)

// A Difference is what a load would write. It holds for as long as the turn in which it was found.
type Difference struct {
	load *Load
	turn *Turn
	// deletes and updates are nil if every row is new, which is known before the last has come.
	deletes, updates *spool
	// replace empties the scope and inserts every row, for want of a way to pick out one.
	replace bool

	matched, updated        []int64 // by file
	before, deleted, spared int64
}

// Compare reads the table back and finds what differs. It writes nothing. If there is
// nothing to compare with, it returns without waiting for the rows.
func (l *Load) Compare(ctx context.Context, turn *Turn) (*Difference, error) {
	d := &Difference{load: l, turn: turn, matched: make([]int64, l.spec.Files), updated: make([]int64, l.spec.Files)}
	if l.spec.Mode == Append {
		return d, nil
	}
	stored, err := l.hashStored(ctx, turn.Conn)
	if err != nil || stored.count == 0 {
		return d, err
	}
	if err := l.rows.awaitEnd(ctx); err != nil {
		return nil, err
	}
	d.before, d.deletes, d.updates = stored.count, l.newSpool(), l.newSpool()
	rows := &cursor{spool: l.rows}
	if err := stored.each(ctx, func(c change) error { return d.judge(c, rows) }); err != nil {
		return nil, err
	}
	d.deletes.end(nil)
	d.updates.end(nil)
	if d.replace {
		return d, d.planReplacement(ctx)
	}
	d.countMatches()
	return d, nil
}

// hashStored reads the rows back, and keeps each one's id with the hashes of its key and its values.
func (l *Load) hashStored(ctx context.Context, q sqldb.Querier) (*spool, error) {
	restore, err := l.prepareSession(ctx, q)
	if err != nil {
		return nil, err
	}
	defer restore()
	stored := l.newSpool()
	var hashes []byte
	keep := func(s storedRow) error {
		hashes = appendHash(hashes[:0], xxh3.Hash128(s.row))
		if l.index.keyed {
			hashes = appendHash(hashes, xxh3.Hash128(s.key))
		}
		return stored.add(change{id: s.id, row: hashes})
	}
	few, err := l.fewRows(ctx, q)
	if err != nil {
		return nil, err
	}
	if few {
		err = inBatches(statementRows, statementBytes,
			func(visit func(change) error) error { return l.rows.each(ctx, visit) },
			func(rows []change) error { return l.lookUp(ctx, q, rows, "", keep) })
	} else {
		var from string
		if from, err = l.wholeScope(ctx, q); err == nil {
			err = l.readBack(ctx, q, from, keep)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read table %s back: %w", l.Name, err)
	}
	stored.end(nil)
	return stored, nil
}

// fewRows reports whether an upsert does better to look its keys up than to read the scope.
func (l *Load) fewRows(ctx context.Context, q sqldb.Querier) (bool, error) {
	if l.spec.Mode != Upsert || !l.keyIsIndexed() {
		return false, nil
	}
	stored, err := l.estimateRows(ctx, q)
	if err != nil || stored < 100 {
		return false, err
	}
	if err := l.rows.awaitEnd(ctx); err != nil {
		return false, err
	}
	const lookUpCost = 8 // of reading one row in order
	return l.rows.count*lookUpCost < stored, nil
}

func appendHash(dst []byte, hash xxh3.Uint128) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, hash.Hi), hash.Lo)
}

func readHash(src []byte) xxh3.Uint128 {
	return xxh3.Uint128{Hi: binary.LittleEndian.Uint64(src), Lo: binary.LittleEndian.Uint64(src[8:])}
}

// judge decides the fate of one stored row.
func (d *Difference) judge(stored change, rows *cursor) error {
	l := d.load
	hash, key := readHash(stored.row), readHash(stored.row[len(stored.row)-16:])
	e, first := l.index.take(key)
	switch {
	case first || e != nil && l.spec.Mode == Upsert:
		if e.hash == hash {
			return nil
		}
		row, err := rows.at(e.place())
		if err != nil {
			return err
		}
		if row.id = stored.id; first {
			d.updated[row.File]++
		}
		return d.updates.add(row)
	case l.spec.Mode == Upsert:
		return nil
	case e == nil && (l.sparedAll || l.spared[key]):
		d.spared++
		return nil
	case l.identity == nil && (e != nil || !l.index.keyed || hasNull(stored.id)):
		d.replace = true
	}
	d.deleted++
	return d.deletes.add(change{id: stored.id})
}

func hasNull(values packed) bool {
	for len(values) > 0 {
		var value []byte
		if value, values = values.next(); value == nil {
			return true
		}
	}
	return false
}

// countMatches counts each file's rows that the table has. Entries are in the files' order.
func (d *Difference) countMatches() {
	number := 0
	for file, rows := range d.load.added {
		for range rows {
			if d.load.index.entry(number).taken() {
				d.matched[file]++
			}
			number++
		}
	}
}

func (d *Difference) planReplacement(ctx context.Context) error {
	l := d.load
	if d.spared > 0 || len(l.spared) > 0 {
		return errors.New("the table has no primary key and holds a repeated or NULL key, so the scope must be replaced, " +
			"which would delete the rows that were rejected; add a primary key, or mend the bad rows")
	}
	unmapped := slices.DeleteFunc(slices.Clone(l.columns), func(c *column) bool { return c.generated || slices.Contains(l.written(), c) })
	if l.index.keyed && len(unmapped) > 0 {
		return fmt.Errorf("the table has no primary key and holds a repeated or NULL key, so the scope must be replaced, "+
			"which would lose its %s; add a primary key, or delete those rows", strings.Join(names(unmapped), ", "))
	}
	referrers, err := l.referrers(ctx, d.turn.Conn)
	if err == nil && len(referrers) > 0 {
		return fmt.Errorf("the table has no primary key, so the scope must be replaced, but table %s points at it; add a primary key", referrers[0])
	}
	d.deleted = d.before
	clear(d.updated)
	return err
}

// Outcome waits for the last row, and says what the difference comes to.
func (d *Difference) Outcome(ctx context.Context) (Outcome, error) {
	if err := d.load.rows.awaitEnd(ctx); err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Deleted: d.deleted, Spared: d.spared, Before: d.before}
	for file, rows := range d.load.added {
		outcome.Files = append(outcome.Files, Counts{Inserted: rows - d.matched[file], Updated: d.updated[file], Unchanged: d.matched[file] - d.updated[file]})
	}
	return outcome, nil
}

// Streams reports whether the scope has no rows to lose, so that Write may begin before the last row has come.
func (d *Difference) Streams() bool { return d.deletes == nil }

// eachInsert visits the rows that the table lacks.
func (d *Difference) eachInsert(ctx context.Context, visit func(change) error) error {
	l := d.load
	if d.Streams() || d.replace {
		return l.rows.each(ctx, visit)
	}
	rows := cursor{spool: l.rows}
	for number := range l.index.count {
		if e := l.index.entry(number); !e.taken() {
			row, err := rows.at(e.offset)
			if err == nil {
				err = visit(row)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
