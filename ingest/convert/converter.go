package convert

import (
	"bytes"
	"cmp"
	"time"

	"example.com/schedulerd/ingest/records"
)

// converter turns the cells of one column into stored form. It is copied for
// each reader, and a value that it returns lasts until its next.
type converter struct {
	Column
	parse parseFunc
	// zone is the zone of the data. If nil, a value that names its own is refused.
	zone    *time.Location
	charset *charset
	format  format
	// decimalMark is '.' or ',', or 0 if no setting says.
	decimalMark byte
	keepSpace   bool
	nullValues  []string
	// ifNull is what NULL becomes, unless notNull refuses it.
	ifNull   []byte
	notNull  bool
	required bool
	check    *check

	rounded int64
	// out holds the latest value, and the others its working.
	out, digits, folded []byte
}

// A parseFunc gives the stored form of a cell's trimmed text. That may be the text itself.
type parseFunc func(c *converter, text []byte, cell *records.Cell) ([]byte, Reason)

var parsers = [...]parseFunc{
	Text: parseText, Char: parseText, Binary: parseText, FixedBinary: parseText,
	Integer: parseInteger, Bool: parseInteger, Bit: parseInteger,
	Decimal: parseDecimal, Numeric: parseDecimal, Float: parseFloat, Double: parseFloat,
	Date: parseDate, DateTime: parseDate, Timestamp: parseDate, Time: parseTime, Year: parseYear,
	Enum: parseEnum, Set: parseSet, JSON: parseJSON, JSONText: parseJSON,
	UUID: parseUUID, Inet4: parseAddress, Inet6: parseAddress,
}

func newConverter(column Column, zone *time.Location) converter {
	return converter{Column: column, parse: parsers[column.Type], zone: cmp.Or(zone, time.UTC), charset: charsetNamed(column.Charset)}
}

func (c *converter) configure(s Settings, t Target) {
	if s.Decimal != "" {
		c.decimalMark = s.Decimal[0]
	}
	c.keepSpace = s.Trim != nil && !*s.Trim && c.Type.isText()
	c.nullValues = s.nullValues()
	if !c.Nullable {
		c.ifNull, c.notNull = c.defaultValue(t)
	}
	if containsFold(t.Key, c.Name) {
		// One part of a longer key may be '', but no row is found by NULL.
		c.required = len(t.Key) == 1
		c.notNull = c.notNull || c.ifNull == nil
	}
}

// defaultValue returns what a NOT NULL column takes for NULL, or that it takes nothing.
func (c *converter) defaultValue(t Target) (value []byte, none bool) {
	var err error
	switch c.DefaultKind {
	case AutoDefault:
		return nil, false
	case ComputedDefault:
		return nil, true
	case LiteralDefault:
		value, err = Constant(c.Column, c.Default, c.zone)
	case NowDefault:
		value, err = Constant(c.Column, c.spellNow(t.Now), c.zone)
	default:
		value, err = Constant(c.Column, "", c.zone)
	}
	return value, err != nil
}

func (c *converter) spellNow(now time.Time) string {
	switch now = now.In(c.zone).Truncate(time.Second); c.Type {
	case Date:
		return now.Format(time.DateOnly)
	case Time:
		return now.Format(time.TimeOnly)
	case Timestamp:
		return now.Format(time.RFC3339)
	}
	return now.Format(time.DateTime)
}

// convert returns nil for NULL.
func (c *converter) convert(cell *records.Cell) ([]byte, Reason) {
	if cell.Kind > records.Quoted {
		if reason := c.checkSheetCell(cell); reason != accepted {
			return nil, reason
		}
	}
	text := cell.Text
	if !c.keepSpace {
		text = records.Trim(text)
	}
	if c.isNull(text, cell.Kind) {
		if c.notNull || c.required {
			return nil, Required
		}
		return c.ifNull, accepted
	}
	if len(text) == 0 {
		if c.required {
			return nil, Required
		}
		return c.parse(c, []byte{}, cell)
	}
	value, reason := c.parse(c, text, cell)
	if c.check != nil && reason == accepted {
		reason = c.check.judge(c, value)
	}
	return value, reason
}

func (c *converter) isNull(text []byte, kind records.Kind) bool {
	if len(text) == 0 && !c.Type.isText() {
		return true
	}
	// Quotes make a word text, where the column could hold the word.
	if kind == records.Quoted && !c.Type.isNumber() && !c.Type.isTemporal() {
		return false
	}
	for _, word := range c.nullValues {
		if len(text) == len(word) && (word == "" || text[0] == word[0]) && string(text) == word {
			return true
		}
	}
	return false
}

// excelDigits is how many digits of a number Excel keeps.
const excelDigits = 15

func (c *converter) checkSheetCell(cell *records.Cell) Reason {
	switch cell.Kind {
	case records.Error:
		return ErrorCell
	case records.Uncomputed:
		return Uncomputed
	case records.Undecodable:
		return Undecodable
	case records.Number:
		if len(cell.Text) > excelDigits && c.Type != Float && c.Type != Double {
			if n := new(number); n.readPlain(cell.Text) && len(n.whole) > excelDigits {
				return LostDigits
			}
		}
		if cell.Percent && c.format.kind == asPercent {
			*cell = c.shownPercent(cell.Text)
		}
	}
	return accepted
}

// shownPercent spells a sheet's 0.05 as its 5%. The cell itself is replaced by this, so
// that a copy of the row with no number formats still reads the same.
func (c *converter) shownPercent(stored []byte) records.Cell {
	digits, negative := bytes.CutPrefix(stored, []byte("-"))
	n, _ := c.readDigits(digits, '.', 2) // a Number is a plain decimal
	n.negative = negative
	return records.Cell{Text: append(bytes.Replace(n.append(nil, 0), []byte("."), []byte{cmp.Or(c.decimalMark, '.')}, 1), '%')}
}

// keep makes value the converter's buffer for next time, and returns it.
func (c *converter) keep(value []byte) ([]byte, Reason) {
	c.out = value
	return value, accepted
}
