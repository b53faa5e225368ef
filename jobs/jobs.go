// Package jobs holds the jobs that every schedulerd has.
//
// A schedule's params only pick an entry of the config by name, so the right to edit schedules
// is not the right to run any program, call any address or send any SQL.
package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"

	"example.com/schedulerd/registry"
)

// Settings are the entries that the command, http and sql jobs pick from. They sit at the top of the config.
type Settings struct {
	Commands   map[string]Command   `yaml:"commands"`
	Requests   map[string]Request   `yaml:"requests"`
	Statements map[string]Statement `yaml:"statements"`
}

// Validate reports the first entry that could not run.
func (s Settings) Validate() error {
	if err := validateEach("commands", s.Commands); err != nil {
		return err
	}
	if err := validateEach("requests", s.Requests); err != nil {
		return err
	}
	return validateEach("statements", s.Statements)
}

func validateEach[E interface{ Validate() error }](key string, entries map[string]E) error {
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if name == "" || len(name) > registry.MaxName {
			return fmt.Errorf("%s: the name %q must have 1 to %d bytes", key, name, registry.MaxName)
		}
		if err := entries[name].Validate(); err != nil {
			return fmt.Errorf("%s.%s.%w", key, name, err)
		}
	}
	return nil
}

// Configured returns the command, http, sql and noop jobs. Commands start in dir unless they name
// their own. databases holds the pools by name, with the main one under "". An error starts with
// the key of a statement that its database could not take.
func Configured(s Settings, dir string, databases map[string]*sql.DB) ([]registry.Definition, error) {
	scripts := map[string]script{}
	for _, name := range slices.Sorted(maps.Keys(s.Statements)) {
		var err error
		if scripts[name], err = s.Statements[name].bind(databases); err != nil {
			return nil, fmt.Errorf("statements.%s.%w", name, err)
		}
	}
	commands := map[string]Command{}
	for name, command := range s.Commands {
		if command.Dir == "" {
			command.Dir = dir
		}
		commands[name] = command
	}
	return []registry.Definition{
		byName("command", "Runs a program from the config's commands", commands),
		byName("http", "Sends a request from the config's requests", s.Requests),
		byName("sql", "Runs SQL from the config's statements", scripts),
		Noop(),
	}, nil
}

type entry interface {
	run(ctx context.Context, run *registry.Run) error
}

type nameParams struct {
	Name string `json:"name"`
}

// byName defines a job whose one param picks the entry to run.
func byName[E entry](key, description string, entries map[string]E) *registry.Job {
	return registry.Define(key, func(ctx context.Context, run *registry.Run, p nameParams) error {
		if err := entries[p.Name].run(ctx, run); err != nil {
			return fmt.Errorf("%s %s: %w", key, p.Name, err)
		}
		return nil
	}, registry.Describe(description), registry.Entries("name", slices.Sorted(maps.Keys(entries))))
}
