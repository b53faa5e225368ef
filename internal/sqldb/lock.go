package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"

	"github.com/zeebo/xxh3"
)

// Lock waits for a lock that is shared by everything on a MySQL server, and holds it on
// conn until unlock is called or the connection ends. The name may be any text.
func Lock(ctx context.Context, conn *sql.Conn, name string) (unlock func(), err error) {
	name = fmt.Sprintf("schedulerd.%x", xxh3.HashString128(name).Bytes()) // the server takes 64 characters
	for got := false; !got; {
		if err := conn.QueryRowContext(ctx, "SELECT COALESCE(GET_LOCK(?, 30), 0)", name).Scan(&got); err != nil {
			return nil, err
		}
	}
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), killTimeout)
		defer cancel()
		if _, err := conn.ExecContext(ctx, "DO RELEASE_LOCK(?)", name); err != nil {
			// A connection that may still hold the lock must not go back to the pool.
			_ = conn.Raw(func(any) error { return driver.ErrBadConn })
		}
	}, nil
}
