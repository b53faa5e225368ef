package convert

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/schedulerd/ingest/records"
)

// Settings say how a file is read, mapped and converted.
type Settings struct {
	records.Format `yaml:",inline"`

	// Header says whether the file has a header row. A list of Columns needs it stated.
	Header  *bool     `yaml:"header,omitempty"`
	Columns ColumnMap `yaml:"columns,omitempty"`
	// ExtraFields is "reject", the default, or "ignore".
	ExtraFields string `yaml:"extra_fields,omitempty"`
	// Trim, if false, keeps the white space around text.
	Trim *bool `yaml:"trim,omitempty"`
	// NullValues are the unquoted words that mean NULL; nil is null, NULL and \N.
	NullValues Words `yaml:"null_values,omitempty"`
	// Formats settles, by column, a spelling that could be read in two ways.
	Formats map[string]string `yaml:"formats,omitempty"`
	// Decimal is the decimal mark, "." or ",".
	Decimal string `yaml:"decimal,omitempty"`
	// Rules are checks on values, by column.
	Rules map[string]Rule `yaml:"rules,omitempty"`
}

const (
	rejectExtra = "reject"
	ignoreExtra = "ignore"
)

// Words is a list of texts in a config.
type Words []string

// UnmarshalYAML refuses a bare null, which would otherwise become "".
func (w *Words) UnmarshalYAML(unmarshal func(any) error) error {
	var words []*string
	if err := unmarshal(&words); err != nil {
		return err
	}
	*w = make(Words, len(words))
	for i, word := range words {
		if word == nil {
			return errors.New(`YAML reads a bare null, NULL or ~ as nothing; put it in quotes, as "NULL"`)
		}
		(*w)[i] = *word
	}
	return nil
}

// Over returns s with what it leaves unset taken from defaults. Formats and
// Rules merge by column.
func (s Settings) Over(defaults Settings) Settings {
	s.Format = s.Format.Over(defaults.Format)
	if len(s.Columns.Fields) == 0 {
		s.Columns = defaults.Columns
	}
	// A source that maps by name has a header, whatever the feed's others have.
	if s.Header == nil && (s.Columns.ByPosition || len(s.Columns.Fields) == 0) {
		s.Header = defaults.Header
	}
	s.ExtraFields = cmp.Or(s.ExtraFields, defaults.ExtraFields)
	s.Trim = cmp.Or(s.Trim, defaults.Trim)
	s.Decimal = cmp.Or(s.Decimal, defaults.Decimal)
	if s.NullValues == nil {
		s.NullValues = defaults.NullValues
	}
	s.Formats = merged(defaults.Formats, s.Formats)
	s.Rules = merged(defaults.Rules, s.Rules)
	return s
}

func merged[V any](under, over map[string]V) map[string]V {
	if len(under) == 0 {
		return over
	}
	all := maps.Clone(under)
	maps.Copy(all, over)
	return all
}

// Validate reports the first setting that is wrong whatever the table,
// starting with its key.
func (s Settings) Validate() error {
	if err := s.Format.Validate(); err != nil {
		return err
	}
	switch {
	case s.Columns.ByPosition && s.Header == nil:
		return errors.New("header: a list of columns maps by position, so say whether the file has a header row (true or false)")
	case !s.Columns.ByPosition && s.Header != nil && !*s.Header:
		return errors.New("columns: a file with no header needs a list of columns, in the order of its fields")
	case !slices.Contains([]string{"", rejectExtra, ignoreExtra}, s.ExtraFields):
		return fmt.Errorf("extra_fields: %q is not reject or ignore", s.ExtraFields)
	case !slices.Contains([]string{"", ".", ","}, s.Decimal):
		return fmt.Errorf(`decimal: %q is not "." or ","`, s.Decimal)
	}
	if err := s.Columns.validate(); err != nil {
		return fmt.Errorf("columns: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Formats)) {
		if _, err := parseFormat(s.Formats[name]); err != nil {
			return fmt.Errorf("formats.%s: %w", name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Rules)) {
		if _, err := s.Rules[name].pattern(); err != nil {
			return fmt.Errorf("rules.%s.%w", name, err)
		}
	}
	return nil
}

func (s Settings) nullValues() []string {
	if s.NullValues == nil {
		return []string{"null", "NULL", `\N`}
	}
	return s.NullValues
}
