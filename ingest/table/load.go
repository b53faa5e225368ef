package table

import (
	"github.com/zeebo/xxh3"
)

// Mode says what a load does with the rows that a table already has.
type Mode string

// The modes.
const (
	Snapshot Mode = "snapshot" // make the scope equal the rows
	Upsert   Mode = "upsert"   // the same, with no deletes
	Append   Mode = "append"   // only insert
)

// A Spec describes a load.
type Spec struct {
	Mode Mode
	// Columns are what each row's values fill, and Key is those of them that tell rows apart.
	Columns, Key []string
	// Scope picks the rows that the load owns, and is written to each new one.
	Scope []Constant
	// Stamp is set on each row that is written, or with StampAll on the whole scope.
	Stamp    *Constant
	StampAll bool
	// Files is the number of files that the rows come from.
	Files int
	// TempDir is where rows wait.
	TempDir string
}

// A Load brings one scope of a table in line with a list of rows.
//
// One goroutine calls Add and Spare and then End. Another may call Compare and Write
// meanwhile: they read the table while the rows are still coming.
type Load struct {
	*layout
	spec  Spec
	rows  *spool
	index index
	added []int64 // by file

	spared    map[xxh3.Uint128]bool
	sparedAll bool

	// What Add reuses.
	hashes, keys []xxh3.Uint128
	values       [][]byte
	keyValues    packed
	earlier      cursor

	spools []*spool // all that Compare made
}

// NewLoad starts a load. It must be closed.
func (t *Table) NewLoad(spec Spec) (*Load, error) {
	layout, err := t.newLayout(spec.Columns, spec.Key, spec.Scope, spec.Stamp)
	if err != nil {
		return nil, err
	}
	rows := newSpool(spec.TempDir)
	return &Load{
		layout: layout, spec: spec, rows: rows, earlier: cursor{spool: rows},
		index: index{keyed: len(spec.Key) > 0}, added: make([]int64, spec.Files), spared: map[xxh3.Uint128]bool{},
	}, nil
}

// A Repeat is a row that has the key of an earlier one.
type Repeat struct {
	Index, Line int // its place in its batch, and in its file
	Values      [][]byte
	Earlier     Origin
}

// Add copies in some rows of a file. A row that repeats a key goes to repeated instead.
func (l *Load) Add(file int, b *Batch, repeated func(Repeat) error) error {
	l.hashAll(b)
	for i, c := range b.list.changes {
		if l.indexed() {
			earlier, err := l.index.add(l.keys[i], l.hashes[i], l.rows.size())
			if err != nil {
				return err
			}
			if earlier != nil {
				first, err := l.earlier.at(earlier.offset)
				if err == nil {
					err = repeated(Repeat{Index: i, Line: c.Line, Values: c.row.unpack(nil), Earlier: first.Origin})
				}
				if err != nil {
					return err
				}
				continue
			}
		}
		l.added[file]++
		if err := l.rows.add(change{Origin: Origin{File: file, Line: c.Line}, row: c.row}); err != nil {
			return err
		}
	}
	return nil
}

func (l *Load) indexed() bool { return l.index.keyed || l.spec.Mode != Append }

func (l *Load) hashAll(b *Batch) {
	if !l.indexed() {
		return
	}
	l.hashes, l.keys = l.hashes[:0], l.keys[:0]
	for _, c := range b.list.changes {
		hash := xxh3.Hash128(c.row)
		key := hash
		if l.index.keyed {
			l.values = c.row.unpack(l.values[:0])
			key = l.hashKey(l.values)
		}
		l.hashes, l.keys = append(l.hashes, hash), append(l.keys, key)
	}
	l.index.warm(l.keys)
}

func (l *Load) hashKey(values [][]byte) xxh3.Uint128 {
	l.keyValues = l.keyValues[:0].addSome(values, l.key)
	return xxh3.Hash128(l.keyValues)
}

// Spare keeps the stored row that has a rejected row's key from being deleted. If the key
// is not known, as when values is nil, any stored row could be that one and none is deleted.
func (l *Load) Spare(values [][]byte) {
	known := values != nil && l.index.keyed
	for _, position := range l.key {
		known = known && values[position] != nil
	}
	if !known {
		l.sparedAll = true
	} else if l.spec.Mode == Snapshot {
		l.spared[l.hashKey(values)] = true
	}
}

// End says that all rows have been added or, with an error, that they never will be.
// Compare and Write then fail with that error.
func (l *Load) End(err error) { l.rows.end(err) }

// Close frees the load's memory and files, once both goroutines are done with it.
func (l *Load) Close() {
	l.index.free()
	l.rows.close()
	for _, s := range l.spools {
		s.close()
	}
}

func (l *Load) newSpool() *spool {
	l.spools = append(l.spools, newSpool(l.spec.TempDir))
	return l.spools[len(l.spools)-1]
}

// Counts say what a load does with the rows of one file.
type Counts struct{ Inserted, Updated, Unchanged int64 }

// An Outcome is what a load changes.
type Outcome struct {
	Files   []Counts
	Deleted int64
	// Spared is the number of stored rows that are in no file, and stay because of a rejected row.
	Spared int64
	// Before is the number of rows that a snapshot found in its scope.
	Before int64
}

// After is the number of rows that a snapshot leaves in its scope.
func (o Outcome) After() int64 {
	rows := o.Before - o.Deleted
	for _, file := range o.Files {
		rows += file.Inserted
	}
	return rows
}
