package sqldb

import (
	"database/sql"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// A Dialect is an engine's way of writing what standard SQL cannot. MariaDB speaks MySQL.
type Dialect int

// The dialects.
const (
	SQLite Dialect = iota
	MySQL
)

// DialectOf tells which engine a pool reaches, without connecting.
func DialectOf(db *sql.DB) Dialect {
	if _, ok := db.Driver().(*mysql.MySQLDriver); ok {
		return MySQL
	}
	return SQLite
}

// Pick returns the text for this engine.
func (d Dialect) Pick(mysql, sqlite string) string {
	if d == MySQL {
		return mysql
	}
	return sqlite
}

func (d Dialect) String() string { return d.Pick("mysql", "sqlite") }

// Now is the database's clock, in the form of a [Time] column.
func (d Dialect) Now() string {
	return d.Pick("UTC_TIMESTAMP(3)", "strftime('%Y-%m-%d %H:%M:%f', 'now')")
}

// NowPlus is the database's clock moved by an SQL expression in milliseconds, such as "?".
func (d Dialect) NowPlus(milliseconds string) string {
	return d.Pick(
		"(UTC_TIMESTAMP(3) + INTERVAL ("+milliseconds+") * 1000 MICROSECOND)",
		"strftime('%Y-%m-%d %H:%M:%f', 'now', (("+milliseconds+") / 1000.0) || ' seconds')")
}

// ForUpdate ends a SELECT that locks its rows. An SQLite transaction already holds the only lock.
func (d Dialect) ForUpdate() string { return d.Pick(" FOR UPDATE", "") }

// SkipLocked is ForUpdate, passing over the rows that others hold.
func (d Dialect) SkipLocked() string { return d.Pick(" FOR UPDATE SKIP LOCKED", "") }

// Quote makes one identifier of any text. Both engines take backticks, and SQLite
// would read a double-quoted unknown column as a string.
func (Dialect) Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// Marks is n placeholders: "?, ?, ?".
func Marks(n int) string { return strings.TrimSuffix(strings.Repeat("?, ", n), ", ") }

// Args turns a list into the arguments for its [Marks].
func Args[T any](values []T) []any {
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	return args
}
