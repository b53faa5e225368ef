// Package registry defines the jobs that a schedulerd binary can run.
//
// A job is a function with typed params. [Define] names it, schedulerd.Main
// compiles it in, and a schedule row picks it by its key.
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
	jobs map[string]*Job
}

// New collects definitions. It fails if two of a kind share a name.
func New(definitions ...Definition) (*Registry, error) {
	r := &Registry{jobs: map[string]*Job{}}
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
func (r *Registry) Jobs() []*Job {
	jobs := make([]*Job, 0, len(r.jobs))
	for _, key := range r.Keys() {
		jobs = append(jobs, r.jobs[key])
	}
	return jobs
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
