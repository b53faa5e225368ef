package table

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/internal/sqldb"
)

func (t *Table) inspectSQLite(ctx context.Context) error {
	var kind string
	var withoutRowID bool
	err := t.db.QueryRowContext(ctx, "SELECT schema, name, type, wr FROM pragma_table_list WHERE schema = ? AND name = ? COLLATE NOCASE",
		cmp.Or(t.schema, "main"), t.bare).Scan(&t.schema, &t.bare, &kind, &withoutRowID)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return errMissing
	case err != nil:
		return err
	case kind == "view":
		return errView
	}
	var primary []*column
	var integerKey bool
	t.columns, err = sqldb.Collect(ctx, t.db, func(row sqldb.Row) (*column, error) {
		c := &column{Column: convert.Column{Loose: true}}
		var declared string
		var fallback sql.NullString
		var inKey bool
		err := row.Scan(&c.Name, &declared, &c.Nullable, &fallback, &inKey, &c.generated)
		c.quoted = t.dialect.Quote(c.Name)
		c.setSQLiteType(strings.ToUpper(declared))
		if fallback.Valid {
			c.setDefault(fallback.String, false)
		}
		if inKey {
			primary, integerKey, c.Nullable = append(primary, c), strings.EqualFold(declared, "INTEGER"), false
		}
		return c, err
	}, `SELECT name, type, NOT "notnull", dflt_value, pk > 0, hidden > 0 FROM pragma_table_xinfo(?, ?) ORDER BY cid`, t.bare, t.schema)
	if err != nil {
		return err
	}
	switch {
	case withoutRowID:
		t.identity = primary
	case len(primary) == 1 && integerKey: // the rowid under another name
		primary[0].DefaultKind = convert.AutoDefault
		t.identity, t.indexes = primary, []tableIndex{{unique: true, columns: primary}}
	default:
		t.identity = []*column{{Column: convert.Column{Name: "rowid", Type: convert.Integer, Loose: true}, quoted: "_rowid_"}}
	}
	return t.inspectIndexes(ctx, `SELECT l.name, l."unique", i.name
		FROM pragma_index_list(?2, ?1) l, pragma_index_info(l.name, ?1) i ORDER BY l.name, i.seqno`)
}

// setSQLiteType follows SQLite's rules of affinity, and reads the names that MySQL
// gives to dates and decimals as MySQL would.
func (c *column) setSQLiteType(declared string) {
	has := func(word string) bool { return strings.Contains(declared, word) }
	first, second := typeArguments(declared)
	switch {
	case has("BOOL") || strings.HasPrefix(declared, "TINYINT(1)"):
		c.Type = convert.Bool
	case has("INT"):
		c.Type = convert.Integer
	case has("CHAR") || has("CLOB") || has("TEXT") || declared == "" || declared == "ANY":
		c.Type, c.MaxChars = convert.Text, int64(first)
	case has("BLOB") || has("BINARY"):
		c.Type, c.MaxBytes = convert.Binary, int64(first)
	case has("REAL") || has("FLOA") || has("DOUB"):
		c.Type = convert.Double
	case has("DATETIME") || has("TIMESTAMP"):
		c.Type, c.Scale = convert.DateTime, first
	case has("DATE"):
		c.Type = convert.Date
	case has("TIME"):
		c.Type, c.Scale = convert.Time, first
	case has("JSON"):
		c.Type = convert.JSONText
	case has("UUID"):
		c.Type = convert.UUID
	case first > 0:
		c.Type, c.Precision, c.Scale = convert.Decimal, first, second
	default: // SQLite turns whatever looks like a number into one, so text would lose its zeros
		c.Type = convert.Numeric
	}
}
