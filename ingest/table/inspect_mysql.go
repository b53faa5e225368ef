package table

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/internal/sqldb"
)

var (
	errMissing = errors.New("it does not exist, or this account may not see it; create it, or check the name and the grants")
	errView    = errors.New("it is a view; name the table behind it")
)

func (t *Table) inspectMySQL(ctx context.Context) error {
	if err := t.inspectEngine(ctx); err != nil {
		return err
	}
	jsonColumns, err := t.checkedAsJSON(ctx)
	if err != nil {
		return err
	}
	t.columns, err = sqldb.Collect(ctx, t.db, func(row sqldb.Row) (*column, error) { return t.scanMySQLColumn(row, jsonColumns) }, `
		SELECT column_name, data_type, column_type, is_nullable = 'YES', column_default, extra,
		  COALESCE(character_maximum_length, 0), COALESCE(character_octet_length, 0),
		  COALESCE(character_set_name, ''), COALESCE(collation_name, '')
		FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position`, t.schema, t.bare)
	if err != nil {
		return err
	}
	err = t.inspectIndexes(ctx, `
		SELECT index_name, non_unique = 0, column_name FROM information_schema.statistics
		WHERE table_schema = ? AND table_name = ? AND index_type <> 'FULLTEXT'
		ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index`)
	for _, index := range t.indexes {
		if t.identity == nil && index.identifies() {
			t.identity = index.columns
		}
	}
	return err
}

func (t *Table) inspectEngine(ctx context.Context) error {
	err := t.db.QueryRowContext(ctx, `SELECT COALESCE(NULLIF(?, ''), DATABASE()), VERSION() LIKE '%MariaDB%',
		@@sql_mode NOT LIKE '%NO_BACKSLASH_ESCAPES%'`, t.schema).Scan(&t.schema, &t.mariaDB, &t.backslashes)
	if err != nil {
		return err
	}
	var engine string
	var transactions bool
	err = t.db.QueryRowContext(ctx, `
		SELECT t.table_schema, t.table_name, COALESCE(t.engine, ''), COALESCE(e.transactions = 'YES', 0)
		FROM information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = t.engine
		WHERE t.table_schema = ? AND t.table_name = ?`, t.schema, t.bare).Scan(&t.schema, &t.bare, &engine, &transactions)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return errMissing
	case err != nil:
		return err
	case engine == "":
		return errView
	case !transactions:
		return fmt.Errorf("its engine, %s, has no transactions, so a failed load could not be undone; run ALTER TABLE %s ENGINE=InnoDB", engine, t.Name)
	}
	return nil
}

// checkedAsJSON lists the checks of a MariaDB table, where JSON is LONGTEXT with a check.
func (t *Table) checkedAsJSON(ctx context.Context) (string, error) {
	if !t.mariaDB {
		return "", nil
	}
	checks, err := sqldb.Collect(ctx, t.db, sqldb.Column[string],
		"SELECT check_clause FROM information_schema.check_constraints WHERE constraint_schema = ? AND table_name = ?", t.schema, t.bare)
	return "\n" + strings.Join(checks, "\n") + "\n", err
}

func (t *Table) scanMySQLColumn(row sqldb.Row, checks string) (*column, error) {
	var c column
	var family, declared, extra string
	var fallback sql.NullString
	var chars, bytes int64
	if err := row.Scan(&c.Name, &family, &declared, &c.Nullable, &fallback, &extra, &chars, &bytes, &c.Charset, &c.collation); err != nil {
		return nil, err
	}
	extra = strings.ToLower(extra)
	c.quoted = t.dialect.Quote(c.Name)
	c.generated, c.ticks = strings.Contains(extra, " generated"), strings.Contains(extra, "on update")
	c.setMySQLType(family, declared, chars, bytes)
	if c.Type == convert.Text && strings.Contains(checks, "\njson_valid("+c.quoted+")\n") {
		c.Type = convert.JSONText
	}
	switch {
	case strings.Contains(extra, "auto_increment"):
		c.DefaultKind = convert.AutoDefault
	case !fallback.Valid:
	case t.mariaDB || strings.Contains(extra, "default_generated") || c.Type == convert.Bit:
		c.setDefault(fallback.String, true)
	case (c.Type == convert.Binary || c.Type == convert.FixedBinary) && strings.HasPrefix(fallback.String, "0x"):
		c.setDefault("x'"+fallback.String[2:]+"'", true)
	default:
		c.DefaultKind, c.Default = convert.LiteralDefault, fallback.String
	}
	if c.Type == convert.Timestamp && c.DefaultKind == convert.LiteralDefault {
		c.DefaultKind = convert.ComputedDefault // it is spelt on the server's clock, not the data's
	}
	return &c, nil
}

func (c *column) setMySQLType(family, declared string, chars, bytes int64) {
	first, second := typeArguments(declared)
	if family == "enum" || family == "set" {
		for _, member := range quotedText.FindAllString(declared, -1) {
			c.Members = append(c.Members, unquote(member, true))
		}
	} else {
		c.Unsigned, c.zerofill = strings.Contains(declared, "unsigned"), strings.Contains(declared, "zerofill")
	}
	c.Type = mysqlType(family)
	switch c.Type {
	case convert.Integer:
		c.Bits = map[string]int{"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64}[family]
		if c.Bits == 8 && first == 1 {
			c.Type = convert.Bool
		}
	case convert.Bit:
		c.Bits, c.Unsigned = first, true
	case convert.Decimal, convert.Float, convert.Double:
		c.Precision, c.Scale = first, second
	case convert.DateTime, convert.Timestamp, convert.Time:
		c.Scale = first
	case convert.Text, convert.Char, convert.Binary, convert.FixedBinary:
		if c.MaxBytes = bytes; strings.HasSuffix(family, "char") {
			c.MaxChars, c.MaxBytes = chars, 0
		}
	}
}

func mysqlType(family string) convert.Type {
	switch family {
	case "tinyint", "smallint", "mediumint", "int", "bigint":
		return convert.Integer
	case "varchar", "tinytext", "text", "mediumtext", "longtext":
		return convert.Text
	}
	known, ok := map[string]convert.Type{
		"char": convert.Char, "binary": convert.FixedBinary, "bit": convert.Bit,
		"decimal": convert.Decimal, "float": convert.Float, "double": convert.Double,
		"date": convert.Date, "datetime": convert.DateTime, "timestamp": convert.Timestamp, "time": convert.Time, "year": convert.Year,
		"enum": convert.Enum, "set": convert.Set, "json": convert.JSON,
		"uuid": convert.UUID, "inet4": convert.Inet4, "inet6": convert.Inet6,
	}[family]
	if !ok {
		return convert.Binary // blobs; and for shapes and vectors, the server judges the bytes
	}
	return known
}

var (
	arguments     = regexp.MustCompile(`\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)`)
	quotedText    = regexp.MustCompile(`'(?:[^']|'')*'`)
	wholeText     = regexp.MustCompile(`^'(?:[^']|'')*'$`)
	numberLiteral = regexp.MustCompile(`(?i)^([+-]?[\d.]+(e[+-]?\d+)?|true|false)$`)
	radixLiteral  = regexp.MustCompile(`^([bxX])'([[:xdigit:]]*)'$`)
	clockFunction = regexp.MustCompile(`(?i)^(current_timestamp|now)(\(\d?\))?$`)
)

// typeArguments reads the 10 and 2 of DECIMAL(10,2). Those left out are 0.
func typeArguments(declared string) (first, second int) {
	if match := arguments.FindStringSubmatch(declared); match != nil {
		first, _ = strconv.Atoi(match[1])
		second, _ = strconv.Atoi(match[2])
	}
	return first, second
}

// setDefault reads a default that is spelt as SQL.
func (c *column) setDefault(expression string, backslashes bool) {
	c.DefaultKind = convert.LiteralDefault
	switch radix := radixLiteral.FindStringSubmatch(expression); {
	case strings.EqualFold(expression, "NULL"):
		c.DefaultKind = convert.NoDefault
	case clockFunction.MatchString(expression):
		c.DefaultKind = convert.NowDefault
	case wholeText.MatchString(expression):
		c.Default = unquote(expression, backslashes)
	case numberLiteral.MatchString(expression):
		c.Default = expression
	case radix != nil && radix[1] == "b":
		bits, _ := strconv.ParseUint(radix[2], 2, 64) // the server wrote it
		c.Default = strconv.FormatUint(bits, 10)
	case radix != nil:
		bytes, _ := hex.DecodeString(radix[2])
		c.Default = string(bytes)
	default:
		c.DefaultKind = convert.ComputedDefault
	}
}

func unquote(literal string, backslashes bool) string {
	escapes := []string{"''", "'"}
	if backslashes {
		escapes = append(escapes, `\\`, `\`, `\n`, "\n", `\r`, "\r", `\0`, "\x00")
	}
	return strings.NewReplacer(escapes...).Replace(literal[1 : len(literal)-1])
}
