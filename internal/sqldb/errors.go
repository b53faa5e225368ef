package sqldb

import (
	"errors"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	codeDuplicate     = 1062
	codeUnknownThread = 1094
	codeDeadlock      = 1213
)

// MySQLCode is the server's error number, or 0 if err did not come from a server.
func MySQLCode(err error) int {
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return int(e.Number)
	}
	return 0
}

// SQLiteCode is SQLite's extended result code, or 0 if err did not come from SQLite.
func SQLiteCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code()
	}
	return 0
}

// IsDuplicate reports whether a unique key refused a row.
func IsDuplicate(err error) bool {
	code := SQLiteCode(err)
	return MySQLCode(err) == codeDuplicate || code == sqlite3.SQLITE_CONSTRAINT_UNIQUE || code == sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY
}

// IsBusy reports whether SQLite's one writer was someone else.
func IsBusy(err error) bool { return SQLiteCode(err)&0xff == sqlite3.SQLITE_BUSY }

// IsDeadlock reports whether MySQL rolled the transaction back to break a deadlock.
func IsDeadlock(err error) bool { return MySQLCode(err) == codeDeadlock }
