// Package sqldb opens databases and holds the differences between their engines.
package sqldb

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
)

// Options adjust a pool. The zero value is a pool for schedulerd's own SQL.
type Options struct {
	// Owner marks every connection, so that [KillOwner] can end them when this process
	// is lost. It is at most 32 bytes; [NewOwner] makes one.
	Owner string
	// MaxConns caps the pool; 0 is no cap.
	MaxConns int
	// UserZone makes the pool one for users' own code: dates scan into time.Time in
	// this zone, and a write waits for SQLite's lock instead of failing as busy.
	UserZone *time.Location
}

// UserLockWait is how long users' own SQL waits for SQLite's write lock.
const UserLockWait = 10 * time.Minute

// ErrOffset is a zone that the SQLite driver cannot load.
var ErrOffset = errors.New("SQLite has no zone for this offset; give a name such as America/St_Johns")

// NewOwner makes a name for one life of one process.
func NewOwner() string { return rand.Text() }

// Open returns a pool. It does not connect until the pool is used.
func Open(location Location, options Options) (*sql.DB, error) {
	open := openMySQL
	if location.mysql == nil {
		open = openSQLite
	}
	db, err := open(location, options)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", location, err)
	}
	db.SetMaxOpenConns(options.MaxConns)
	db.SetMaxIdleConns(cmp.Or(options.MaxConns, 8))
	db.SetConnMaxIdleTime(time.Minute)
	return db, nil
}

func openMySQL(location Location, options Options) (*sql.DB, error) {
	config := location.mysql.Clone()
	config.Timeout = connectTimeout
	config.ClientFoundRows = true   // or an UPDATE that changes nothing reports no row
	config.InterpolateParams = true // one round trip a statement; safe in utf8mb4
	config.MaxAllowedPacket = 0     // ask the server
	config.Logger = &mysql.NopLogger{}
	if options.UserZone != nil {
		config.ParseTime, config.Loc = true, options.UserZone
	}
	if err := config.Apply(mysql.Charset("utf8mb4", "")); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(&markingConnector{Connector: connector, owner: cmp.Or(options.Owner, NewOwner())}), nil
}

func openSQLite(location Location, options Options) (*sql.DB, error) {
	path, err := filepath.Abs(location.path)
	if err != nil {
		return nil, err
	}
	// SQLite's wait for a lock ignores the context, so ours is short and Retry repeats it.
	busy := time.Second
	query := url.Values{"_txlock": {"immediate"}, "_time_format": {"sqlite"}}
	if options.UserZone != nil {
		zone, err := zoneName(options.UserZone)
		if err != nil {
			return nil, err
		}
		busy = UserLockWait
		query.Set("_time_format", "datetime")
		query.Set("_timezone", zone)
	}
	query["_pragma"] = []string{
		fmt.Sprintf("busy_timeout(%d)", busy.Milliseconds()),
		"journal_mode(WAL)", "journal_size_limit(67108864)", "synchronous(FULL)", "foreign_keys(1)",
	}
	connector, err := sqlite.NewConnector((&url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}).String())
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(privateConnector{connector, path}), nil
}

// A privateConnector makes a missing database file itself; SQLite would make it readable by all.
type privateConnector struct {
	driver.Connector
	path string
}

func (c privateConnector) Connect(ctx context.Context) (driver.Conn, error) {
	if err := createPrivately(c.path); err != nil {
		return nil, err
	}
	return c.Connector.Connect(ctx)
}

// createPrivately never has the file open under its real name: closing it there would
// drop the locks that another connection of this process holds on it.
func createPrivately(path string) error {
	if _, err := os.Stat(path); !os.IsNotExist(err) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new")
	if err != nil {
		return err
	}
	err = errors.Join(file.Chmod(0o640), file.Close())
	if linkErr := os.Link(file.Name(), path); !os.IsExist(linkErr) {
		err = errors.Join(err, linkErr)
	}
	return errors.Join(err, os.Remove(file.Name()))
}

// zoneName names a zone for the SQLite driver, which loads it again. A bare offset such
// as +08:00 goes by its tzdata name, whose sign is the other way round, and one such
// as +05:30 by a place that keeps it all year.
func zoneName(zone *time.Location) (string, error) {
	if _, err := time.LoadLocation(zone.String()); err == nil {
		return zone.String(), nil
	}
	offset := offsetOf(zone)
	for _, name := range []string{
		fmt.Sprintf("Etc/GMT%+d", -offset/3600),
		"Pacific/Marquesas", "Asia/Tehran", "Asia/Kabul", "Asia/Kolkata", "Asia/Kathmandu", "Asia/Yangon", "Australia/Eucla", "Australia/Darwin",
	} {
		if named, err := time.LoadLocation(name); err == nil && offsetOf(named) == offset {
			return name, nil
		}
	}
	return "", ErrOffset
}

func offsetOf(zone *time.Location) int {
	_, offset := time.Now().In(zone).Zone()
	return offset
}
