package registry

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// A Param is one field of a job's params.
type Param struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// DecodeParams reads a JSON object into P, refusing unknown fields. Nothing, or
// null, is the empty object. If P has a method Validate() error, it is called.
func DecodeParams[P any](raw []byte) (P, error) {
	var params P
	if raw = bytes.TrimSpace(raw); len(raw) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&params); err != nil {
			return params, explainDecoding(err, reflect.TypeFor[P]())
		}
		if decoder.InputOffset() < int64(len(raw)) {
			return params, errors.New("there is text after the JSON object; remove it")
		}
	}
	if validator, ok := any(&params).(interface{ Validate() error }); ok {
		return params, validator.Validate()
	}
	return params, nil
}

// explainDecoding rewords encoding/json's errors for someone who has never seen the Go types.
func explainDecoding(err error, t reflect.Type) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf("want a JSON %s, not %s", typeName(mismatch.Type), mismatch.Value)
		}
		return fmt.Errorf("%q takes %s, not %s", mismatch.Field, typeName(mismatch.Type), mismatch.Value)
	}
	field, unknown := strings.CutPrefix(err.Error(), "json: unknown field ")
	if !unknown {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	var names []string
	for _, param := range describeParams(t) {
		names = append(names, param.Name)
	}
	if len(names) == 0 {
		return fmt.Errorf("unknown field %s; there are no params to set", field)
	}
	return fmt.Errorf("unknown field %s; the fields are %s", field, strings.Join(names, ", "))
}

func describeParams(t reflect.Type) []Param {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	var params []Param
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "":
			params = append(params, describeParams(field.Type)...)
		case !field.IsExported() || name == "-":
		case name == "":
			params = append(params, Param{field.Name, typeName(field.Type)})
		default:
			params = append(params, Param{name, typeName(field.Type)})
		}
	}
	return params
}

func typeName(t reflect.Type) string {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return "string"
	}
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return typeName(t.Elem())
	case kind == reflect.String:
		return "string"
	case kind == reflect.Bool:
		return "boolean"
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return "integer"
	case kind == reflect.Float32 || kind == reflect.Float64:
		return "number"
	case kind == reflect.Slice || kind == reflect.Array:
		return "list of " + typeName(t.Elem())
	default:
		return "object"
	}
}
