package table

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/internal/sqldb"
)

// A statement appends the SQL for some changes.
type statement func(sql []byte, changes []change) []byte

func (l *layout) insertInto() string {
	return l.dialect.Pick("INSERT INTO ", "INSERT OR ABORT INTO ") + l.quoted() +
		" (" + commas(l.written(), func(_ int, c *column) string { return c.quoted }) + ") VALUES "
}

func (l *layout) insertStatement(sql []byte, changes []change) []byte {
	columns := l.written()
	sql = append(sql, l.insertInto()...)
	var values [][]byte
	for _, change := range changes {
		sql = append(sql, '(')
		values = l.fixedValues.unpack(change.row.unpack(values[:0]))
		for i, c := range columns {
			if isTimestamp(c) {
				sql = append(sql, c.stored(l.literal(c, values[i]))...)
			} else {
				sql = l.appendLiteral(sql, c, values[i])
			}
			sql = append(sql, ',')
		}
		sql = append(sql[:len(sql)-1], "),"...)
	}
	return sql[:len(sql)-1]
}

// appendList appends a table v with a row for each change:
// its id, in the columns given, and then its values at positions.
func (l *layout) appendList(sql []byte, changes []change, id []*column, positions []int) []byte {
	columns := slices.Concat(id, l.at(positions))
	if l.dialect == sqldb.MySQL {
		sql = append(sql, "(WITH v ("+commas(columns, func(i int, _ *column) string { return listColumn(i) })+") AS "...)
	}
	sql = append(sql, "(VALUES "...)
	opening := "("
	if l.dialect == sqldb.MySQL && !l.mariaDB {
		opening = "ROW("
	}
	var values [][]byte
	for _, change := range changes {
		sql = append(sql, opening...)
		values = change.row.unpack(change.id.unpack(values[:0]))
		for i, c := range id {
			sql = append(l.appendLiteral(sql, c, values[i]), ',')
		}
		for _, i := range positions {
			sql = append(l.appendLiteral(sql, l.filled[i], values[len(id)+i]), ',')
		}
		sql = append(sql[:len(sql)-1], "),"...)
	}
	return append(sql[:len(sql)-1], l.dialect.Pick(") SELECT * FROM v) AS v", ") AS v")...)
}

// listColumn names a list's columns as SQLite does, where naming them with WITH would copy the list.
func listColumn(i int) string { return "column" + strconv.Itoa(i+1) }

// matches is the condition that joins the first columns of v to the rows of t in the scope.
func (l *layout) matches(columns []*column, unique bool) string {
	conditions := each(columns, func(i int, c *column) string { return c.equals("v."+listColumn(i), unique) })
	return strings.Join(append(conditions, l.inScope), " AND ")
}

// join follows a list. Where an index finds each row, the list is made to lead, as a
// planner may think it cheaper to read the whole scope for each batch.
func (l *layout) join(columns []*column, indexed bool) string {
	join := " JOIN "
	if indexed {
		join = l.dialect.Pick(" STRAIGHT_JOIN ", " CROSS JOIN ")
	}
	return join + l.quoted() + " AS t ON " + l.matches(columns, l.identity != nil && slices.Equal(columns, l.identity))
}

func (l *layout) joinByID() string { return l.join(l.id, l.identity != nil || l.keyIsIndexed()) }

func (l *layout) deleteStatement(sql []byte, changes []change) []byte {
	if l.dialect == sqldb.MySQL {
		return append(l.appendList(append(sql, "DELETE t FROM "...), changes, l.id, nil), l.joinByID()...)
	}
	id := commas(l.id, func(_ int, c *column) string { return "t." + c.quoted })
	sql = append(sql, "DELETE FROM "+l.quoted()+" AS t WHERE ("+id+") IN (SELECT "+id+" FROM "...)
	return append(l.appendList(sql, changes, l.id, nil), l.joinByID()+")"...)
}

func (l *layout) updateStatement(sql []byte, changes []change) []byte {
	if first, byNumber := l.numbered(changes); byNumber != nil {
		return l.appendRangeUpdate(sql, first, byNumber, len(changes))
	}
	assignments := each(l.at(l.assigned), func(i int, c *column) string { return c.assigned("v." + listColumn(len(l.id)+i)) })
	set := " SET " + strings.Join(append(assignments, l.besides(l.at(l.assigned))...), ", ")
	if l.dialect == sqldb.MySQL {
		return append(l.appendList(append(sql, "UPDATE "...), changes, l.id, l.assigned), l.joinByID()+set...)
	}
	sql = append(sql, "UPDATE OR ABORT "+l.quoted()+" AS t"+set+" FROM "...)
	// IS TRUE keeps the planner from reading the scope by an index of its own.
	condition := strings.TrimSuffix(l.matches(l.id, true), l.inScope) + "(" + l.inScope + ") IS TRUE"
	return append(l.appendList(sql, changes, l.id, l.assigned), " WHERE "+condition...)
}

// numbered lays out changes by their ids, if these are whole numbers that lie close
// together. A gap is nil.
func (l *layout) numbered(changes []change) (first int64, byNumber []packed) {
	if l.dialect != sqldb.MySQL || len(l.identity) != 1 || l.identity[0].Type != convert.Integer || slices.Contains(l.at(l.assigned), l.identity[0]) {
		return 0, nil
	}
	ids := make([]int64, len(changes))
	for i, change := range changes {
		text, _ := change.id.next()
		var err error
		if ids[i], err = strconv.ParseInt(string(text), 10, 64); err != nil || ids[i] < 0 || ids[i] == math.MaxInt64 {
			return 0, nil
		}
	}
	first = slices.Min(ids)
	span := slices.Max(ids) - first + 1
	if span > 2*int64(len(changes)) {
		return 0, nil
	}
	byNumber = make([]packed, span)
	for i, id := range ids {
		byNumber[id-first] = changes[i].row
	}
	return first, byNumber
}

// appendRangeUpdate walks a range of the primary key once, and each row picks its values
// from lists by its number. That spares a join its temporary table and a search for each row.
func (l *layout) appendRangeUpdate(sql []byte, first int64, byNumber []packed, count int) []byte {
	id := "t." + l.identity[0].quoted
	rows := make([][][]byte, len(byNumber))
	values := make([][]byte, 0, count*len(l.filled))
	for i, row := range byNumber {
		values = row.unpack(values[len(values):])
		rows[i] = values
	}
	sql = append(sql, "UPDATE "+l.quoted()+" AS t SET "...)
	var list []byte
	for _, position := range l.assigned {
		c := l.filled[position]
		list = append(list[:0], "ELT("+id+" - "+strconv.FormatInt(first, 10)+" + 1"...)
		for _, row := range rows {
			var value []byte
			if len(row) > 0 {
				value = row[position]
			}
			list = l.appendLiteral(append(list, ','), c, value)
		}
		sql = append(append(sql, c.assigned(string(append(list, ')')))...), ',')
	}
	for _, assignment := range l.besides(l.at(l.assigned)) {
		sql = append(sql, assignment+","...)
	}
	last := first + int64(len(rows)) - 1
	sql = append(sql[:len(sql)-1], " WHERE "+l.inScope+" AND "+id+" BETWEEN "+strconv.FormatInt(first, 10)+" AND "+strconv.FormatInt(last, 10)...)
	if count == len(rows) {
		return sql
	}
	sql = append(sql, " AND "+id+" + 0 NOT IN ("...)
	for i, row := range rows {
		if len(row) == 0 {
			sql = append(strconv.AppendInt(sql, first+int64(i), 10), ',')
		}
	}
	return append(sql[:len(sql)-1], ')')
}
