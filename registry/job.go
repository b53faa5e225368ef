package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A Func is a job with its params already decoded.
type Func func(ctx context.Context, run *Run) error

// A Job is a named function that schedules can run.
type Job struct {
	key         string
	description string
	repeatable  bool
	entryParam  string
	entries     []string
	paramsType  reflect.Type
	check       any // a func(P) error, which Define holds to the job's P
	bind        func(params []byte) (Func, error)
	invalid     error
}

// Define makes a job of fn. P is a struct that the schedule's params decode into,
// strictly, when the row is validated. If P has a method Validate() error, it is
// called then too.
//
// fn must return soon after ctx ends. A nil error is `completed`; an error or a
// panic is `aborted`.
func Define[P any](key string, fn func(ctx context.Context, run *Run, params P) error, options ...Option) *Job {
	job := &Job{key: key, paramsType: reflect.TypeFor[P]()}
	for _, option := range options {
		option(job)
	}
	check, matches := job.check.(func(P) error)
	if job.check != nil && !matches {
		job.invalid = fmt.Errorf("job %q: Check takes a %T, but the params are %s", key, job.check, job.paramsType)
	}
	job.bind = func(raw []byte) (Func, error) {
		params, err := DecodeParams[P](raw)
		if err == nil {
			err = job.checkEntry(raw)
		}
		if err == nil && check != nil {
			err = check(params)
		}
		if err != nil {
			return nil, fmt.Errorf("params: %w", err)
		}
		return func(ctx context.Context, run *Run) error { return fn(ctx, run, params) }, nil
	}
	return job
}

// An Option adjusts a job.
type Option func(*Job)

// Describe gives the job a line for `schedulerd jobs` and the console.
func Describe(text string) Option { return func(j *Job) { j.description = text } }

// Repeatable declares that running the job again after a partial run does no harm.
// A run whose node is lost is then repeated, up to three times, whatever max_attempts says.
func Repeatable() Option { return func(j *Job) { j.repeatable = true } }

// Check adds a test of the params that needs more than the params themselves.
func Check[P any](check func(params P) error) Option { return func(j *Job) { j.check = check } }

// Entries declares that one param picks among named things, and which of them this
// process has. A node claims only the runs whose entry it has.
func Entries(param string, names []string) Option {
	return func(j *Job) { j.entryParam, j.entries = param, slices.Sorted(slices.Values(names)) }
}

func (j *Job) register(r *Registry) error {
	if j.invalid != nil {
		return j.invalid
	}
	return add(r.jobs, "job", j.key, j)
}

// Key is what schedule.job_key holds.
func (j *Job) Key() string { return j.key }

// Description is the text given to [Describe].
func (j *Job) Description() string { return j.description }

// Repeatable reports whether the job was declared [Repeatable].
func (j *Job) Repeatable() bool { return j.repeatable }

// Params describes the fields that the job's params take.
func (j *Job) Params() []Param { return describeParams(j.paramsType) }

// EntryParam names the param that picks an entry, or is empty if none does.
func (j *Job) EntryParam() string { return j.entryParam }

// Entries lists, in order, the entries that this process has.
func (j *Job) Entries() []string { return j.entries }

// Entry is the entry that params pick, whether or not this process has it.
// It is empty if they pick none.
func (j *Job) Entry(params []byte) string {
	if j.entryParam == "" {
		return ""
	}
	var fields map[string]json.RawMessage
	var name string
	if json.Unmarshal(params, &fields) != nil || json.Unmarshal(fields[j.entryParam], &name) != nil {
		return ""
	}
	return name
}

// Bind decodes and checks params, which are JSON or empty, and returns the job ready to run.
func (j *Job) Bind(params []byte) (Func, error) { return j.bind(params) }

func (j *Job) checkEntry(params []byte) error {
	if j.entryParam == "" {
		return nil
	}
	name := j.Entry(params)
	if _, found := slices.BinarySearch(j.entries, name); found {
		return nil
	}
	known := "the config has none"
	if len(j.entries) > 0 {
		known = "the config has " + strings.Join(j.entries, ", ")
	}
	if name == "" {
		return fmt.Errorf("%q is required; %s", j.entryParam, known)
	}
	return fmt.Errorf("%s %q is unknown; %s", j.entryParam, name, known)
}
