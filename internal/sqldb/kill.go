package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"time"
)

// A MySQL statement goes on, and commits, after its client has gone, and a frozen
// client keeps its locks. So each connection takes a named lock made of its owner and
// its id. Whoever finds that lock held may kill the holder with no risk of hitting a
// stranger that got the same id after a restart.

const (
	connectTimeout = 10 * time.Second
	killTimeout    = 2 * time.Second
)

// markPrefix and the connection's id name its lock.
func markPrefix(owner string) string { return "schedulerd." + owner + "." }

// KillOwner ends every connection to db's server that was opened with this
// [Options.Owner] under the same account. On SQLite it does nothing.
func KillOwner(ctx context.Context, db *sql.DB, owner string) error {
	if DialectOf(db) == SQLite {
		return nil
	}
	ids, err := Collect(ctx, db, Column[int64],
		"SELECT id FROM information_schema.processlist WHERE IS_USED_LOCK(CONCAT(?, id)) = id", markPrefix(owner))
	if err != nil {
		return fmt.Errorf("find a lost node's connections: %w", err)
	}
	for _, id := range ids {
		if _, err := db.ExecContext(ctx, "KILL ?", id); err != nil && MySQLCode(err) != codeUnknownThread {
			return fmt.Errorf("kill connection %d: %w", id, err)
		}
	}
	return nil
}

// driverConn is all that database/sql uses of the MySQL driver's connection.
type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type markingConnector struct {
	driver.Connector
	owner string
}

// The session keeps the server's time zone and modes, which users' tables and queries assume.
const sessionSetup = "SET SESSION autocommit = 1, sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')"

func (c *markingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout) // the driver's own covers only the dial
	defer cancel()
	conn, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	for _, statement := range []string{sessionSetup, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"} {
		if _, err := conn.ExecContext(ctx, statement, nil); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	id, err := queryID(ctx, conn, "SELECT IF(GET_LOCK(CONCAT(?, CONNECTION_ID()), 0), CONNECTION_ID(), 0)", markPrefix(c.owner))
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return &markedConn{driverConn: conn, connector: c, id: id}, nil
}

func (c *markingConnector) dial(ctx context.Context) (driverConn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return conn.(driverConn), nil
}

// kill ends one of this owner's connections, if the server still has it.
func (c *markingConnector) kill(id string) error {
	ctx, cancel := context.WithTimeout(context.Background(), killTimeout)
	defer cancel()
	conn, err := c.dial(ctx)
	if err != nil {
		return err
	}
	holder, err := queryID(ctx, conn, "SELECT COALESCE(IS_USED_LOCK(?), 0)", markPrefix(c.owner)+id)
	if err == nil && holder == id {
		_, err = conn.ExecContext(ctx, "KILL "+id, nil)
	}
	return errors.Join(err, conn.Close())
}

func queryID(ctx context.Context, conn driverConn, query, argument string) (string, error) {
	rows, err := conn.QueryContext(ctx, query, []driver.NamedValue{{Ordinal: 1, Value: argument}})
	if err != nil {
		return "", err
	}
	row := make([]driver.Value, 1)
	var id sql.Null[uint64]
	if err = rows.Next(row); err == nil {
		err = id.Scan(row[0])
	}
	return strconv.FormatUint(id.V, 10), errors.Join(err, rows.Close())
}

type markedConn struct {
	driverConn
	connector *markingConnector
	id        string
}

// Close also stops whatever a broken connection left running. The driver breaks a
// connection when its context ends, and database/sql then closes it.
func (c *markedConn) Close() error {
	broken := !c.IsValid()
	err := c.driverConn.Close()
	if broken {
		_ = c.connector.kill(c.id) // if the server is out of reach, there is nothing more to try
	}
	return err
}
