package ops

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"example.com/schedulerd/internal/filetask"
)

// The ways in which an operation refuses. Any other error is not the caller's fault.
var (
	ErrForbidden = errors.New("forbidden")
	ErrNotFound  = errors.New("not found")
	ErrConflict  = errors.New("conflict")
	ErrInvalid   = errors.New("invalid")
	ErrTooLarge  = filetask.ErrTooLarge
	ErrBusy      = filetask.ErrQueueFull
)

// A refusal is one of the errors above, in words for the caller.
type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

func refuse(kind error, format string, args ...any) error {
	return refusal{kind, fmt.Sprintf(format, args...)}
}

// Status is the HTTP status for an operation's error. Below 500, the error's text is fit to show.
func Status(err error) int {
	is := func(kinds ...error) bool {
		return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
	}
	switch {
	case is(ErrForbidden):
		return http.StatusForbidden
	case is(ErrNotFound):
		return http.StatusNotFound
	case is(ErrConflict, filetask.ErrTaken, filetask.ErrFinished, filetask.ErrNoResult):
		return http.StatusConflict
	case is(filetask.ErrExpired):
		return http.StatusGone
	case is(ErrTooLarge):
		return http.StatusRequestEntityTooLarge
	case is(ErrInvalid, filetask.ErrInvalid, filetask.ErrUnknownType):
		return http.StatusUnprocessableEntity
	case is(ErrBusy):
		return http.StatusTooManyRequests
	}
	return http.StatusInternalServerError
}

// oneOf refuses a filter's value unless it is empty or allowed.
func oneOf[T ~string](field, value string, allowed ...T) error {
	if value == "" || slices.Contains(allowed, T(value)) {
		return nil
	}
	return refuse(ErrInvalid, "%s %q is not one of %v", field, value, allowed)
}
