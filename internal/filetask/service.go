// Package filetask runs imports and exports of Excel and CSV files as jobs on the one queue.
package filetask

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/schedulerd/internal/datefmt"
	"example.com/schedulerd/internal/filestore"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/registry"
)

// Options are what a Service works with.
type Options struct {
	Settings  Settings
	Store     *store.Store
	Files     filestore.Store
	Databases map[string]*sql.DB // "" is the main one
	Imports   []*registry.Import // compiled in
	Exports   []*registry.Export
	Zone      *time.Location // of the dates in files
	TempDir   string         // an existing folder; "" is the system's
	Wake      func()         // optional; called when a run has been queued or cancelled
}

// A Service takes file tasks, runs them and reports on them. It knows no roles: its
// caller decides who may do what. It holds no state, so a reload builds another.
type Service struct {
	settings  Settings
	store     *store.Store
	files     filestore.Store
	databases map[string]*sql.DB
	zone      *time.Location
	tempDir   string
	wake      func()
	imports   map[string]*importType
	exports   map[string]*exportType
}

// New gathers the types of the config and of the binary. It does no I/O.
func New(o Options) (*Service, error) {
	s := &Service{
		settings: o.Settings, store: o.Store, files: o.Files, databases: o.Databases,
		zone: cmp.Or(o.Zone, time.UTC), tempDir: o.TempDir, wake: o.Wake,
		imports: map[string]*importType{}, exports: map[string]*exportType{},
	}
	if s.wake == nil {
		s.wake = func() {}
	}
	for key, name := range o.Settings.Databases() {
		if o.Databases[name] == nil {
			return nil, fmt.Errorf("%s.database: %q is not in databases", key, name)
		}
	}
	if err := s.addImports(o.Imports); err != nil {
		return nil, err
	}
	if err := s.addExports(o.Exports); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Service) addImports(handlers []*registry.Import) error {
	for name, settings := range s.settings.Imports {
		s.imports[name] = tableImport(name, settings, s.databases[settings.Database], s.databases[""])
	}
	for _, handler := range handlers {
		if s.imports[handler.Name] != nil {
			return fmt.Errorf("imports.%s: this binary has a handler of the same name; rename one", handler.Name)
		}
		if handler.MaxRows > maxImportRows {
			return fmt.Errorf("import %q: MaxRows %s", handler.Name, maxImportRowsAdvice)
		}
		s.imports[handler.Name] = handlerImport(handler)
	}
	return nil
}

func (s *Service) addExports(handlers []*registry.Export) (err error) {
	for name, settings := range s.settings.Exports {
		if s.exports[name], err = queryExport(name, settings, s.databases[settings.Database], s.zone); err != nil {
			return fmt.Errorf("exports.%s.%w", name, err)
		}
	}
	for _, handler := range handlers {
		if s.exports[handler.Name] != nil {
			return fmt.Errorf("exports.%s: this binary has a handler of the same name; rename one", handler.Name)
		}
		if s.exports[handler.Name], err = handlerExport(handler, s.zone); err != nil {
			return fmt.Errorf("export %q: %w", handler.Name, err)
		}
	}
	return nil
}

// Kind is a task_type, and the key of the job that runs it.
type Kind string

// The kinds of task.
const (
	KindImport Kind = "import"
	KindExport Kind = "export"
)

// A Type is a business_type that tasks may name.
type Type struct {
	Kind        Kind    `json:"task_type"`
	Name        string  `json:"business_type"`
	Description string  `json:"description"`
	Format      string  `json:"format,omitempty"` // an export's default
	Params      []Param `json:"params"`           // what business_data holds
}

// A Param is a field of business_data. Any may be sent as a JSON string.
type Param struct {
	Name        string   `json:"name"`
	Type        string   `json:"type"`
	Required    bool     `json:"required"`
	Default     string   `json:"default,omitempty"`
	Description string   `json:"description,omitempty"`
	OneOf       []string `json:"one_of,omitempty"`
}

// taskType is what imports and exports have in common.
type taskType struct {
	Type
	lang language
	pace registry.Pace // with its defaults
	// checkData vets a task's business_data before it is queued.
	checkData func(data businessData, lang language) error
}

// Types lists the imports and then the exports, by name. Dates in defaults count from now.
func (s *Service) Types() []Type {
	types := []Type{}
	for _, kind := range []Kind{KindImport, KindExport} {
		for _, name := range s.Names(kind) {
			t := s.lookUp(kind, name).Type
			t.Params = append([]Param{}, t.Params...)
			for i, p := range t.Params { // a form sends a default back as the value
				template, _ := datefmt.ParseTemplate(p.Default) // newParam has parsed it
				t.Params[i].Default = template.Expand(s.store.Now().In(s.zone))
			}
			types = append(types, t)
		}
	}
	return types
}

// Names lists the business types of one kind, in order.
func (s *Service) Names(kind Kind) []string {
	if kind == KindImport {
		return slices.Sorted(maps.Keys(s.imports))
	}
	return slices.Sorted(maps.Keys(s.exports))
}

// lookUp returns nil for a type that this node does not have.
func (s *Service) lookUp(kind Kind, name string) *taskType {
	if t := s.imports[name]; t != nil && kind == KindImport {
		return &t.taskType
	}
	if t := s.exports[name]; t != nil && kind == KindExport {
		return &t.taskType
	}
	return nil
}
