package store

import (
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
)

// A condition is a WHERE clause under construction.
type condition struct {
	terms []string
	args  []any
}

// and returns the condition with one more term.
func (c condition) and(term string, args ...any) condition {
	return condition{append(slices.Clip(c.terms), term), append(slices.Clip(c.args), args...)}
}

// andIf is and, for a filter that may be unset.
func (c condition) andIf(set bool, term string, args ...any) condition {
	if !set {
		return c
	}
	return c.and(term, args...)
}

func (c condition) where() string {
	if len(c.terms) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(c.terms, " AND ")
}

// then lists the clause's arguments, followed by those of the rest of the statement.
func (c condition) then(args ...any) []any { return append(slices.Clip(c.args), args...) }

// onlyRow narrows the result of a query by key to its row, or ErrNotFound.
func onlyRow[T any](rows []T, err error) (row T, _ error) {
	if err != nil {
		return row, err
	}
	if len(rows) == 0 {
		return row, ErrNotFound
	}
	return rows[0], nil
}

// nullAsZero scans a column into *to, with NULL as the zero value.
type nullAsZero[T any] struct{ to *T }

func zeroIfNull[T any](to *T) nullAsZero[T] { return nullAsZero[T]{to} }

func (n nullAsZero[T]) Scan(src any) error {
	var value sql.Null[T]
	err := value.Scan(src)
	*n.to = value.V
	return err
}

// ShownJSON makes a column's text safe to embed in an answer. Rows may be written by hand, so what
// is not JSON is shown as a string, and does not break the list that it is in.
func ShownJSON(text string) json.RawMessage {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	quoted, _ := json.Marshal(text) // A string always marshals.
	return quoted
}
