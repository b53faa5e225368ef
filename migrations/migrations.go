// Package migrations holds schedulerd's schema and brings a database up to it.
//
// A released migration is never edited, and a new one only adds, so that nodes of two
// versions can share a database.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"

	"example.com/schedulerd/internal/sqldb"
)

//go:embed mysql sqlite
var files embed.FS

// The database may be shared with an application that uses goose too.
const versionTable = "schedulerd_version"

// Apply runs the migrations that db lacks and returns their names. Processes that call
// it at once take turns. With nothing to do it only reads, so it needs no DDL right then.
func Apply(ctx context.Context, db *sql.DB) (applied []string, err error) {
	provider, err := newProvider(db)
	if err != nil {
		return nil, err
	}
	if isCurrent(ctx, db, provider) {
		return nil, nil
	}
	unlock, err := lock(ctx, db)
	if err != nil {
		return nil, fmt.Errorf("lock the database to migrate it: %w", err)
	}
	defer unlock()
	err = sqldb.Retry(ctx, func() error {
		results, err := provider.Up(ctx)
		for _, result := range results {
			applied = append(applied, result.Source.Path)
		}
		return err
	})
	if err != nil {
		return applied, fmt.Errorf("migrate: %w", err)
	}
	return applied, nil
}

// Current reports whether db can be read and has every migration. It changes nothing.
func Current(ctx context.Context, db *sql.DB) bool {
	provider, err := newProvider(db)
	return err == nil && isCurrent(ctx, db, provider)
}

func isCurrent(ctx context.Context, db *sql.DB, provider *goose.Provider) bool {
	sources := provider.ListSources()
	var version int64
	err := db.QueryRowContext(ctx, "SELECT MAX(version_id) FROM "+versionTable).Scan(&version)
	return err == nil && version >= sources[len(sources)-1].Version
}

func newProvider(db *sql.DB) (*goose.Provider, error) {
	dialect := sqldb.DialectOf(db)
	folder, err := fs.Sub(files, dialect.String())
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.Dialect(dialect.Pick("mysql", "sqlite3")), db, folder,
		goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
}

func lock(ctx context.Context, db *sql.DB) (func(), error) {
	if sqldb.DialectOf(db) == sqldb.SQLite {
		return lockFile(ctx, db)
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	var schema string
	var unlock func()
	if err = conn.QueryRowContext(ctx, "SELECT DATABASE()").Scan(&schema); err == nil {
		unlock, err = sqldb.Lock(ctx, conn, "migrate "+schema)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return func() { unlock(); _ = conn.Close() }, nil
}
