package filetask

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/schedulerd/internal/sheet"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/registry"
)

// A queryRows produces the rows of an entry of `exports`.
type queryRows struct {
	db           *sql.DB
	zone         *time.Location
	params       params
	query, count statement
}

// queryExport is the type that an entry of `exports` describes.
func queryExport(name string, e Export, db *sql.DB, zone *time.Location) (t *exportType, err error) {
	q := &queryRows{db: db, zone: zone}
	if q.params, err = e.params(zone); err != nil {
		return nil, err
	}
	if q.query, q.count, err = e.statements(sqldb.DialectOf(db)); err != nil {
		return nil, err
	}
	t = newExportType(Type{Name: name, Description: e.Description, Format: e.Format}, languageOf(e.Lang, english),
		registry.Pace{Concurrency: e.Concurrency, MaxRows: e.MaxRows}, q.params, zone)
	t.fileName, t.needsUser, t.inspect, t.produce = e.FileName, slices.Contains(q.query.names, fieldUserID), q.inspect, q.produce
	return t, nil
}

// readOnly calls fn with a connection on which the database itself refuses writes.
// The connection is not used again.
func (q *queryRows) readOnly(ctx context.Context, fn func(conn *sql.Conn) error) error {
	conn, err := q.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Raw(func(any) error { return driver.ErrBadConn }) //nolint:errcheck // the way to close it for good
	if _, err := conn.ExecContext(ctx, sqldb.DialectOf(q.db).Pick("SET SESSION TRANSACTION READ ONLY", "PRAGMA query_only = 1")); err != nil {
		return err
	}
	return fn(conn)
}

// setClock puts a MySQL connection in the config's zone. A server may lack the zone's rules: its own
// zone then serves if it agrees in winter and summer, and else today's offset, which is returned.
func (q *queryRows) setClock(ctx context.Context, conn *sql.Conn) (offset *time.Location, err error) {
	if sqldb.DialectOf(q.db) != sqldb.MySQL {
		return nil, nil
	}
	now := time.Now().In(q.zone)
	args := []any{q.zone.String(), q.zone.String()}
	for _, month := range []time.Month{time.January, time.July} {
		noon := time.Date(now.Year(), month, 1, 12, 0, 0, 0, q.zone)
		args = append(args, noon.Unix(), noon.Format(time.DateTime))
	}
	_, err = conn.ExecContext(ctx, `SET time_zone = CASE WHEN CONVERT_TZ(NOW(), '+00:00', ?) IS NOT NULL THEN ?
		WHEN FROM_UNIXTIME(?) = ? AND FROM_UNIXTIME(?) = ? THEN @@time_zone ELSE ? END`, append(args, now.Format("-07:00"))...)
	var name string
	if err == nil {
		err = conn.QueryRowContext(ctx, "SELECT @@time_zone").Scan(&name)
	}
	if name == now.Format("-07:00") {
		offset = time.FixedZone(now.Zone())
	}
	return offset, err
}

// inspect has the database read the statements without running them.
func (q *queryRows) inspect(ctx context.Context) error {
	return q.readOnly(ctx, func(conn *sql.Conn) error {
		if err := q.parse(ctx, conn, q.query); err != nil {
			return fmt.Errorf("query: %w", err)
		}
		if err := q.parse(ctx, conn, q.count); err != nil {
			return fmt.Errorf("count: %w", err)
		}
		return nil
	})
}

func (q *queryRows) parse(ctx context.Context, conn *sql.Conn, s statement) error {
	if s.sql == "" {
		return nil
	}
	if sqldb.DialectOf(q.db) == sqldb.SQLite { // whose driver prepares nothing until it runs
		_, err := conn.ExecContext(ctx, "EXPLAIN "+s.sql, make([]any, len(s.names))...)
		return err
	}
	prepared, err := conn.PrepareContext(ctx, s.sql)
	if err != nil {
		return err
	}
	defer release(prepared)
	return nil
}

func (q *queryRows) produce(ctx context.Context, out *exporter, values registry.Values) error {
	args := func(s statement) []any {
		args := make([]any, len(s.names))
		for i, name := range s.names {
			if at := q.params.index(name); at >= 0 {
				args[i] = q.params[at].argument(values[at])
			} else {
				args[i] = out.taskField(name)
			}
		}
		return args
	}
	return q.readOnly(ctx, func(conn *sql.Conn) error {
		offset, err := q.setClock(ctx, conn)
		if err != nil {
			return err
		}
		if q.count.sql != "" {
			var total int64
			if err := conn.QueryRowContext(ctx, q.count.sql, args(q.count)...).Scan(&total); err != nil {
				return fmt.Errorf("count: %w", err)
			}
			if err := out.expect(total); err != nil {
				return err
			}
		}
		err = stream(ctx, conn, out, offset, q.query.sql, args(q.query))
		if err != nil || sqldb.DialectOf(q.db) != sqldb.MySQL || !slices.Contains(q.query.names, fieldUserID) {
			return err
		}
		return checkOwnerStayedText(ctx, conn, out.task.UserID)
	})
}

func stream(ctx context.Context, conn *sql.Conn, out *exporter, offset *time.Location, query string, args []any) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := conn.QueryContext(ctx, query, args...)
	if err != nil {
		return fmt.Errorf("query: %w", err)
	}
	defer rows.Close()
	if err := copyRows(rows, out, offset); err != nil {
		cancel() // or Close would read the rows that are left
		return err
	}
	if err := rows.Err(); err != nil {
		return fmt.Errorf("query: %w", err)
	}
	return nil
}

// copyRows moves TIMESTAMP columns from offset, unless that is nil, to the config's zone.
func copyRows(rows *sql.Rows, out *exporter, offset *time.Location) error {
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	if len(types) == 0 {
		return errors.New("query: it gives no columns; an export takes one SELECT")
	}
	columns, cells, targets := make([]sheet.Column, len(types)), make([]sheet.Cell, len(types)), make([]any, len(types))
	for i, t := range types {
		scanner := newCellScanner(&cells[i], t.DatabaseTypeName())
		if t.DatabaseTypeName() == "TIMESTAMP" {
			scanner.from, scanner.to = offset, out.zone
		}
		columns[i].Name, targets[i] = t.Name(), scanner
	}
	err = out.begin(columns)
	for err == nil && rows.Next() {
		if err = rows.Scan(targets...); err == nil {
			err = out.write(cells)
		}
	}
	return err
}
