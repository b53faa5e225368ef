// Package convert maps a file's records to a table's columns, and turns their
// cells into values spelt as the table stores them.
package convert

// Type is the family of a column's type. Each has one stored form, so that two
// values are equal exactly when their bytes are.
type Type uint8

// The types, with their stored forms.
const (
	// Text is VARCHAR or TEXT: UTF-8.
	Text Type = iota
	// Char is MySQL's CHAR: UTF-8 with no trailing spaces.
	Char
	// Binary is VARBINARY or BLOB: the bytes of the text in UTF-8.
	Binary
	// FixedBinary is BINARY(n): as Binary, filled with zero bytes to MaxBytes.
	FixedBinary
	// Integer is "-12", with no plus sign or leading zeros.
	Integer
	// Bool is BOOLEAN or TINYINT(1): an Integer that also reads true and false.
	Bool
	// Bit is BIT(n), as an unsigned Integer.
	Bit
	// Decimal is "-0.50", with exactly Scale decimals.
	Decimal
	// Float is the shortest text that gives the same 32-bit number.
	Float
	// Double is the shortest text that gives the same 64-bit number.
	Double
	// Date is "2006-01-02".
	Date
	// DateTime is "2006-01-02 15:04:05" on the clock of the data's zone, with
	// exactly Scale decimals.
	DateTime
	// Timestamp is as DateTime, in UTC.
	Timestamp
	// Time is "-838:59:59" to "838:59:59", with two or three digits of hours
	// and exactly Scale decimals.
	Time
	// Year is four digits.
	Year
	// Enum is one of Members, as the table spells it.
	Enum
	// Set is some of Members, in the table's order, joined by commas.
	Set
	// JSON is MySQL's JSON: compact, with sorted keys. MariaDB and SQLite keep
	// JSON as written, so theirs is JSONText.
	JSON
	// JSONText is Text that must be valid JSON.
	JSONText
	// UUID is MariaDB's UUID: lower case, with dashes.
	UUID
	// Inet4 is MariaDB's INET4, in dotted decimal.
	Inet4
	// Inet6 is MariaDB's INET6, in its short form.
	Inet6
	// Numeric is an SQLite NUMERIC or DECIMAL with no stated scale: a decimal
	// with no trailing zeros.
	Numeric
)

func (t Type) isText() bool { return t <= FixedBinary }

func (t Type) isNumber() bool { return Integer <= t && t <= Double || t == Numeric }

func (t Type) isTemporal() bool { return Date <= t && t <= Time }

// DefaultKind says what a column takes when it is given no value.
type DefaultKind uint8

// The kinds of default.
const (
	// NoDefault leaves a NOT NULL column with '' for text; any other needs a value.
	NoDefault DefaultKind = iota
	// LiteralDefault is the constant in Column.Default.
	LiteralDefault
	// NowDefault is CURRENT_TIMESTAMP: an empty cell takes Target.Now.
	NowDefault
	// AutoDefault is AUTO_INCREMENT: an empty cell stays NULL for the database to fill.
	AutoDefault
	// ComputedDefault is any other expression. A file may leave the column out,
	// but an empty cell in a NOT NULL column is a bad row.
	ComputedDefault
)

// Column describes a column of a table. A zero limit is no limit.
type Column struct {
	Name     string
	Type     Type
	Nullable bool

	DefaultKind DefaultKind
	// Default is a LiteralDefault, unquoted, in any spelling that a file may use.
	Default string

	// MaxChars and MaxBytes limit text. MaxBytes counts in Charset.
	MaxChars, MaxBytes int64
	// Charset is MySQL's name for the character set of a text column. Empty
	// holds every character.
	Charset string

	// Bits is the width of an Integer, Bool or Bit; 0 means 64.
	Bits     int
	Unsigned bool
	// Precision and Scale are the M and D of DECIMAL(M,D), FLOAT(M,D) and
	// DOUBLE(M,D). Scale is also the n of DATETIME(n), TIMESTAMP(n) and TIME(n).
	Precision, Scale int

	// Members lists the values of an Enum or Set.
	Members []string

	// Loose marks a column of SQLite, which keeps a Decimal as a float and a
	// date in whatever spelling it was given.
	Loose bool
}
