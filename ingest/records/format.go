package records

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Format holds the settings that say how a file is laid out. Its zero value
// reads most files.
type Format struct {
	// Encoding overrides the encoding rule, except where a file has a BOM.
	Encoding string `yaml:"encoding,omitempty"`
	// Delimiter is any literal string; `\t` and "tab" stand for a tab.
	Delimiter string `yaml:"delimiter,omitempty"`
	// Quote is the quote character, or "none".
	Quote string `yaml:"quote,omitempty"`
	// SkipLines is the number of lines or sheet rows to drop from the top.
	SkipLines *int `yaml:"skip_lines,omitempty"`
	// Trailer describes the lines to drop from the end.
	Trailer *Trailer `yaml:"trailer,omitempty"`
	// Sheet names a workbook's sheet. The default is the first visible one.
	Sheet string `yaml:"sheet,omitempty"`
	// MergedCells is "fill" or "blank": what the later rows of a sheet's merged range hold.
	MergedCells string `yaml:"merged_cells,omitempty"`
	// Member is a pattern that picks one file from a zip archive.
	Member string `yaml:"member,omitempty"`
	// MaxUnpacked is the most that an archive or workbook may unpack to.
	MaxUnpacked Size `yaml:"max_unpacked,omitempty"`
}

const noQuote = "none"

// Over returns f with its unset fields taken from defaults.
func (f Format) Over(defaults Format) Format {
	return Format{
		Encoding:    cmp.Or(f.Encoding, defaults.Encoding),
		Delimiter:   cmp.Or(f.Delimiter, defaults.Delimiter),
		Quote:       cmp.Or(f.Quote, defaults.Quote),
		SkipLines:   cmp.Or(f.SkipLines, defaults.SkipLines),
		Trailer:     cmp.Or(f.Trailer, defaults.Trailer),
		Sheet:       cmp.Or(f.Sheet, defaults.Sheet),
		MergedCells: cmp.Or(f.MergedCells, defaults.MergedCells),
		Member:      cmp.Or(f.Member, defaults.Member),
		MaxUnpacked: cmp.Or(f.MaxUnpacked, defaults.MaxUnpacked),
	}
}

// Validate reports the first setting that is wrong, starting with its key.
func (f Format) Validate() error {
	if f.Encoding != "" {
		if _, err := encodingNamed(f.Encoding); err != nil {
			return fmt.Errorf("encoding: %w", err)
		}
	}
	if q := f.Quote; q != "" && q != noQuote && (len(q) != 1 || q[0] <= ' ' || q[0] > '~') {
		return fmt.Errorf("quote: %q is not one ASCII character, or none", q)
	}
	if strings.ContainsAny(f.Delimiter, "\r\n") {
		return errors.New("delimiter: a line end cannot separate fields")
	}
	if !utf8.ValidString(f.Delimiter) {
		return fmt.Errorf("delimiter: %q is not UTF-8; fields are split after the file is decoded", f.Delimiter)
	}
	if q := f.quote(); q != 0 && strings.IndexByte(f.Delimiter, q) >= 0 {
		return fmt.Errorf("delimiter: %q holds the quote character; set quote: none", f.Delimiter)
	}
	if f.skipLines() < 0 {
		return errors.New("skip_lines: must not be negative")
	}
	if m := f.MergedCells; m != "" && m != fillMerged && m != blankMerged {
		return fmt.Errorf("merged_cells: %q is not fill or blank", m)
	}
	if _, err := path.Match(f.Member, ""); err != nil {
		return fmt.Errorf("member: %q: %w", f.Member, err)
	}
	if f.MaxUnpacked < 0 {
		return errors.New("max_unpacked: must not be negative")
	}
	if f.Trailer != nil {
		if err := f.Trailer.validate(); err != nil {
			return fmt.Errorf("trailer.%w", err)
		}
	}
	return nil
}

// quote returns the quote character, or 0 for none.
func (f Format) quote() byte {
	switch f.Quote {
	case "":
		return '"'
	case noQuote:
		return 0
	}
	return f.Quote[0]
}

func (f Format) delimiter() string {
	// YAML keeps the backslash of '\t' unless it stands in double quotes.
	if f.Delimiter == `\t` || f.Delimiter == "tab" {
		return "\t"
	}
	return f.Delimiter
}

func (f Format) skipLines() int {
	if f.SkipLines == nil {
		return 0
	}
	return *f.SkipLines
}

// Trailer describes the lines that close a file and are not data.
type Trailer struct {
	// Lines is how many there are, not counting empty ones. With Count, 0 means 1.
	Lines int `yaml:"lines,omitempty"`
	// Count is a regular expression that the trailer must match. Its first
	// group, if it has one, is the number of data rows.
	Count string `yaml:"count,omitempty"`
	// CountIncludes is how many lines that number includes besides the data rows.
	CountIncludes int `yaml:"count_includes,omitempty"`
}

const maxTrailerLines = 100

// UnmarshalYAML also accepts a bare number of lines.
func (t *Trailer) UnmarshalYAML(unmarshal func(any) error) error {
	if unmarshal(&t.Lines) == nil {
		return nil
	}
	type fields Trailer
	return unmarshal((*fields)(t))
}

func (t *Trailer) validate() error {
	if t.Lines < 0 || t.Lines > maxTrailerLines {
		return fmt.Errorf("lines: must be from 0 to %d", maxTrailerLines)
	}
	if _, err := regexp.Compile(t.Count); err != nil {
		return fmt.Errorf("count: %w", err)
	}
	if t.CountIncludes < 0 {
		return errors.New("count_includes: must not be negative")
	}
	return nil
}

func (t *Trailer) lines() int {
	switch {
	case t == nil:
		return 0
	case t.Count != "":
		return max(t.Lines, 1)
	}
	return t.Lines
}
