// Package registry defines the jobs that a schedulerd binary can run.
//
// A job is a function with typed params. [Define] names it, schedulerd.Main
// compiles it in, and a schedule row picks it by its key. [DefineImport] and
// [DefineExport] do the same for file tasks, which pick one by their business_type.
package registry

import (
	"fmt"
	"maps"
	"slices"
)

// A Definition is something compiled into the binary: a job, an import or an export.
type Definition interface {
	register(r *Registry) error
}

// A Registry is a fixed set of definitions. It is safe for concurrent use.
type Registry struct {
	jobs    map[string]*Job
	imports map[string]*Import
	exports map[string]*Export
}

// New collects definitions. It fails if two of a kind share a name.
func New(definitions ...Definition) (*Registry, error) {
	r := &Registry{jobs: map[string]*Job{}, imports: map[string]*Import{}, exports: map[string]*Export{}}
	for _, d := range definitions {
		if err := d.register(r); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// Job finds a job by its key.
func (r *Registry) Job(key string) (*Job, bool) {
	job, ok := r.jobs[key]
	return job, ok
}

// Keys lists the job keys in order.
func (r *Registry) Keys() []string { return slices.Sorted(maps.Keys(r.jobs)) }

// Jobs lists the jobs in key order.
func (r *Registry) Jobs() []*Job { return byName(r.jobs) }

// Imports lists the compiled-in imports in name order.
func (r *Registry) Imports() []*Import { return byName(r.imports) }

// Exports lists the compiled-in exports in name order.
func (r *Registry) Exports() []*Export { return byName(r.exports) }

func byName[T Definition](named map[string]T) []T {
	list := make([]T, 0, len(named))
	for _, name := range slices.Sorted(maps.Keys(named)) {
		list = append(list, named[name])
	}
	return list
}

// MaxName is the longest key or type name, in bytes.
const MaxName = 100

// add files a definition under its name, once.
func add[T Definition](into map[string]T, kind, name string, d T) error {
	if name == "" || len(name) > MaxName {
		return fmt.Errorf("%s %q: a name must be 1 to %d bytes long", kind, name, MaxName)
	}
	if _, taken := into[name]; taken {
		return fmt.Errorf("%s %q is defined twice; give one of them another name", kind, name)
	}
	into[name] = d
	return nil
}
