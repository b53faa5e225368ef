package convert

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"regexp"
	"slices"
	"unicode/utf8"

	"example.com/schedulerd/ingest/records"
)

// profile learns what one field of a sample holds, by trying each type on every value.
type profile struct {
	trials   []trial
	values   int
	maxChars int
	// code is set by digits that are not a quantity: 007, +86138…, an 11-digit phone.
	code bool
	// groupedOnce is set by 1,234 or 1.234, which need the decimal mark stated.
	groupedOnce bool
	// hashes tell whether the values are unique; nil if they could not be a key.
	hashes []uint64
	seed   maphash.Seed
}

// trial is a type that every value so far has fitted.
type trial struct {
	converter
	// whole and fraction are the most digits seen on each side of the point.
	whole, fraction int
}

// newProfiles lists the trials narrowest first.
func newProfiles(width int) []profile {
	var trials []trial
	add := func(column Column, mark byte, pattern string) {
		c := newConverter(column, nil)
		c.decimalMark = mark
		if pattern != "" {
			c.format, _ = parseFormat(pattern) // the patterns below are valid
		}
		trials = append(trials, trial{converter: c})
	}
	add(Column{Type: Numeric}, '.', "")
	add(Column{Type: Numeric}, ',', "")
	add(Column{Type: Bool}, '.', "")
	for _, pattern := range []string{"", "d/M/yyyy", "M/d/yyyy"} {
		add(Column{Type: Date}, 0, pattern)
		add(Column{Type: DateTime, Scale: 6}, 0, pattern)
	}
	add(Column{Type: Time, Scale: 6}, 0, "")
	profiles := make([]profile, width)
	for i := range profiles {
		profiles[i] = profile{trials: slices.Clone(trials), seed: maphash.MakeSeed()}
	}
	profiles[0].hashes = []uint64{}
	return profiles
}

var defaultNulls = Settings{}.nullValues()

func (p *profile) add(cell *records.Cell) {
	text := records.Trim(cell.Text)
	if len(text) == 0 || cell.Kind >= records.Error || cell.Kind == records.Text && slices.Contains(defaultNulls, string(text)) {
		return
	}
	p.values++
	p.maxChars = max(p.maxChars, utf8.RuneCount(text), int(cell.Width))
	p.code = p.code || isCode(text) || int(cell.Width) > len(text)
	p.groupedOnce = p.groupedOnce || cell.Kind != records.Number && (isOneGroup(unsigned(text), ',') || isOneGroup(unsigned(text), '.'))
	for i := len(p.trials) - 1; i >= 0; i-- {
		if !p.trials[i].fits(text, cell) {
			p.trials = slices.Delete(p.trials, i, i+1)
		}
	}
	if p.hashes != nil {
		p.addKey(text)
	}
}

func unsigned(text []byte) []byte {
	body, _, _ := undress(text)
	return body
}

func isCode(text []byte) bool {
	const phoneDigits = 11
	digits, rest := cutDigits(text)
	return len(digits) > 1 && digits[0] == '0' || len(digits) >= phoneDigits && len(rest) == 0 ||
		text[0] == '+' && len(text) > phoneDigits
}

// addKey hashes text as a collation that ignores case would see it. Other
// characters than ASCII collide in too many ways to make a safe key.
func (p *profile) addKey(text []byte) {
	var buf [64]byte
	if len(text) > len(buf) {
		p.hashes = nil
		return
	}
	for i, b := range text {
		if buf[i] = b | 0x20; b <= ' ' || b > '~' {
			p.hashes = nil
			return
		}
	}
	p.hashes = append(p.hashes, maphash.Bytes(p.seed, buf[:len(text)]))
}

func (p *profile) isUnique(rows int) bool {
	slices.Sort(p.hashes)
	return rows > 0 && len(slices.Compact(p.hashes)) == rows
}

func (t *trial) fits(text []byte, cell *records.Cell) bool {
	value, reason := t.parse(&t.converter, text, cell)
	var n number
	switch {
	case reason != accepted:
		return false
	case t.Type == Numeric:
		n.readPlain(value)
		t.whole, t.fraction = max(t.whole, len(n.whole)), max(t.fraction, len(n.fraction), t.writtenDecimals(text))
	case t.Type == Bool:
		// Y, NO and the like may be codes.
		return bytes.EqualFold(text, []byte("true")) || bytes.EqualFold(text, []byte("false"))
	case t.Type == DateTime || t.Type == Time:
		n.readPlain(value[len(value)-len(".000000"):])
		t.fraction = max(t.fraction, len(n.fraction))
		return t.Type == DateTime || slices.Contains(text, ':')
	}
	return true
}

// writtenDecimals counts the 2 in 5.00, which tells a price from a count.
func (t *trial) writtenDecimals(text []byte) int {
	if i := slices.Index(text, t.decimalMark); i >= 0 {
		digits, _ := cutDigits(text[i+1:])
		return len(digits)
	}
	return 0
}

func (p *profile) trial(t Type, mark byte) *trial {
	for i := range p.trials {
		if p.trials[i].Type == t && p.trials[i].decimalMark == mark {
			return &p.trials[i]
		}
	}
	return nil
}

var (
	dateName = regexp.MustCompile(`(?i)date|day|time|(^|_)(dt|at)$|日期|时间`)
	codeName = regexp.MustCompile(`(?i)(^|_)(code|zip|phone|mobile|tel|sku|version)$|编码|代码|邮编|电话|手机`)
)

// column returns the narrowest type that held, with room to grow, and the format that it needs.
func (p *profile) column(name string, mark byte) (column Column, pattern string, open bool) {
	column = Column{Name: name, Nullable: true}
	date, open := p.dateTrial()
	number := p.trial(Numeric, mark)
	switch {
	case p.values == 0:
		column.MaxChars = 255
		return column, "", false
	case date != nil && (number == nil || dateName.MatchString(name)):
		column.Type, column.Scale = date.Type, (date.fraction+2)/3*3
		return column, date.format.name, false
	case number != nil && !p.code && !codeName.MatchString(name) && number.sizeNumber(&column):
	case p.trial(Bool, '.') != nil:
		column.Type = Bool
	case p.maxChars <= 32:
		column.MaxChars = 64
	case p.maxChars <= 128:
		column.MaxChars = 255
	}
	return column, "", open
}

// dateTrial returns nil if no date type held. It is open if both orders of day and month did.
func (p *profile) dateTrial() (best *trial, open bool) {
	for i := range p.trials {
		switch t := &p.trials[i]; {
		case !t.Type.isTemporal():
		case t.format.name == "":
			return t, false
		case best != nil && best.format.name != t.format.name:
			return nil, true
		default:
			best = cmp.Or(best, t)
		}
	}
	return best, false
}

// sizeNumber reports false for numbers that only text would keep whole in every database.
func (t *trial) sizeNumber(column *Column) bool {
	const exactDigits, decimalDigits, manyDecimals = 15, 18, 8
	switch {
	case t.fraction == 0 && t.whole <= decimalDigits:
		column.Type = Integer
	case t.fraction > manyDecimals && t.whole <= exactDigits:
		column.Type = Double
	case t.whole+t.fraction <= exactDigits:
		column.Type, column.Scale = Decimal, max(t.fraction, 2)
		column.Precision = max(decimalDigits, t.whole+column.Scale)
	default:
		return false
	}
	return true
}
