package jobs

import (
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/registry"
)

// A Statement is SQL to run, with :name for each param.
type Statement struct {
	SQL Steps `yaml:"sql"`
	// Database names an entry of databases. Empty is the main one.
	Database string `yaml:"database"`
	// Params adds params, whose values may hold dates such as {date-1d:yyyy-MM-dd}.
	Params map[string]string `yaml:"params"`
	// Autocommit runs each step alone, for SQL that cannot run in a transaction.
	Autocommit bool `yaml:"autocommit"`
}

// Steps are SQL statements that run in order. The config gives one, or a list.
type Steps []string

// UnmarshalYAML reads one statement or a list of them.
func (s *Steps) UnmarshalYAML(unmarshal func(any) error) error {
	var one string
	if unmarshal(&one) == nil {
		*s = Steps{one}
		return nil
	}
	return unmarshal((*[]string)(s))
}

// Validate reports the first setting that is wrong, as far as that shows without knowing the database.
func (s Statement) Validate() error {
	if len(s.SQL) == 0 || slices.ContainsFunc(s.SQL, func(text string) bool { return strings.TrimSpace(text) == "" }) {
		return errors.New("sql: is required: one statement, or a list of them, none empty")
	}
	_, err := s.values(&registry.Run{})
	return err
}

// values gives each param's value, as the driver takes it.
func (s Statement) values(run *registry.Run) (map[string]any, error) {
	values := map[string]any{
		"scheduled_at":     run.ScheduledAt.Format(time.DateTime),
		"scheduled_at_utc": run.ScheduledAt.UTC().Format(time.DateTime),
		"scheduled_date":   run.ScheduledAt.Format(time.DateOnly),
		"schedule":         run.Schedule,
		"run_id":           run.ID,
		"attempt":          run.Attempt,
	}
	for name, text := range s.Params {
		if _, taken := values[name]; taken {
			return nil, fmt.Errorf("params.%s: is built in; pick another name", name)
		}
		var err error
		if values[name], err = expand(text, run.ScheduledAt); err != nil {
			return nil, fmt.Errorf("params.%s: %w", name, err)
		}
	}
	return values, nil
}

// bind reads the SQL as its database will, and checks that every param has a value.
func (s Statement) bind(databases map[string]*sql.DB) (script, error) {
	db, ok := databases[s.Database]
	if !ok {
		return script{}, fmt.Errorf("database: %q is not among databases", s.Database)
	}
	values, err := s.values(&registry.Run{})
	if err != nil {
		return script{}, err
	}
	bound := script{Statement: s, db: db}
	for _, text := range s.SQL {
		query, names, err := sqldb.BindNamed(sqldb.DialectOf(db), text)
		if err != nil {
			return script{}, fmt.Errorf("sql: %w", err)
		}
		for _, name := range names {
			if _, ok := values[name]; !ok {
				return script{}, fmt.Errorf("sql: :%s has no value; add it to params, or use one of :%s",
					name, strings.Join(slices.Sorted(maps.Keys(values)), ", :"))
			}
		}
		if sqldb.DialectOf(db) == sqldb.SQLite && hasParamInLaterStatement(text) {
			return script{}, errors.New("sql: holds several statements; write them as a list")
		}
		bound.steps = append(bound.steps, step{query, names})
	}
	return bound, nil
}

// hasParamInLaterStatement finds the case where SQLite's driver would bind the first statement's
// values again. Posing as a param, a semicolon shows up only outside quotes and comments.
func hasParamInLaterStatement(text string) bool {
	const end = "_end_of_statement"
	_, names, _ := sqldb.BindNamed(sqldb.SQLite, strings.ReplaceAll(text, ";", " :"+end+" ")) // text has been bound once already
	first := slices.Index(names, end)
	return first >= 0 && slices.ContainsFunc(names[first:], func(name string) bool { return name != end })
}
