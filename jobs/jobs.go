// Package jobs holds the jobs that every schedulerd has.
//
// A schedule's params only pick an entry of the config by name, so the right to edit schedules
// is not the right to run any program, call any address or send any SQL.
package jobs

import (
	"cmp"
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
	// References holds what each ${NAME} and ${file:PATH} in the config brought in, by what stood
	// between the braces. The secrets among them are masked in whatever a run prints.
	References map[string]string `yaml:"-"`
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
	var known secrets
	for name, value := range s.References {
		known.addNamed(name, value)
	}
	return []registry.Definition{
		byName("command", "Runs a program from the config's commands", s.commandsIn(dir), known),
		byName("http", "Sends a request from the config's requests", s.Requests, known),
		byName("sql", "Runs SQL from the config's statements", scripts, known),
		Noop(),
	}, nil
}

func (s Settings) commandsIn(dir string) map[string]Command {
	commands := map[string]Command{}
	for name, command := range s.Commands {
		command.Dir = cmp.Or(command.Dir, dir)
		commands[name] = command
	}
	return commands
}

// Check looks for the programs, folders and certificates that valid settings name. It runs and sends nothing.
func (s Settings) Check(dir string) (errs []error) {
	commands := s.commandsIn(dir)
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		if err := commands[name].check(); err != nil {
			errs = append(errs, fmt.Errorf("commands.%s.%w", name, err))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Requests)) {
		if _, err := s.Requests[name].client(); err != nil {
			errs = append(errs, fmt.Errorf("requests.%s.%w", name, err))
		}
	}
	return errs
}

type entry interface {
	run(ctx context.Context, run *registry.Run, known secrets) error
}

type nameParams struct {
	Name string `json:"name"`
}

// byName defines a job whose one param picks the entry to run.
func byName[E entry](key, description string, entries map[string]E, known secrets) *registry.Job {
	return registry.Define(key, func(ctx context.Context, run *registry.Run, p nameParams) error {
		if err := entries[p.Name].run(ctx, run, known); err != nil {
			return fmt.Errorf("%s %s: %w", key, p.Name, err)
		}
		return nil
	}, registry.Describe(description), registry.Entries("name", slices.Sorted(maps.Keys(entries))))
}
