package filetask

import (
	"errors"
	"fmt"
	"strings"
)

// Why a request is refused. An error that matches one is fit to show to whoever asked.
var (
	ErrNotFound    = errors.New("there is no such task")
	ErrUnknownType = errors.New("there is no such business_type")
	ErrInvalid     = errors.New("the task is not valid")
	ErrTaken       = errors.New("this task_id belongs to another task; choose another")
	ErrFinished    = errors.New("the task has already ended")
	ErrNoResult    = errors.New("the task has no result")
	ErrExpired     = errors.New("the task's files have expired and were removed")
	ErrTooLarge    = errors.New("the file is too large")
	ErrQueueFull   = errors.New("too many tasks are waiting; try again later")
)

// refusal matches one of those errors, and has words of its own.
type refusal struct {
	kind error
	text string
}

func (r *refusal) Error() string { return r.text }
func (r *refusal) Unwrap() error { return r.kind }

func refuse(kind error, format string, args ...any) error {
	return &refusal{kind, fmt.Sprintf(format, args...)}
}

// unknownType does not list the types, some of which the caller may not be allowed to know.
func unknownType(kind Kind, name string, lang language) error {
	if kind != KindImport && kind != KindExport {
		return sayBadKind.refuse(lang, kind)
	}
	return refuse(ErrUnknownType, "%s", sayUnknownType.in(lang, kind, name))
}

// firstLine leaves out a stack trace.
func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
