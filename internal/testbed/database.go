package testbed

import (
	"context"
	"crypto/rand"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/migrations"
)

// A Database is an empty database for one test.
type Database struct {
	Engine Engine
	URL    string // as the config takes it
	Addr   string // the server's host:port; empty for SQLite
	Name   string // the schema's name; empty for SQLite
}

// EachDatabase runs test on SQLite, MariaDB and MySQL, as parallel subtests.
func EachDatabase(t *testing.T, test func(t *testing.T, db Database)) {
	t.Helper()
	each(t, test, SQLite, MariaDB, MySQL)
}

// EachServer is [EachDatabase] without SQLite.
func EachServer(t *testing.T, test func(t *testing.T, db Database)) {
	t.Helper()
	each(t, test, MariaDB, MySQL)
}

func each(t *testing.T, test func(t *testing.T, db Database), engines ...Engine) {
	t.Helper()
	for _, engine := range engines {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			test(t, NewDatabase(t, engine))
		})
	}
}

// NewDatabase creates a database that lasts as long as the test, or ends the test as [Missing].
func NewDatabase(t testing.TB, engine Engine) Database {
	t.Helper()
	if engine == SQLite {
		return SQLiteIn(t.TempDir())
	}
	addr := os.Getenv(engine.Env())
	if addr == "" {
		Missing(t, "no "+string(engine)+" server; `CI=true make test` starts both, after scripts/install-tools")
	}
	db, err := newDatabase(t.Context(), engine, addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), Patience)
		defer cancel()
		if err := execAsRoot(ctx, addr, "DROP DATABASE "+db.Name); err != nil {
			t.Errorf("drop the test's database (is a transaction still open?): %v", err)
		}
	})
	return db
}

// SQLiteIn is a database file in dir.
func SQLiteIn(dir string) Database {
	return Database{Engine: SQLite, URL: "sqlite:" + filepath.Join(dir, "test.db")}
}

func newDatabase(ctx context.Context, engine Engine, addr string) (Database, error) {
	name := "t_" + strings.ToLower(rand.Text()[:12])
	db := Database{Engine: engine, URL: "mysql://root@" + addr + "/" + name, Addr: addr, Name: name}
	return db, execAsRoot(ctx, addr, "CREATE DATABASE "+name)
}

// Via is the same database reached at another address, such as a [Proxy]'s.
func (d Database) Via(addr string) Database {
	d.URL, d.Addr = strings.Replace(d.URL, d.Addr, addr, 1), addr
	return d
}

// Connect opens a pool that the caller closes.
func (d Database) Connect(options sqldb.Options) (*sql.DB, error) {
	location, err := sqldb.ParseLocation(d.URL)
	if err != nil {
		return nil, err
	}
	return sqldb.Open(location, options)
}

// Open opens a pool that is closed when the test ends.
func (d Database) Open(t testing.TB) *sql.DB {
	t.Helper()
	return d.OpenWith(t, sqldb.Options{})
}

// OpenWith is Open with options.
func (d Database) OpenWith(t testing.TB, options sqldb.Options) *sql.DB {
	t.Helper()
	db, err := d.Connect(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// Migrated is Open, with schedulerd's tables created.
func (d Database) Migrated(t testing.TB) *sql.DB {
	t.Helper()
	db := d.Open(t)
	if _, err := migrations.Apply(t.Context(), db); err != nil {
		t.Fatal(err)
	}
	return db
}

// Exec runs a statement that must succeed.
func Exec(t testing.TB, db *sql.DB, statement string, args ...any) {
	t.Helper()
	if _, err := sqldb.Exec(t.Context(), db, statement, args...); err != nil {
		t.Fatalf("%.200s: %v", statement, err)
	}
}

// Value runs a query for one value.
func Value[T any](t testing.TB, db *sql.DB, query string, args ...any) T {
	t.Helper()
	value, err := sqldb.Column[T](db.QueryRowContext(t.Context(), query, args...))
	if err != nil {
		t.Fatalf("%.200s: %v", query, err)
	}
	return value
}

// Rows runs a query and returns each row as its values joined by "|", with NULL spelt out.
func Rows(t testing.TB, db *sql.DB, query string, args ...any) []string {
	t.Helper()
	lines, err := sqldb.Collect(t.Context(), db, joinRow, query, args...)
	if err != nil {
		t.Fatalf("%.200s: %v", query, err)
	}
	return lines
}

func joinRow(row sqldb.Row) (string, error) {
	columns, err := row.(*sql.Rows).Columns()
	if err != nil {
		return "", err
	}
	values := make([]sql.NullString, len(columns))
	targets := make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	err = row.Scan(targets...)
	for i, value := range values {
		if columns[i] = value.String; !value.Valid {
			columns[i] = "NULL"
		}
	}
	return strings.Join(columns, "|"), err
}
