package filetask

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/internal/datefmt"
	"example.com/schedulerd/internal/sheet"
	"example.com/schedulerd/internal/sqldb"
)

// Export is an entry of `exports`: a query whose rows users download.
type Export struct {
	Common `yaml:",inline"`

	Query    string                 `yaml:"query"`
	Count    string                 `yaml:"count"`
	Params   map[string]ExportParam `yaml:"params"`
	Format   string                 `yaml:"format"`
	FileName datefmt.Template       `yaml:"file_name"`
}

// ExportParam describes a :name in an export's query.
type ExportParam struct {
	convert.Rule `yaml:",inline"`

	Type        string  `yaml:"type"`
	Default     *Scalar `yaml:"default"`
	Optional    bool    `yaml:"optional"`
	Description string  `yaml:"description"`
}

// A Scalar is a value as the config spells it, and the type that its spelling suggests.
type Scalar struct{ Text, Type string }

// UnmarshalYAML reads text, a number or a boolean.
func (s *Scalar) UnmarshalYAML(unmarshal func(any) error) error {
	var value any
	if err := unmarshal(&value); err != nil {
		return err
	}
	switch value.(type) {
	case int, int64, uint64, float64:
		s.Type = "number"
	case bool:
		s.Type = "boolean"
	}
	return unmarshal(&s.Text)
}

// Validate reports the first setting that is wrong, starting with its key.
func (e Export) Validate() error {
	if strings.TrimSpace(e.Query) == "" {
		return errors.New("query: is required")
	}
	if _, err := sheet.ParseFormat(e.Format); err != nil {
		return fmt.Errorf("format: %w", err)
	}
	if strings.ContainsAny(e.FileName.Expand(time.Now()), `/\`) {
		return errors.New("file_name: must be a name, with no folder")
	}
	_, err := e.params(time.UTC)
	if err = cmp.Or(e.validate(), err); err != nil {
		return err
	}
	// Which engine it is for is not known here, and the two differ only in what a backslash does.
	if _, _, err = e.statements(sqldb.MySQL); err != nil {
		if _, _, other := e.statements(sqldb.SQLite); other == nil {
			return nil
		}
	}
	return err
}

// A statement is a query with placeholders, and the name of each.
type statement struct {
	sql   string
	names []string
}

// statements binds query and count, and holds their names against params.
func (e Export) statements(dialect sqldb.Dialect) (query, count statement, err error) {
	if query, err = e.bind(dialect, "query", e.Query); err != nil {
		return query, count, err
	}
	for _, name := range slices.Sorted(maps.Keys(e.Params)) {
		if !slices.Contains(query.names, name) {
			return query, count, fmt.Errorf("params.%s: the query has no :%[1]s, so it would filter nothing", name)
		}
	}
	if e.Count != "" {
		count, err = e.bind(dialect, "count", e.Count)
	}
	return query, count, err
}

func (e Export) bind(dialect sqldb.Dialect, key, text string) (s statement, err error) {
	if s.sql, s.names, err = sqldb.BindNamed(dialect, exactOwner(dialect, text)); err != nil {
		return s, fmt.Errorf("%s: %w", key, err)
	}
	for _, name := range s.names {
		if _, declared := e.Params[name]; !declared && !isTaskField(name) {
			return s, fmt.Errorf("%s: :%s is not in params; add it, as in params: {%[2]s: {}}", key, name)
		}
	}
	return s, nil
}

func (e Export) params(zone *time.Location) (params, error) {
	var all params
	for _, name := range slices.Sorted(maps.Keys(e.Params)) {
		if isTaskField(name) {
			return nil, fmt.Errorf("params.%s: :%[1]s comes from the task and cannot be a param", name)
		}
		p, err := newParam(name, e.Params[name], 0, zone)
		if err != nil {
			return nil, fmt.Errorf("params.%s.%w", name, err)
		}
		all = append(all, p)
	}
	return all, nil
}
