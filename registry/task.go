package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// A Task is an import or export, as its handler sees it.
type Task struct {
	*Run
	UserID       string          // the owner
	BusinessData json.RawMessage // a JSON object
	Lang         string          // "en" or "zh": the language in which the owner reads refusals
	Zone         *time.Location  // of the dates in the file
}

// Pace spares whatever a file task writes to or reads from. Zero values take the defaults.
type Pace struct {
	BatchSize   int           // rows in a batch; 1,000
	BatchPause  time.Duration // rest between batches; none
	Concurrency int           // tasks of this type at once, across nodes; 1 import or 2 exports
	MaxRows     int           // rows in a task; 1,000,000 for an import, no cap for an export
}

// Validate reports a value that cannot be meant.
func (p Pace) Validate() error {
	if p.BatchSize < 0 || p.BatchPause < 0 || p.Concurrency < 0 || p.MaxRows < 0 {
		return errors.New("its Pace must not be negative")
	}
	return nil
}

// A Refusal is an error that the task's owner can put right: it is shown to them, in the
// result workbook or the task's message. Any other error is a fault, and fails the task.
type Refusal struct {
	Column string // the cell to mark, as its tag names it; empty for a whole row
	Reason string
}

// Refuse makes a [Refusal]. Join several with errors.Join.
func Refuse(column, format string, args ...any) error {
	return &Refusal{Column: column, Reason: fmt.Sprintf(format, args...)}
}

func (r *Refusal) Error() string {
	if r.Column == "" {
		return r.Reason
	}
	return r.Column + ": " + r.Reason
}

// Refusals takes an error apart. It returns nil unless every part is a [Refusal].
func Refusals(err error) []*Refusal {
	switch e := err.(type) { //nolint:errorlint // this is the walk down the tree
	case *Refusal:
		return []*Refusal{e}
	case interface{ Unwrap() error }:
		return Refusals(e.Unwrap())
	case interface{ Unwrap() []error }:
		var all []*Refusal
		for _, part := range e.Unwrap() {
			found := Refusals(part)
			if found == nil {
				return nil
			}
			all = append(all, found...)
		}
		return all
	}
	return nil
}
