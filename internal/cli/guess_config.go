package cli

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/schedulerd/ingest/convert"
)

// yamlLines writes YAML as a person would, with comments, which a marshaller cannot.
type yamlLines struct{ strings.Builder }

func (y *yamlLines) addf(depth int, format string, args ...any) {
	fmt.Fprintf(y, strings.Repeat("  ", depth)+format+"\n", args...)
}

// set writes a key unless its value is empty.
func (y *yamlLines) set(depth int, key, value string) {
	if value != "" {
		y.addf(depth, "%s: %s", yamlKey(key), yamlText(value))
	}
}

var (
	plainYAML    = regexp.MustCompile(`^[\pL/][\pL\pN_/.-]*$`)
	yamlKeywords = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n)$`)
	wildcard     = regexp.MustCompile(`[*?[]`)
)

// yamlText keeps a value from being expanded, which a key never is.
func yamlText(text string) string { return yamlKey(strings.ReplaceAll(text, "${", "$${")) }

func yamlKey(text string) string {
	if plainYAML.MatchString(text) && !yamlKeywords.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// guessedConfig writes a whole config, whose one feed loads the sample from where it lies.
func guessedConfig(g *convert.Guessed, table, path string) string {
	var y yamlLines
	y.addf(0, "# Guessed from %s (%s, %d rows).", oneLine(filepath.Base(path)), g.Encoding, g.Rows)
	for _, note := range g.Notes {
		y.addf(0, "# %s", oneLine(note))
	}
	y.set(0, "timezone", localZoneName())
	y.addf(0, "servers:")
	y.addf(1, "local:")
	y.set(2, "url", (&url.URL{Scheme: "file", Path: filepath.Dir(path)}).String())
	y.addf(0, "feeds:")
	y.addf(1, "%s:", yamlKey(table[strings.LastIndex(table, ".")+1:]))
	y.set(2, "table", table)
	y.addf(2, "mode: snapshot")
	if g.Key != "" {
		y.addf(2, "key: [%s]", yamlText(g.Key))
	}
	y.addf(2, "sources:")
	y.addf(3, "- name: sample")
	y.addf(4, "server: local")
	if name := filepath.Base(path); wildcard.MatchString(name) {
		y.set(4, "path", wildcard.ReplaceAllString(name, "[$0]"))
		y.addf(4, "pick: newest")
	} else {
		y.set(4, "path", name)
	}
	y.addf(4, "settle: 0s # the sample is whole; remove this for files that are still being sent")
	y.addf(4, "scope: {} # the file replaces every row of the table")
	y.addFormat(4, g.Settings)
	y.addColumns(4, g.Settings)
	return y.String()
}

func (y *yamlLines) addFormat(depth int, s convert.Settings) {
	y.set(depth, "member", s.Member)
	y.set(depth, "sheet", s.Sheet)
	y.set(depth, "encoding", s.Encoding)
	y.set(depth, "delimiter", s.Delimiter)
	y.set(depth, "quote", s.Quote)
	y.set(depth, "decimal", s.Decimal)
	if s.MaxUnpacked > 0 {
		y.addf(depth, "max_unpacked: %d", s.MaxUnpacked)
	}
	if s.SkipLines != nil {
		y.addf(depth, "skip_lines: %d", *s.SkipLines)
	}
	if s.Trailer != nil {
		y.addf(depth, "trailer:")
		y.addf(depth+1, "lines: %d", s.Trailer.Lines)
		y.set(depth+1, "count", s.Trailer.Count)
	}
	if len(s.Formats) > 0 {
		y.addf(depth, "formats:")
		for _, name := range slices.Sorted(maps.Keys(s.Formats)) {
			y.set(depth+1, name, s.Formats[name])
		}
	}
}

func (y *yamlLines) addColumns(depth int, s convert.Settings) {
	if s.Header != nil {
		y.addf(depth, "header: %t", *s.Header)
	}
	y.addf(depth, "columns:")
	for _, field := range s.Columns.Fields {
		if s.Columns.ByPosition {
			y.addf(depth+1, "- %s", yamlText(field.Columns[0]))
		} else {
			y.set(depth+1, field.Header, field.Columns[0])
		}
	}
}

// localZoneName is this machine's zone by the name that a config needs, or UTC if it has none.
func localZoneName() string {
	link, _ := os.Readlink("/etc/localtime") // without the link there is no name
	name := strings.TrimPrefix(cmp.Or(os.Getenv("TZ"), link), ":")
	if _, after, found := strings.Cut(name, "zoneinfo/"); found {
		name = after
	}
	if _, err := time.LoadLocation(name); err != nil || name == "" {
		return "UTC"
	}
	return name
}
