package table

import (
	"errors"
	"regexp"
	"strings"

	"github.com/go-sql-driver/mysql"
	sqlite3 "modernc.org/sqlite/lib"

	"example.com/schedulerd/internal/sqldb"
)

// RefusalKind says what in the database refused a row.
type RefusalKind string

// The kinds of refusal.
const (
	Duplicate  RefusalKind = "duplicate"   // a unique key
	ForeignKey RefusalKind = "foreign_key" // a missing parent, or a child that is in the way
	Constraint RefusalKind = "constraint"  // a check, a trigger, or the column itself
)

// A Refusal is the database's answer to one row.
type Refusal struct {
	// Index is the row's place in its [Batch], or its file in a [Load].
	Index int
	// Line is 0 for a row that was to be deleted.
	Line int
	Kind RefusalKind
	// Column is the one at fault, if the database names it.
	Column string
	// Message is in the database's own words.
	Message string
}

func (r *Refusal) Error() string { return r.Message }

var (
	namedIndex  = regexp.MustCompile(`for key '(?:.*\.)?([^.]*)'$`)
	namedColumn = regexp.MustCompile("(?:FOREIGN KEY \\(`|[Cc]olumn '|Field '|column `.*`\\.`|(?:UNIQUE|NULL) constraint failed: [^.]*\\.)([^`', ]+)")
	sqliteNoise = regexp.MustCompile(`^constraint failed: | \(\d+\)$`)
)

// refusal returns nil unless err is about the data in a statement. Only then is the
// transaction still whole, with just that statement undone.
func (l *layout) refusal(err error, origin Origin) *Refusal {
	r := &Refusal{Index: origin.File, Line: origin.Line, Kind: refusalKind(err), Message: sqliteNoise.ReplaceAllString(err.Error(), "")}
	if r.Kind == "" {
		return nil
	}
	if server, ok := errors.AsType[*mysql.MySQLError](err); ok {
		r.Message = strings.ToValidUTF8(server.Message, "\ufffd")
	}
	if match := namedIndex.FindStringSubmatch(r.Message); match != nil {
		for _, index := range l.indexes {
			if last := index.columns[len(index.columns)-1]; index.name == match[1] && last != nil {
				r.Column = last.Name
			}
		}
	} else if match := namedColumn.FindStringSubmatch(r.Message); match != nil && l.find(match[1]) != nil {
		r.Column = l.find(match[1]).Name
	}
	return r
}

func refusalKind(err error) RefusalKind {
	if sqldb.IsDuplicate(err) {
		return Duplicate
	}
	switch code := sqldb.SQLiteCode(err); {
	case code == sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY:
		return ForeignKey
	case code&0xff == sqlite3.SQLITE_CONSTRAINT, code == sqlite3.SQLITE_MISMATCH, code == sqlite3.SQLITE_TOOBIG:
		return Constraint
	}
	server, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return ""
	}
	switch server.Number {
	case 1216, 1217, 1451, 1452:
		return ForeignKey
	case 1265, 1300, 1364, 1366, 1526, 1644, 1977, 3819, 3854, 3988: // cut, unconvertible, no default, in no partition, SIGNAL, CHECK
		return Constraint
	}
	if class := string(server.SQLState[:2]); class == "22" || class == "23" { // bad data, and integrity
		return Constraint
	}
	return ""
}
