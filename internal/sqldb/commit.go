package sqldb

import (
	"context"
	"database/sql/driver"
	"time"
)

// endGrace is how long COMMIT or ROLLBACK may go on after its context has ended. Cutting
// a COMMIT at once would leave a cancelled run not knowing whether its work is stored.
const endGrace = 5 * time.Second

// BeginTx returns a transaction whose end heeds ctx. The driver's own would wait for
// ever on a network that has stalled.
func (c *markedConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if _, err := c.driverConn.BeginTx(ctx, options); err != nil {
		return nil, err
	}
	return boundedTx{ctx, c}, nil
}

type boundedTx struct {
	ctx  context.Context
	conn *markedConn
}

func (t boundedTx) Commit() error   { return t.end("COMMIT") }
func (t boundedTx) Rollback() error { return t.end("ROLLBACK") }

func (t boundedTx) end(statement string) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.ctx))
	defer cancel()
	defer context.AfterFunc(t.ctx, func() { time.AfterFunc(endGrace, cancel) })()
	_, err := t.conn.ExecContext(ctx, statement, nil)
	return err
}
