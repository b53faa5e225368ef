package filetask

import (
	"context"
	"database/sql/driver"
	"errors"
	"net"
	"time"

	"github.com/go-sql-driver/mysql"

	"example.com/schedulerd/internal/sqldb"
)

// transient reports whether the same work may well succeed in a moment.
func transient(err error) bool {
	const shuttingDown, lockWaitTimeout, connectionKilled = 1053, 1205, 1927
	switch sqldb.MySQLCode(err) {
	case shuttingDown, lockWaitTimeout, connectionKilled:
		return true
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, driver.ErrBadConn) || errors.Is(err, mysql.ErrInvalidConn)
}

// persist calls fn until the main database answers. A node that it does not answer
// for long loses its lease, which ends ctx.
func persist(ctx context.Context, fn func() error) error {
	for {
		if err := fn(); !transient(err) || sleep(ctx, 500*time.Millisecond) != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return context.Cause(ctx)
}

// outlive returns a context that ends some time after ctx does.
func outlive(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		_ = sleep(longer, by) // cut short once the work is done
		cancel()
	})
	return longer, func() { stop(); cancel() }
}
