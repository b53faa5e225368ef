package migrations

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"syscall"

	"example.com/schedulerd/internal/sqldb"
)

// lockFile takes turns on a file beside an SQLite database. SQLite's own lock will not
// do, since goose reads the version in one transaction and migrates in the next.
func lockFile(ctx context.Context, db *sql.DB) (unlock func(), err error) {
	var path string
	err = sqldb.Retry(ctx, func() error {
		return db.QueryRowContext(ctx, "SELECT file FROM pragma_database_list WHERE name = 'main'").Scan(&path)
	})
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path+"-migrate", os.O_CREATE|os.O_RDONLY, 0o640) //nolint:gosec // beside the database
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() { _ = file.Close() }, nil
}
