package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// A lineError is a problem at a line of the file, or at none if line is 0.
type lineError struct {
	line int
	err  error
}

func (e lineError) Error() string {
	if e.line == 0 {
		return e.err.Error()
	}
	return fmt.Sprintf("line %d: %v", e.line, e.err)
}

func (e lineError) Unwrap() error { return e.err }

// withoutSource rewords the YAML library's errors, which quote the lines around, passwords and all.
func withoutSource(err error) error {
	located, ok := errors.AsType[yaml.Error](err)
	if !ok {
		return err
	}
	message := located.GetMessage()
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		message = "want " + shapeOf(mismatch.DstType) + " here"
	}
	if _, ok := errors.AsType[*yaml.UnknownFieldError](err); ok {
		message = strings.Replace(message, "field", "key", 1) + "; check its spelling and indentation against docs/configuration.md"
	}
	return lineError{located.GetToken().Position.Line, errors.New(message)}
}

func shapeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text, in quotes if it starts with { or ["
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "keys with values"
	default:
		return "a number"
	}
}

// explainDecoding gives err a line. A value's own parser is not told where the value
// stands, so the document is narrowed to the smallest part that still fails the same way.
func (d *document) explainDecoding(err error, decodeAgain func() error) error {
	if _, located := errors.AsType[yaml.Error](err); located {
		return withoutSource(err)
	}
	path := narrow(d.root, "", func() bool {
		again := decodeAgain()
		return again != nil && again.Error() == err.Error()
	})
	return lineError{d.lines[path], fmt.Errorf("%s: %w", path, err)}
}

func narrow(node ast.Node, path string, fails func() bool) string {
	switch n := node.(type) {
	case *ast.AnchorNode:
		return narrow(n.Value, path, fails)
	case *ast.MappingNode:
		if i := lastNeeded(&n.Values, fails); i >= 0 {
			return narrow(n.Values[i].Value, keyPath(path, n.Values[i].Key.GetToken().Value), fails)
		}
	case *ast.SequenceNode:
		if i := lastNeeded(&n.Values, fails); i >= 0 {
			return narrow(n.Values[i], itemPath(path, i), fails)
		}
	}
	return path
}

// lastNeeded cuts list to its shortest start that fails, and returns that start's last index.
func lastNeeded[T any](list *[]T, fails func() bool) int {
	all := *list
	for n := range len(all) + 1 {
		if *list = all[:n]; fails() {
			return n - 1
		}
	}
	return -1
}

func keyPath(parent, key string) string { return strings.TrimPrefix(parent+"."+key, ".") }

func itemPath(parent string, i int) string { return fmt.Sprintf("%s[%d]", parent, i) }

// locate gives a line to each error in err that starts with a key path.
func (d *document) locate(err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok { //nolint:errorlint // only a list at the top is split
		var located []error
		for _, each := range joined.Unwrap() {
			located = append(located, d.locate(each))
		}
		return errors.Join(located...)
	}
	text := err.Error()
	for end := len(text); end > 0; end = strings.LastIndexAny(text[:end], ".[: ") {
		if line, ok := d.lines[text[:end]]; ok {
			return lineError{line, err}
		}
	}
	return err
}
