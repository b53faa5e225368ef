package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// ErrEvicted is a lease that ran out and was taken away. Its node's id is never used again.
var ErrEvicted = errors.New("the node was declared lost")

// A Lease is a node's hold on its runs. Its methods must not be called concurrently.
//
// On MySQL it lasts while it is renewed. On SQLite, where a long write can keep every
// renewal out, it is a lock on a file and lasts as long as the process.
type Lease struct {
	store *Store
	id    string
	conn  *sql.Conn // kept, so that a busy pool or a full server cannot delay a renewal
	file  *os.File
}

// Join registers a node.
func (s *Store) Join(ctx context.Context, node Node) (lease *Lease, err error) {
	lease = &Lease{store: s, id: node.ID}
	if s.dialect == sqldb.SQLite {
		if lease.file, err = s.lockFile(ctx, node.ID); err != nil {
			return nil, fmt.Errorf("register the node: %w", err)
		}
	}
	err = sqldb.Retry(ctx, func() error {
		_, err := lease.write(ctx, node, "INSERT INTO node (workers, abilities, lease_ms, id, owner, host, pid, kind, version, started_at, heartbeat_at) "+
			"VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, "+s.dialect.Now()+", "+s.dialect.Now()+")",
			node.Owner, node.Host, node.PID, node.Kind, Clip(node.Version, 100))
		return err
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("register the node: %w", err), lease.release())
	}
	return lease, nil
}

// Expires reports whether the lease needs renewing to last.
func (l *Lease) Expires() bool { return l.file == nil }

// Renew extends the lease, and stores the node's workers, abilities and term, which a
// reload may have changed. It returns [ErrEvicted] if it is too late.
func (l *Lease) Renew(ctx context.Context, node Node) error {
	found, err := l.write(ctx, node, "UPDATE node SET workers = ?, abilities = ?, lease_ms = ?, heartbeat_at = "+l.store.dialect.Now()+" WHERE id = ?")
	if err == nil && !found {
		return ErrEvicted
	}
	return err
}

// write runs a statement whose first arguments are the node's workers, abilities, term and id.
func (l *Lease) write(ctx context.Context, node Node, statement string, more ...any) (found bool, err error) {
	abilities, err := json.Marshal(node.Abilities)
	if err != nil {
		return false, err
	}
	if l.conn == nil {
		if l.conn, err = l.store.db.Conn(ctx); err != nil {
			return false, err
		}
	}
	result, err := l.conn.ExecContext(ctx, statement, append([]any{node.Workers, string(abilities), node.Lease.Milliseconds(), l.id}, more...)...)
	if err == nil {
		err = l.readClock(ctx)
	}
	if err != nil {
		l.dropConn()
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

func (l *Lease) readClock(ctx context.Context) error {
	var clock time.Time
	asked := time.Now()
	err := l.conn.QueryRowContext(ctx, "SELECT "+l.store.dialect.Now()).Scan(sqldb.Into(&clock))
	if err == nil {
		l.store.observeClock(asked, clock)
	}
	return err
}

func (l *Lease) dropConn() {
	if l.conn != nil {
		_ = l.conn.Close() // fails only if a broken connection has closed it already
		l.conn = nil
	}
}

// Leave removes the node. Any run that it still has is then lost, for another node to take over.
func (l *Lease) Leave(ctx context.Context) error {
	_, err := sqldb.Exec(ctx, l.store.db, "DELETE FROM node WHERE id = ?", l.id)
	return errors.Join(err, l.release())
}

func (l *Lease) release() error {
	l.dropConn()
	if l.file == nil {
		return nil
	}
	return errors.Join(removeFile(l.file.Name()), l.file.Close())
}
