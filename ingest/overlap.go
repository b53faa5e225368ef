package ingest

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/internal/datefmt"
)

// ValidateFeeds checks each feed, that its servers and databases exist, and that no source
// could delete another's rows. databases gives each name, "" being the main database, a
// text such as its URL that is the same for two names of one database and ends in its schema.
func ValidateFeeds(feeds map[string]Feed, servers []string, databases map[string]string) error {
	var earlier []claim
	for _, name := range slices.Sorted(maps.Keys(feeds)) {
		if utf8.RuneCountInString(name) > longestName {
			return fmt.Errorf("feeds.%s: a name has at most %d characters", name, longestName)
		}
		if err := feeds[name].Validate(); err != nil {
			return fmt.Errorf("feeds.%s.%w", name, err)
		}
		for i, source := range feeds[name].sources() {
			c := claim{feed: name, Source: source, place: placeOf(databases[source.Database], source.Table)}
			if err := c.validate(servers, databases, earlier); err != nil {
				return fmt.Errorf("feeds.%s.sources[%d].%w", name, i, err)
			}
			earlier = append(earlier, c)
		}
	}
	return nil
}

// A claim is a source's hold on some rows of a table.
type claim struct {
	feed string
	Source
	place string
}

// placeOf names a table, alike for every login and every way of writing its schema.
func placeOf(database, name string) string {
	server, schema := database, ""
	if address, ok := strings.CutPrefix(database, "mysql://"); ok {
		server, schema, _ = strings.Cut(address[strings.LastIndex(address, "@")+1:], "/")
	}
	qualifier, bare := table.SplitName(name)
	if qualifier != "" && schema != "" {
		schema = qualifier
	}
	return server + "/" + strings.ToLower(schema+"."+bare)
}

func (c claim) validate(servers []string, databases map[string]string, earlier []claim) error {
	if !slices.Contains(servers, c.Server) {
		return fmt.Errorf("server: %q is not among servers (%s)", c.Server, strings.Join(slices.Sorted(slices.Values(servers)), ", "))
	}
	if _, ok := databases[c.Database]; !ok && c.Database != "" {
		return fmt.Errorf("database: %q is not among databases", c.Database)
	}
	for _, other := range earlier {
		switch {
		case c.place != other.place, c.Mode != table.Snapshot && other.Mode != table.Snapshot:
		case c.feed == other.feed && c.sharesSnapshot(other.Options):
			if err := c.agreesWith(other.Source); err != nil {
				return err
			}
		case !disjoint(c.Scope, other.Scope):
			return fmt.Errorf("scope: could overlap that of feed %s, source %s, so one would delete the other's rows in %s; "+
				"give both scopes a column in which they differ, or make them snapshots of one feed with the same scope", other.feed, other.Name, c.Table)
		}
	}
	return nil
}

// sharesSnapshot reports whether two sources of a feed are parts of one snapshot.
func (o Options) sharesSnapshot(other Options) bool {
	return o.Mode == table.Snapshot && other.Mode == table.Snapshot && o.Database == other.Database && o.Table == other.Table &&
		maps.Equal(lowerKeys(o.Scope), lowerKeys(other.Scope))
}

func (s Source) agreesWith(other Source) error {
	shares := fmt.Sprintf("shares its scope with source %s, so", other.Name)
	switch {
	case !slices.EqualFunc(s.rowKey(), other.rowKey(), strings.EqualFold):
		return fmt.Errorf("key: the source %s both need the same key", shares)
	case !strings.EqualFold(s.Stamp, other.Stamp) || *s.StampAll != *other.StampAll:
		return fmt.Errorf("stamp: the source %s both need the same stamp and stamp_all", shares)
	case *s.Optional || *other.Optional:
		return errors.New("optional: the source " + shares + " neither can be loaded without the other; give each a scope of its own")
	}
	return nil
}

func lowerKeys(values map[string]string) map[string]string {
	lower := make(map[string]string, len(values))
	for column, value := range values {
		lower[strings.ToLower(column)] = value
	}
	return lower
}

// disjoint reports whether no row can be in both scopes.
func disjoint(a, b map[string]string) bool {
	b = lowerKeys(b)
	for column, value := range lowerKeys(a) {
		if other, ok := b[column]; ok && !couldEqual(value, other) {
			return true
		}
	}
	return false
}

// couldEqual reports whether a database might take two values for one, on any day. Its
// collations pass over case, accents, width and padding, and its numbers over spelling.
func couldEqual(a, b string) bool {
	for _, text := range []string{a, b} {
		if template, _ := datefmt.ParseTemplate(text); template.HasDate() {
			return true
		}
	}
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	x, xOK := new(big.Float).SetPrec(256).SetString(a)
	y, yOK := new(big.Float).SetPrec(256).SetString(b)
	if xOK && yOK {
		return x.Cmp(y) == 0
	}
	return collate.New(language.Und, collate.Loose).CompareString(a, b) == 0
}
