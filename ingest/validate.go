package ingest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/internal/datefmt"
)

const longestName = 190

// Validate checks a feed on its own. [ValidateFeeds] checks what spans feeds.
func (f Feed) Validate() error {
	if len(f.Sources) == 0 {
		return errors.New("sources: a feed needs at least one source")
	}
	sources := f.sources()
	for i, source := range sources {
		err := source.validate()
		if err == nil && slices.ContainsFunc(sources[:i], func(s Source) bool { return s.Name == source.Name }) {
			err = fmt.Errorf("name: two sources are called %s", source.Name)
		}
		if err != nil {
			return fmt.Errorf("sources[%d].%w", i, err)
		}
	}
	return nil
}

func (s Source) validate() error {
	if s.Name == "" || utf8.RuneCountInString(s.Name) > longestName {
		return fmt.Errorf("name: a source needs a name of at most %d characters", longestName)
	}
	for _, check := range []func() error{s.validateWriting, s.validateFetching, s.Validate, s.validateFilling} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) validateWriting() error {
	switch {
	case o.Table == "":
		return fmt.Errorf("table: %w", errUnset)
	case !slices.Contains([]table.Mode{table.Snapshot, table.Upsert, table.Append}, o.Mode):
		return fmt.Errorf("mode: is %q; want snapshot, upsert or append", o.Mode)
	case o.Mode == table.Snapshot && o.Scope == nil:
		return errors.New("scope: a snapshot deletes the rows of its scope that its file lacks, so say which it owns: {column: value}, or {} for the whole table")
	case len(o.rowKey()) == 0 && (o.Mode == table.Upsert || len(o.Key) > 0):
		return errors.New("key: name the columns, besides the scope's, that tell one row from another")
	case o.Mode == table.Snapshot && len(o.Key) == 0 && o.MaxBadRows.Value > 0:
		return errors.New("max_bad_rows: a snapshot that tolerates bad rows needs a key, or it would delete the rows that they stand for")
	case *o.StampAll && o.Stamp == "":
		return errors.New("stamp_all: needs stamp, the column to set")
	case *o.StampAll && o.Mode != table.Snapshot:
		return errors.New("stamp_all: only a snapshot restamps its scope")
	}
	return nil
}

func (o Options) validateFetching() error {
	switch {
	case o.Server == "":
		return fmt.Errorf("server: %w", errUnset)
	case o.Path == "":
		return fmt.Errorf("path: %w", errUnset)
	case o.Pick != "" && o.Pick != PickNewest && o.Pick != PickAll:
		return fmt.Errorf("pick: is %q; want newest or all", o.Pick)
	case o.Pick == "" && o.Mode == table.Snapshot && remote.HasWildcard(o.Path):
		return errors.New("pick: the path has a wildcard, so say whether the snapshot is the newest file (newest) or all of them together (all)")
	}
	if _, err := datefmt.ParseTemplate(o.DoneFile); err != nil {
		return fmt.Errorf("done_file: %w", err)
	}
	_, err := datefmt.ParseTemplate(o.Path)
	if err == nil {
		err = remote.ValidatePattern(o.Path)
	}
	if err != nil {
		return fmt.Errorf("path: %w", err)
	}
	return nil
}

// validateFilling checks that each column is filled in one way.
func (o Options) validateFilling() error {
	filledBy := map[string]string{}
	for _, column := range o.Columns.Names() {
		filledBy[strings.ToLower(column)] = "columns"
	}
	for _, setting := range []struct {
		name   string
		values map[string]string
	}{{"scope", o.Scope}, {"set", o.Set}, {"stamp", map[string]string{o.Stamp: ""}}} {
		for _, column := range slices.Sorted(maps.Keys(setting.values)) {
			if other, twice := filledBy[strings.ToLower(column)]; twice {
				return fmt.Errorf("%s: column %s is filled twice, here and in %s; remove one", setting.name, column, other)
			}
			filledBy[strings.ToLower(column)] = setting.name
			if _, err := datefmt.ParseTemplate(setting.values[column]); err != nil {
				return fmt.Errorf("%s.%s: %w", setting.name, column, err)
			}
		}
	}
	for i, column := range o.Key {
		switch by := filledBy[strings.ToLower(column)]; {
		case containsFold(o.Key[:i], column):
			return fmt.Errorf("key: names %s twice", column)
		case by == "stamp", by == "" && len(o.Columns.Fields) > 0:
			return fmt.Errorf("key: %s is not among columns or set", column)
		}
	}
	return nil
}

// rowKey is the key without the scope's columns, which are the same in every row.
func (o Options) rowKey() []string {
	scope := slices.Collect(maps.Keys(o.Scope))
	return slices.DeleteFunc(slices.Clone(o.Key), func(column string) bool { return containsFold(scope, column) })
}

func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func containsFold(names []string, name string) bool { return indexFold(names, name) >= 0 }
