package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// A document is a parsed config file with its values expanded, ready to decode.
type document struct {
	root  ast.Node // nil if the file is empty
	dir   string
	lines map[string]int // by key path, such as feeds.x.sources[1].path
	// references holds what each ${...} brought in.
	references map[string]string
	errs       []error
}

func parseDocument(text []byte, dir string) (*document, error) {
	file, err := parser.ParseBytes([]byte(strings.TrimPrefix(string(text), "\ufeff")), 0)
	if err != nil {
		return nil, withoutSource(err)
	}
	d := &document{dir: dir, lines: map[string]int{}, references: map[string]string{}}
	for _, doc := range file.Docs {
		if doc.Body == nil {
			continue
		}
		if d.root != nil {
			return nil, lineError{doc.Body.GetToken().Position.Line, errors.New("a second YAML document starts here; remove the ---")}
		}
		d.root = d.prepare(doc.Body, "")
	}
	return d, errors.Join(d.errs...)
}

// prepare expands each value below node, and keeps as text whatever YAML would respell:
// the password 012345 is not octal, and the code 1.10 is not 1.1.
func (d *document) prepare(node ast.Node, path string) ast.Node {
	switch n := node.(type) {
	case *ast.MappingNode:
		for _, pair := range n.Values {
			d.prepare(pair, path)
		}
	case *ast.MappingValueNode:
		key := n.Key.GetToken()
		if _, merge := n.Key.(*ast.MergeKeyNode); !merge {
			n.Key = textNode(key.Value, key)
			path = keyPath(path, key.Value)
			d.lines[path] = key.Position.Line
		}
		n.Value = d.prepare(n.Value, path)
	case *ast.SequenceNode:
		for i, item := range n.Values {
			path := itemPath(path, i)
			d.lines[path] = item.GetToken().Position.Line
			if word := item.GetToken(); item.Type() == ast.NullType && strings.EqualFold(word.Value, "null") {
				item = textNode(word.Value, word) // as in null_values: [null, NULL]
			}
			n.Values[i] = d.prepare(item, path)
		}
	case *ast.AnchorNode:
		n.Value = d.prepare(n.Value, path)
	case *ast.LiteralNode:
		return d.prepare(n.Value, path)
	case *ast.StringNode:
		value, err := d.expand(n.Value)
		if err != nil {
			d.errs = append(d.errs, lineError{n.Token.Position.Line, fmt.Errorf("%s: %w", path, err)})
		}
		return textNode(value, n.Token)
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		if word := n.GetToken(); fmt.Sprint(n.(ast.ScalarNode).GetValue()) != word.Value {
			return textNode(word.Value, word)
		}
	}
	return node
}

func textNode(text string, at *token.Token) *ast.StringNode {
	return ast.String(token.DoubleQuote(text, fmt.Sprintf(" %q", text), at.Position))
}

var reference = regexp.MustCompile(`\$?\$\{([^}]*)\}`)

// expand replaces ${NAME} and ${file:PATH}. What they bring in is never expanded again.
func (d *document) expand(text string) (string, error) {
	var errs []error
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		name := match[2 : len(match)-1]
		value, err := d.lookUp(name)
		d.references[name], errs = value, append(errs, err)
		return value
	}), errors.Join(errs...)
}

func (d *document) lookUp(name string) (string, error) {
	path, isFile := strings.CutPrefix(name, "file:")
	if !isFile {
		value, set := os.LookupEnv(name)
		if !set {
			return "", fmt.Errorf("the environment has no %s; set it, or write $${ for a plain ${", name)
		}
		return value, nil
	}
	// systemd says where LoadCredential put a file only by $CREDENTIALS_DIRECTORY.
	var unset error
	path = os.Expand(path, func(variable string) string {
		value, err := d.lookUp(variable)
		unset = errors.Join(unset, err)
		return value
	})
	if unset != nil {
		return "", unset
	}
	content, err := os.ReadFile(absolute(d.dir, path))
	return strings.TrimRight(string(content), "\r\n"), err
}

func absolute(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
