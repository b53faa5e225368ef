package sqldb

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// A Location says where a database is. Printing one never shows its password.
type Location struct {
	path  string        // SQLite
	mysql *mysql.Config // MySQL and MariaDB
}

const locationForms = "want mysql://user:password@host:3306/database or sqlite:FILE" //nolint:gosec // no credential

// SQLiteFile locates an SQLite database.
func SQLiteFile(path string) Location { return Location{path: path} }

// ParseLocation reads mysql://user:password@host:port/database?tls=true or sqlite:FILE.
func ParseLocation(text string) (Location, error) {
	if path, ok := strings.CutPrefix(text, "sqlite:"); ok {
		if path = strings.TrimPrefix(path, "//"); path != "" {
			return SQLiteFile(path), nil
		}
	}
	scheme, rest, _ := strings.Cut(text, "://")
	if scheme != "mysql" && scheme != "mariadb" {
		return Location{}, errors.New(locationForms)
	}
	// The password is taken as typed, up to the last @: one that comes from a
	// secret file holds any character and cannot be percent-encoded on the way.
	config := mysql.NewConfig()
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		config.User, config.Passwd, _ = strings.Cut(rest[:at], ":")
		rest = rest[at+1:]
	}
	address, err := url.Parse("mysql://" + rest)
	if err != nil || config.User == "" || len(address.Path) < 2 {
		return Location{}, errors.New(locationForms) // url's error would quote a misplaced password
	}
	config.DBName = address.Path[1:]
	config.Net, config.Addr = "tcp", address.Host
	if address.Port() == "" {
		config.Addr = net.JoinHostPort(address.Hostname(), "3306")
	}
	config.TLSConfig = "preferred"
	for name, values := range address.Query() {
		switch value := values[0]; {
		case name == "socket":
			config.Net, config.Addr, config.TLSConfig = "unix", value, "false"
		case name == "tls" && (value == "true" || value == "false" || value == "skip-verify" || value == "preferred"):
			config.TLSConfig = value
		default:
			return Location{}, fmt.Errorf("option %q: want socket=PATH, or tls=true, skip-verify, preferred or false", name)
		}
	}
	if host := net.ParseIP(address.Hostname()); !address.Query().Has("tls") && (host.IsLoopback() || address.Hostname() == "localhost") {
		config.TLSConfig = "false" // nothing leaves the machine
	}
	return Location{mysql: config}, nil
}

// UnmarshalText is [ParseLocation].
func (l *Location) UnmarshalText(text []byte) (err error) {
	*l, err = ParseLocation(string(text))
	return err
}

// IsZero reports whether the location is unset.
func (l Location) IsZero() bool { return l == Location{} }

// File is the path of an SQLite database, and empty for a server.
func (l Location) File() string { return l.path }

// From makes a relative SQLite path start at dir.
func (l Location) From(dir string) Location {
	if l.path != "" && !filepath.IsAbs(l.path) {
		l.path = filepath.Join(dir, l.path)
	}
	return l
}

// Equal reports whether both reach the same database with the same login.
func (l Location) Equal(other Location) bool {
	if l.mysql == nil || other.mysql == nil {
		return l == other
	}
	return l.mysql.FormatDSN() == other.mysql.FormatDSN()
}

// Identity is the same for two logins to one database at one address.
func (l Location) Identity() string {
	if l.mysql == nil {
		return l.String()
	}
	return "mysql://" + l.mysql.Addr + "/" + l.mysql.DBName
}

func (l Location) String() string {
	if l.mysql == nil {
		return "sqlite:" + l.path
	}
	return fmt.Sprintf("mysql://%s@%s/%s", l.mysql.User, l.mysql.Addr, l.mysql.DBName)
}
