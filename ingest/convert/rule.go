package convert

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"example.com/schedulerd/ingest/records"
)

// Rule holds the checks on one column. Only Required applies to an empty cell.
type Rule struct {
	Required bool `yaml:"required,omitempty"`
	// Min and Max bound a number, a date or a time, and are allowed themselves.
	Min string `yaml:"min,omitempty"`
	Max string `yaml:"max,omitempty"`
	// Pattern is a regular expression that the whole value must match.
	Pattern string `yaml:"pattern,omitempty"`
	OneOf   Words  `yaml:"one_of,omitempty"`
}

func (r Rule) pattern() (*regexp.Regexp, error) {
	if r.Pattern == "" {
		return nil, nil
	}
	if _, err := regexp.Compile(r.Pattern); err != nil {
		return nil, fmt.Errorf("pattern: %w", err)
	}
	return regexp.Compile(`\A(?:` + r.Pattern + `)\z`)
}

// check is a Rule made ready for one column.
type check struct {
	Rule
	low, high *bound
	matcher   *regexp.Regexp
	allowed   [][]byte
}

// bound is a number, or else a date or time in stored form.
type bound struct {
	number number
	stored []byte
}

func (c *converter) setRule(rule Rule) (err error) {
	c.required = c.required || rule.Required
	k := &check{Rule: rule}
	if k.matcher, err = rule.pattern(); err != nil {
		return err
	}
	if k.low, err = c.newBound(rule.Min); err != nil {
		return fmt.Errorf("min: %w", err)
	}
	if k.high, err = c.newBound(rule.Max); err != nil {
		return fmt.Errorf("max: %w", err)
	}
	for _, word := range rule.OneOf {
		value, err := Constant(c.Column, word, c.zone)
		if err != nil {
			return fmt.Errorf("one_of: %w", err)
		}
		k.allowed = append(k.allowed, value)
	}
	c.check = k
	return nil
}

func (c *converter) newBound(text string) (*bound, error) {
	switch {
	case text == "":
		return nil, nil
	case c.Type.isTemporal():
		stored, err := Constant(c.Column, text, c.zone)
		return &bound{stored: stored}, err
	case !c.Type.isNumber() && c.Type != Year:
		return nil, errors.New("the column does not hold numbers or dates; limit text with pattern, as in .{2,20}")
	}
	reader := converter{decimalMark: '.'}
	b := new(bound)
	if reader.readNumber(&b.number, []byte(text), &records.Cell{Kind: records.Quoted}) != accepted {
		return nil, fmt.Errorf("%q is not a number", text)
	}
	return b, nil
}

// judge takes a value in stored form.
func (k *check) judge(c *converter, value []byte) Reason {
	switch {
	case k.low != nil && c.compare(value, k.low) < 0:
		return BelowMin
	case k.high != nil && c.compare(value, k.high) > 0:
		return AboveMax
	case k.matcher != nil && !k.matcher.Match(value):
		return NoMatch
	case k.allowed != nil && !slices.ContainsFunc(k.allowed, func(a []byte) bool { return bytes.Equal(a, value) }):
		return NotOneOf
	}
	return accepted
}

func (c *converter) compare(value []byte, b *bound) int {
	if c.Type == Time {
		return compareTimes(value, b.stored)
	} else if b.stored != nil {
		return bytes.Compare(value, b.stored)
	}
	var n number
	if !n.readPlain(value) {
		// A float may have an exponent.
		digits, negative := bytes.CutPrefix(value, []byte("-"))
		n, _ = c.readDigits(digits, '.', 0)
		n.negative = negative
	}
	return n.compare(&b.number)
}

func compareTimes(a, b []byte) int {
	// With its hours as the whole part and the rest as the fraction, a time sorts as a number.
	split := func(text []byte) (n number) {
		text, n.negative = bytes.CutPrefix(text, []byte("-"))
		n.whole, n.fraction = cutDigits(text)
		return n
	}
	x, y := split(a), split(b)
	return x.compare(&y)
}
