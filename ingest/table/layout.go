package table

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/internal/sqldb"
)

// A Constant is a value in stored form for a column; nil is NULL.
type Constant struct {
	Column string
	Value  []byte
}

// A layout says which columns the rows of one load or writer fill, and how a stored row is found.
type layout struct {
	*Table
	filled   []*column // in the order of a row's values
	key      []int     // positions in filled
	assigned []int     // the rest of filled, which an update writes
	// id picks out a stored row: the table's identity or, for want of one, the key.
	id []*column

	fixed       []*column // the scope and the stamp, which every new row gets
	fixedValues packed
	inScope     string // a condition on table t
	stamp       *column
	stamped     string // its assignment
}

func (t *Table) newLayout(columns, key []string, scope []Constant, stamp *Constant) (*layout, error) {
	l := &layout{Table: t, id: t.identity}
	for _, name := range columns {
		c, err := l.unused(name)
		if err != nil {
			return nil, err
		}
		l.filled = append(l.filled, c)
	}
	for _, name := range key {
		position := slices.Index(l.filled, t.find(name))
		if position < 0 {
			return nil, fmt.Errorf("key column %s is not among those that the file fills (%s)", name, strings.Join(columns, ", "))
		}
		l.key = append(l.key, position)
	}
	for position := range l.filled {
		if !slices.Contains(l.key, position) {
			l.assigned = append(l.assigned, position)
		}
	}
	if l.id == nil {
		l.id = l.at(l.key)
	}
	return l, l.fix(scope, stamp)
}

func (l *layout) unused(name string) (*column, error) {
	c, err := l.writable(name)
	if err == nil && (slices.Contains(l.filled, c) || slices.Contains(l.fixed, c)) {
		return nil, fmt.Errorf("column %s is filled twice", c.Name)
	}
	return c, err
}

func (l *layout) fix(scope []Constant, stamp *Constant) error {
	conditions := []string{"TRUE"}
	if stamp != nil {
		scope = append(slices.Clip(scope), *stamp)
	}
	for i, constant := range scope {
		c, err := l.unused(constant.Column)
		if err != nil {
			return err
		}
		l.fixed, l.fixedValues = append(l.fixed, c), l.fixedValues.add(constant.Value)
		switch literal := l.literal(c, constant.Value); {
		case stamp != nil && i == len(scope)-1:
			l.stamp, l.stamped = c, c.assigned(literal)
		case constant.Value == nil:
			conditions = append(conditions, "t."+c.quoted+" IS NULL")
		default:
			conditions = append(conditions, "t."+c.quoted+" = "+c.stored(literal))
		}
	}
	l.inScope = strings.Join(conditions[min(1, len(conditions)-1):], " AND ")
	return nil
}

func (l *layout) at(positions []int) []*column {
	columns := make([]*column, len(positions))
	for i, position := range positions {
		columns[i] = l.filled[position]
	}
	return columns
}

// written lists the columns of a new row.
func (l *layout) written() []*column { return slices.Concat(l.filled, l.fixed) }

// besides lists what an UPDATE of some columns must also assign: the stamp, and to
// themselves those of our columns that the server would move to the present time.
func (l *layout) besides(assigned []*column) (assignments []string) {
	for _, c := range l.written() {
		if c == l.stamp {
			assignments = append(assignments, l.stamped)
		} else if c.ticks && !slices.Contains(assigned, c) {
			assignments = append(assignments, "t."+c.quoted+" = t."+c.quoted)
		}
	}
	return assignments
}

// keyIsIndexed reports whether an index leads to the rows of one key.
func (l *layout) keyIsIndexed() bool {
	key := l.at(l.key)
	for _, index := range l.indexes {
		reached := 0
		for _, c := range index.columns {
			if slices.Contains(key, c) {
				reached++
			} else if !slices.Contains(l.fixed, c) {
				break
			}
		}
		if reached == len(key) || index.unique && reached == len(index.columns) {
			return true
		}
	}
	return false
}

// prepareSession makes a MySQL session store exactly what it is given, until restore is called.
//
// A zone with summer time spells two instants alike, so TIMESTAMP values go through the
// server's present offset instead. UTC would do for them, but would move the clock that
// defaults and triggers read. And an id of 0 must not stand for the next number.
func (l *layout) prepareSession(ctx context.Context, q sqldb.Querier) (restore func(), err error) {
	special := func(c *column) bool { return c.Type == convert.Timestamp || c.DefaultKind == convert.AutoDefault }
	if l.dialect == sqldb.SQLite || !slices.ContainsFunc(l.written(), special) && !slices.ContainsFunc(l.id, isTimestamp) {
		return func() {}, nil
	}
	_, err = q.ExecContext(ctx, `SET @schedulerd_zone = @@time_zone, @schedulerd_mode = @@sql_mode,
		time_zone = CONCAT(IF(NOW() < UTC_TIMESTAMP(), '', '+'), TIME_FORMAT(TIMEDIFF(NOW(), UTC_TIMESTAMP()), '%H:%i')),
		sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_VALUE_ON_ZERO')`)
	return func() {
		_, _ = q.ExecContext(ctx, "SET time_zone = @schedulerd_zone, sql_mode = @schedulerd_mode") // it fails only with the connection
	}, err
}

func isTimestamp(c *column) bool { return c.Type == convert.Timestamp }
