package table

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"

	"example.com/schedulerd/internal/sqldb"
)

// A Turn is the sole right, among all nodes and commands, to load a table.
type Turn struct {
	// Conn is the connection that holds the turn, and on which its loads run.
	Conn   *sql.Conn
	unlock func()
}

// TakeTurn waits until no other load has the table.
func (t *Table) TakeTurn(ctx context.Context) (*Turn, error) {
	conn, err := t.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	turn, name := &Turn{Conn: conn}, "load "+strings.ToLower(t.quoted())
	if t.dialect == sqldb.MySQL {
		turn.unlock, err = sqldb.Lock(ctx, conn, name)
	} else {
		turn.unlock, err = lockBeside(ctx, conn, name)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("wait for a turn at table %s: %w", t.Name, err), conn.Close())
	}
	return turn, nil
}

// End lets the next load in.
func (t *Turn) End() {
	t.unlock()
	_ = t.Conn.Close() // it fails only if the connection is gone already
}

// lockBeside locks a file beside an SQLite database. SQLite's own lock would stop every
// other writer for the whole comparison.
func lockBeside(ctx context.Context, conn *sql.Conn, name string) (unlock func(), err error) {
	var path string
	if err := conn.QueryRowContext(ctx, "SELECT file FROM pragma_database_list WHERE name = 'main'").Scan(&path); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(fmt.Sprintf("%s-load-%x", path, xxh3.HashString(name)), os.O_CREATE|os.O_RDONLY, 0o640) //nolint:gosec // as the database's own
	if err != nil {
		return nil, err
	}
	for ctx.Err() == nil {
		if err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
			return func() { _ = file.Close() }, nil
		}
		if !errors.Is(err, unix.EWOULDBLOCK) {
			return nil, errors.Join(err, file.Close())
		}
		time.Sleep(10 * time.Millisecond)
	}
	return nil, errors.Join(context.Cause(ctx), file.Close())
}

// Count is the number of rows in a scope.
func (t *Table) Count(ctx context.Context, scope []Constant) (rows int64, err error) {
	l, err := t.newLayout(nil, nil, scope, nil)
	if err == nil {
		err = t.db.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+t.quoted()+" AS t WHERE "+l.inScope).Scan(&rows)
	}
	return rows, err
}
