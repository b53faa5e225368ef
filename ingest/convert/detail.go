package convert

import (
	"regexp"
	"strconv"
	"strings"

	"example.com/schedulerd/ingest/records"
)

// problem describes a cell that convert has refused.
func (c *converter) problem(cell *records.Cell, reason Reason) Problem {
	text := strings.TrimFunc(cell.String(), records.IsSpace)
	p := Problem{Column: c.Name, Value: excerpt(text), Reason: reason, Detail: c.detail(text, reason)}
	switch wanted := kindsWanted[reason]; {
	case wanted != "" && nullLike.MatchString(text):
		p.Reason, p.Detail = LikeNull, wanted
	case reason == NotDate && serialLike.MatchString(text):
		p.Reason = SerialDate
	}
	return p
}

// These tell a likely cause from a value that is merely wrong, to name the setting for it.
var (
	kindsWanted = map[Reason]string{NotInteger: "a whole number", NotNumber: "a number", NotDate: "a date", NoSuchDate: "a date", NotTime: "a time"}
	nullLike    = regexp.MustCompile(`(?i)^(#?n/?a|nan|nil|none|null|-+|/|无|0000-00-00.*)$`)
	serialLike  = regexp.MustCompile(`^[1-7]\d{4}(\.\d+)?$`)
)

func (c *converter) detail(text string, reason Reason) string {
	switch reason {
	case TooLong:
		return strconv.FormatInt(c.MaxChars, 10)
	case TooManyBytes:
		return strconv.FormatInt(c.MaxBytes, 10)
	case NotInCharset:
		_, r := c.charset.measure([]byte(text))
		return strconv.QuoteRune(r) + " (" + c.Charset + ")"
	case OutOfRange:
		return c.valueRange()
	case DecimalMark:
		return string(otherMark(c.decimalMark))
	case AmbiguousDate:
		return likelyPattern(text)
	case NotInFormat:
		return c.format.name
	case Malformed:
		return map[Type]string{JSON: "JSON", JSONText: "JSON", UUID: "UUID", Inet4: "IPv4", Inet6: "IPv6"}[c.Type]
	case NotOneOf:
		if c.check != nil && c.check.OneOf != nil {
			return listNames(c.check.OneOf)
		}
		return listNames(c.Members)
	case BelowMin:
		return c.check.Min
	case AboveMax:
		return c.check.Max
	case NoMatch:
		return c.check.Pattern
	}
	return ""
}

func (c *converter) valueRange() string {
	var low, high string
	switch {
	case c.Type == Year:
		low, high = strconv.Itoa(firstYear), strconv.Itoa(lastYear)
	case c.Type == Time:
		low, high = "-838:59:59", "838:59:59"
	case c.Type == Timestamp:
		low, high = "1970-01-01", "2038-01-19"
	case c.Type.isTemporal():
		low, high = "0001-01-01", "9999-12-31"
	case c.Type == Integer || c.Type == Bool || c.Type == Bit:
		low, high = "-"+strconv.FormatUint(c.integerLimit(true), 10), strconv.FormatUint(c.integerLimit(false), 10)
	case c.Precision > 0:
		high = strings.Repeat("9", max(c.Precision-c.Scale, 0))
		if high == "" {
			high = "0"
		}
		high = strings.TrimSuffix(high+"."+strings.Repeat("9", c.Scale), ".")
		low = "-" + high
	case c.Type == Float:
		return "1e-45 … 3.4e38 in size"
	default:
		return "1e-323 … 1.7e308 in size"
	}
	if c.Unsigned && c.Type.isNumber() || c.Type == Bit {
		low = "0"
	}
	return low + " … " + high
}
