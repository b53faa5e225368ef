package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"time"
)

// A Querier is a pool, a connection or a transaction.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// A Beginner is a pool or a connection.
type Beginner interface {
	BeginTx(ctx context.Context, options *sql.TxOptions) (*sql.Tx, error)
}

// A Row is the current row of a query.
type Row interface{ Scan(dest ...any) error }

// Collect runs a query and makes a value of each row.
func Collect[T any](ctx context.Context, q Querier, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var values []T
	for rows.Next() {
		value, err := scan(rows)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// Column scans a row of one column, for [Collect].
func Column[T any](row Row) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

const maxDeadlocks = 8

// Retry calls fn again after a deadlock, a few times, and for as long as SQLite is busy.
func Retry(ctx context.Context, fn func() error) error {
	for deadlocks := 0; ; {
		err := fn()
		if IsDeadlock(err) && deadlocks < maxDeadlocks {
			deadlocks++
		} else if !IsBusy(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return errors.Join(context.Cause(ctx), err)
		case <-time.After(rand.N(5 * time.Millisecond << deadlocks)): //nolint:gosec // jitter
		}
	}
}

// Exec runs one statement outside a transaction, under [Retry].
func Exec(ctx context.Context, db Querier, query string, args ...any) (result sql.Result, err error) {
	err = Retry(ctx, func() error {
		result, err = db.ExecContext(ctx, query, args...)
		return err
	})
	return result, err
}

// Transact runs fn in a transaction, under [Retry], so fn may be called more than once.
// It is READ COMMITTED on MySQL and takes the write lock at once on SQLite.
func Transact(ctx context.Context, db Beginner, fn func(tx *sql.Tx) error) error {
	return Retry(ctx, func() error {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // covers a panic too; after Commit it does nothing
		if err := fn(tx); err != nil {
			return err
		}
		return tx.Commit()
	})
}
