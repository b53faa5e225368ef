// Package table inspects a user's table, compares rows with it, and writes the difference.
//
// A [Load] writes one scope in one transaction, and holds its rows on disk. A [Writer]
// writes small batches in transactions of the caller's. Both take values in the stored
// form that package convert gives, and need only SELECT, INSERT, UPDATE and DELETE.
package table

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/internal/sqldb"
)

// A Table is a table as it was when it was inspected.
type Table struct {
	Name string
	// Columns are those that can be written, in the table's order.
	Columns []convert.Column

	db           *sql.DB
	dialect      sqldb.Dialect
	mariaDB      bool
	backslashes  bool   // a backslash in a string starts an escape
	schema, bare string // as the database spells them
	columns      []*column
	indexes      []tableIndex
	// identity picks out one row: the primary key, or what serves as one. It may be empty.
	identity []*column
}

type tableIndex struct {
	name    string
	unique  bool
	columns []*column // nil where a part is an expression
}

// Inspect reads the table called name, which may be schema.table. It refuses a view,
// and a table whose writes could not be rolled back.
func Inspect(ctx context.Context, db *sql.DB, name string) (*Table, error) {
	t := &Table{Name: name, db: db, dialect: sqldb.DialectOf(db)}
	t.schema, t.bare = SplitName(name)
	inspect := t.inspectMySQL
	if t.dialect == sqldb.SQLite {
		inspect = t.inspectSQLite
	}
	if err := inspect(ctx); err != nil {
		return nil, fmt.Errorf("table %s: %w", name, err)
	}
	for _, c := range t.columns {
		if !c.generated {
			t.Columns = append(t.Columns, c.Column)
		}
	}
	return t, nil
}

// SplitName parts schema.table, and drops any backticks. The schema may be empty.
func SplitName(name string) (schema, table string) {
	schema, table, qualified := strings.Cut(strings.ReplaceAll(name, "`", ""), ".")
	if !qualified {
		return "", schema
	}
	return schema, table
}

// Column finds a column that can be written, by its name in any case.
func (t *Table) Column(name string) (convert.Column, error) {
	c, err := t.writable(name)
	if err != nil {
		return convert.Column{}, err
	}
	return c.Column, nil
}

// Referrers names the tables whose foreign keys point at this one.
func (t *Table) Referrers(ctx context.Context) ([]string, error) { return t.referrers(ctx, t.db) }

func (t *Table) referrers(ctx context.Context, q sqldb.Querier) ([]string, error) {
	return sqldb.Collect(ctx, q, sqldb.Column[string], t.dialect.Pick(
		`SELECT DISTINCT table_name FROM information_schema.key_column_usage
		 WHERE referenced_table_schema = ? AND referenced_table_name = ? ORDER BY 1`,
		`SELECT DISTINCT l.name FROM pragma_table_list l, pragma_foreign_key_list(l.name, l.schema) f
		 WHERE l.schema = ? AND l.type = 'table' AND f."table" = ? COLLATE NOCASE ORDER BY 1`), t.schema, t.bare)
}

func (t *Table) quoted() string { return t.dialect.Quote(t.schema) + "." + t.dialect.Quote(t.bare) }

func (t *Table) find(name string) *column {
	for _, c := range t.columns {
		if strings.EqualFold(c.Name, name) {
			return c
		}
	}
	return nil
}

func (t *Table) writable(name string) (*column, error) {
	switch c := t.find(name); {
	case c == nil:
		return nil, fmt.Errorf("table %s has no column %q; it has %s", t.Name, name, strings.Join(names(t.columns), ", "))
	case c.generated:
		return nil, fmt.Errorf("column %s of table %s is generated, and cannot be written", c.Name, t.Name)
	default:
		return c, nil
	}
}

// An indexPart is one column of one index. Parts come in each index's order.
type indexPart struct {
	index  string
	unique bool
	column sql.NullString
}

func (t *Table) inspectIndexes(ctx context.Context, query string) error {
	parts, err := sqldb.Collect(ctx, t.db, func(row sqldb.Row) (p indexPart, err error) {
		err = row.Scan(&p.index, &p.unique, &p.column)
		return p, err
	}, query, t.schema, t.bare)
	for i, part := range parts {
		if i == 0 || parts[i-1].index != part.index {
			t.indexes = append(t.indexes, tableIndex{name: part.index, unique: part.unique})
		}
		last := &t.indexes[len(t.indexes)-1]
		last.columns = append(last.columns, t.find(part.column.String))
	}
	return err
}

// identifies reports whether the index's columns pick out every row.
func (x tableIndex) identifies() bool {
	return x.unique && !slices.ContainsFunc(x.columns, func(c *column) bool { return c == nil || c.Nullable })
}
