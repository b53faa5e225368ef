package sqldb

import (
	"database/sql/driver"
	"fmt"
	"time"
)

// A Time is one of schedulerd's own DATETIME(3) columns: an instant written in UTC,
// whatever the connection's zone. The zero Time is NULL.
type Time struct{ time.Time }

// At wraps t for use as an argument.
func At(t time.Time) Time { return Time{t} }

// Into scans a column straight into t.
func Into(t *time.Time) *timeTarget { return (*timeTarget)(t) } //nolint:revive // callers only pass it to Scan

// Value writes the instant to the millisecond, in a form that sorts as text.
func (t Time) Value() (driver.Value, error) {
	if t.IsZero() {
		return nil, nil
	}
	return t.UTC().Format("2006-01-02 15:04:05.000"), nil
}

// Scan reads the instant as UTC.
func (t *Time) Scan(src any) error { return Into(&t.Time).Scan(src) }

type timeTarget time.Time

func (t *timeTarget) Scan(src any) (err error) {
	var instant time.Time
	switch value := src.(type) {
	case nil:
	case time.Time:
		instant = value.UTC()
	case []byte:
		instant, err = time.Parse(time.DateTime, string(value))
	case string:
		instant, err = time.Parse(time.DateTime, value)
	default:
		err = fmt.Errorf("%v is not a time such as 2027-01-31 08:00:00", src)
	}
	*t = timeTarget(instant)
	return err
}
