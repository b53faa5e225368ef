// Package store holds the SQL of schedules, runs and tasks, written once for both engines.
package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"example.com/schedulerd/internal/sqldb"
)

// Why an operation on one row did nothing.
var (
	ErrNotFound = errors.New("not found")
	ErrOver     = errors.New("the run is already over")
)

// A Store reads and writes the main database. It is safe for concurrent use.
type Store struct {
	db      *sql.DB
	dialect sqldb.Dialect
	skew    atomic.Int64 // the database's clock less ours
	writer  *semaphore.Weighted
}

// New returns a store on a migrated database.
func New(db *sql.DB) *Store {
	return &Store{db: db, dialect: sqldb.DialectOf(db), writer: semaphore.NewWeighted(1)}
}

// DB is the store's pool.
func (s *Store) DB() *sql.DB { return s.db }

// Now is the database's clock, as near as this process knows it.
func (s *Store) Now() time.Time {
	return time.Now().Add(time.Duration(s.skew.Load())).UTC().Truncate(time.Millisecond)
}

// observeClock takes a reading of the database's clock, asked for at the given time,
// and moves the skew no further than the reading proves that it must.
func (s *Store) observeClock(asked, reading time.Time) {
	least, most := time.Until(reading), reading.Add(time.Millisecond).Sub(asked)
	s.skew.Store(min(max(s.skew.Load(), int64(least)), int64(most)))
}

// transact runs one of the queue's transactions. On SQLite they wait in line here, since
// its own way to wait for the write lock is to sleep and try again.
func (s *Store) transact(ctx context.Context, fn func(tx *sql.Tx) error) error {
	if s.dialect == sqldb.SQLite {
		if err := s.writer.Acquire(ctx, 1); err != nil {
			return err
		}
		defer s.writer.Release(1)
	}
	return sqldb.Transact(ctx, s.db, fn)
}

// CrowdedOut reports whether err only means that SQLite's one writer was someone else.
func (s *Store) CrowdedOut(err error) bool {
	return s.dialect == sqldb.SQLite && (sqldb.IsBusy(err) || errors.Is(err, context.DeadlineExceeded))
}

// using pins a table to an index. The queue's tables swing between empty and huge
// faster than the engines' statistics follow.
func (s *Store) using(index string) string {
	return s.dialect.Pick(" FORCE INDEX ("+index+")", " INDEXED BY "+index)
}

// unlessPresent ends an INSERT so that it passes over rows whose key is taken.
func (s *Store) unlessPresent(anyColumn string) string {
	return s.dialect.Pick(" ON DUPLICATE KEY UPDATE "+anyColumn+" = "+anyColumn, " ON CONFLICT DO NOTHING")
}

// in is the list for an SQL IN, and its arguments. An empty list matches nothing.
func in[T any](values []T) (marks string, args []any) {
	if len(values) == 0 {
		return "(NULL)", nil
	}
	return "(" + sqldb.Marks(len(values)) + ")", sqldb.Args(values)
}

// orNull stores a zero value as NULL.
func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// execIn runs a statement that ends in IN for the ids.
func execIn(ctx context.Context, tx *sql.Tx, statement string, ids []int64, args ...any) error {
	if len(ids) == 0 {
		return nil
	}
	marks, idArgs := in(ids)
	_, err := tx.ExecContext(ctx, statement+" "+marks, slices.Concat(args, idArgs)...)
	return err
}

// insertRows inserts rows in as few statements as the engines take with ease.
// The head ends before VALUES, and the tail follows the last row.
func (s *Store) insertRows(ctx context.Context, tx *sql.Tx, head, tail string, rows [][]any) error {
	for chunk := range slices.Chunk(rows, s.rowsPerInsert()) {
		marks := strings.Repeat(",("+sqldb.Marks(len(chunk[0]))+")", len(chunk))[1:]
		if _, err := tx.ExecContext(ctx, head+" VALUES "+marks+tail, slices.Concat(chunk...)...); err != nil {
			return err
		}
	}
	return nil
}

// rowsPerInsert keeps rows of the widest params within MariaDB's default packet. The
// SQLite driver binds arguments in quadratic time, and has no round trip to save.
func (s *Store) rowsPerInsert() int {
	if s.dialect == sqldb.SQLite {
		return 16
	}
	return 125
}

// Clip makes text fit for a text column: valid UTF-8, and at most limit bytes and a mark.
func Clip(text string, limit int) string {
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// maxMessage is the most that a message or a log line keeps, in bytes.
const maxMessage = 16_000
