package convert

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
)

// ColumnMap says which field of a file fills which columns. With no Fields,
// the header's names are the table's own.
type ColumnMap struct {
	ByPosition bool
	Fields     []Field
}

// Field is one field of a file.
type Field struct {
	// Header is its name; empty in a map by position.
	Header string
	// Columns are what it fills; none, if it is dropped.
	Columns []string
}

// ByPosition maps fields in order: "" drops one, and "a|b" fills two columns.
func ByPosition(specs ...string) ColumnMap {
	m := ColumnMap{ByPosition: true}
	for _, spec := range specs {
		m.Fields = append(m.Fields, newField("", spec))
	}
	return m
}

// ByHeader takes pairs of a header name and what it fills, as for ByPosition.
func ByHeader(pairs ...string) ColumnMap {
	var m ColumnMap
	for i := 0; i+1 < len(pairs); i += 2 {
		m.Fields = append(m.Fields, newField(pairs[i], pairs[i+1]))
	}
	return m
}

func newField(header, spec string) Field {
	f := Field{Header: header}
	if strings.TrimSpace(spec) != "" {
		for name := range strings.SplitSeq(spec, "|") {
			f.Columns = append(f.Columns, strings.TrimSpace(name))
		}
	}
	return f
}

// Names lists the columns that the map fills, in its order.
func (m ColumnMap) Names() []string {
	var names []string
	for _, f := range m.Fields {
		names = append(names, f.Columns...)
	}
	return names
}

// UnmarshalYAML reads a list, or a mapping from header names, keeping its order.
func (m *ColumnMap) UnmarshalYAML(unmarshal func(any) error) error {
	var list []string
	if unmarshal(&list) == nil {
		if len(list) == 0 {
			return errors.New("the list of columns is empty")
		}
		*m = ByPosition(list...)
		return nil
	}
	var items yaml.MapSlice
	if unmarshal(&items) != nil {
		return errors.New("columns must be a list, as [id, name], or a mapping from header names, as {编号: id}")
	}
	*m = ColumnMap{}
	for _, item := range items {
		spec, isText := item.Value.(string)
		if !isText && item.Value != nil {
			return fmt.Errorf("header %v must map to the name of a column, not to %v", item.Key, item.Value)
		}
		m.Fields = append(m.Fields, newField(fmt.Sprint(item.Key), spec))
	}
	return nil
}

func (m ColumnMap) validate() error {
	names := m.Names()
	if len(m.Fields) > 0 && len(names) == 0 {
		return errors.New("every field is dropped; name a column to fill")
	}
	for i, name := range names {
		if name == "" {
			return errors.New(`a name is missing beside a "|"`)
		}
		if containsFold(names[:i], name) {
			return fmt.Errorf("%s is filled twice", name)
		}
	}
	if !m.ByPosition && slices.ContainsFunc(m.Fields, func(f Field) bool { return looseName(f.Header) == "" }) {
		return errors.New("a header name is blank; map by position to read a field that has no name")
	}
	return nil
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}
