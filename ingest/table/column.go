package table

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"

	"example.com/schedulerd/ingest/convert"
)

// A column adds to convert's description what is needed to write SQL about it.
// Loose is set exactly on SQLite.
type column struct {
	convert.Column
	quoted    string
	collation string
	generated bool
	zerofill  bool
	ticks     bool // ON UPDATE CURRENT_TIMESTAMP
}

func names(columns []*column) []string {
	return each(columns, func(_ int, c *column) string { return c.Name })
}

func each(columns []*column, text func(i int, c *column) string) []string {
	texts := make([]string, len(columns))
	for i, c := range columns {
		texts[i] = text(i, c)
	}
	return texts
}

// commas joins a text for each column.
func commas(columns []*column, text func(i int, c *column) string) string {
	return strings.Join(each(columns, text), ", ")
}

func (c *column) isBinary() bool { return c.Type == convert.Binary || c.Type == convert.FixedBinary }

// selected is the expression that reads the column of table t whole, and as near to
// stored form as the server can give it.
func (c *column) selected() string {
	name := "t." + c.quoted
	switch {
	case c.Loose:
		return "+" + name // with no declared type, the driver does not parse dates
	case c.Type == convert.Float || c.Type == convert.Double && c.Precision > 0:
		return "CAST(" + name + " AS DOUBLE)" // or it comes rounded
	case c.Type == convert.Year:
		return "CAST(" + name + " AS CHAR)"
	case c.Type == convert.Bit || c.zerofill:
		return name + " + 0"
	case c.Type == convert.Timestamp:
		return "IFNULL(CONVERT_TZ(" + name + ", @@time_zone, '+00:00'), " + name + ")"
	}
	return name
}

// stored turns an expression that gives stored form into a value for the column.
func (c *column) stored(expression string) string {
	switch c.Type {
	case convert.Bit:
		return "CAST(" + expression + " AS UNSIGNED)"
	case convert.Timestamp:
		return "CONVERT_TZ(" + expression + ", '+00:00', @@time_zone)"
	}
	return expression
}

// assigned is the clause of an UPDATE that gives the column a value.
func (c *column) assigned(expression string) string {
	expression = c.stored(expression)
	if c.DefaultKind == convert.AutoDefault {
		expression = "COALESCE(" + expression + ", t." + c.quoted + ")" // an empty id leaves the row its own
	}
	if c.Loose {
		return c.quoted + " = " + expression
	}
	return "t." + c.quoted + " = " + expression
}

// equals compares the column with a column of a list of values. The first comparison can
// use an index. Unless that is unique, a second keeps out the a that a collation takes for A.
func (c *column) equals(value string, unique bool) string {
	name := "t." + c.quoted
	if c.collation == "" {
		return name + " = " + c.stored(value)
	}
	value = "CONVERT(" + value + " USING " + c.Charset + ")"
	condition := name + " = " + value + " COLLATE " + c.collation
	if !unique {
		condition += " AND CAST(" + name + " AS BINARY) = CAST(" + value + " AS BINARY)"
	}
	return condition
}

// appendLiteral appends a value in stored form as SQL. Statements are written out in
// full because a list of placeholders ends at 65,535, and costs an allocation for each.
func (t *Table) appendLiteral(sql []byte, c *column, value []byte) []byte {
	switch {
	case value == nil:
		return append(sql, "NULL"...)
	case c.isBinary():
		return append(hex.AppendEncode(append(sql, "X'"...), value), '\'')
	case c.Loose && bytes.IndexByte(value, 0) >= 0: // SQLite's parser stops at a zero byte
		return append(hex.AppendEncode(append(sql, "CAST(X'"...), value), "' AS TEXT)"...)
	case c.Type == convert.Float:
		return append(appendExactFloat(append(sql, '\''), value), '\'')
	case c.isExactNumber() && isPlainNumber(value):
		if c.Loose && bytes.IndexByte(value, '.') >= 0 { // or a long whole number would pass through a float
			value = bytes.TrimSuffix(bytes.TrimRight(value, "0"), []byte("."))
		}
		return append(sql, value...)
	}
	sql = append(sql, '\'')
	for _, b := range value {
		if b == '\'' || b == '\\' && t.backslashes {
			sql = append(sql, b)
		}
		sql = append(sql, b)
	}
	return append(sql, '\'')
}

func (t *Table) literal(c *column, value []byte) string {
	return string(t.appendLiteral(nil, c, value))
}

func (c *column) isExactNumber() bool {
	switch c.Type {
	case convert.Integer, convert.Bool, convert.Bit, convert.Decimal, convert.Numeric:
		return true
	}
	return false
}

// isPlainNumber reports whether value is safe without quotes.
func isPlainNumber(value []byte) bool {
	for i, b := range value {
		if (b < '0' || b > '9') && b != '.' && (b != '-' || i > 0) {
			return false
		}
	}
	return len(value) > 0
}

// appendExactFloat spells a 32-bit number as the double that it is. The server reads a
// double, and the shortest spelling of the largest float is out of range as one.
func appendExactFloat(dst, value []byte) []byte {
	number, _ := strconv.ParseFloat(string(value), 32) // it is in stored form
	return strconv.AppendFloat(dst, number, 'g', -1, 64)
}
