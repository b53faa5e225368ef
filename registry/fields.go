package registry

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// FieldType is what a tagged field of a row or of an export's params holds.
type FieldType string

// The field types, with the Go types that give them. A pointer to any of them may be blank.
const (
	TextField     FieldType = "text"     // string
	IntegerField  FieldType = "integer"  // int, int32, int64
	NumberField   FieldType = "number"   // float64, or json.Number for an exact decimal
	BooleanField  FieldType = "boolean"  // bool
	DateField     FieldType = "date"     // time.Time, tagged "date"
	DateTimeField FieldType = "datetime" // time.Time
)

// A Field is a column of a file, or a param of an export, as a struct tag declares it:
// `column:"name"` or `param:"name"`, then any of ",required" and ",date".
type Field struct {
	Name     string
	Type     FieldType
	Bits     int  // of an integer
	Required bool // tagged so, or of a type that has no blank value
	index    []int
}

// Values are the fields of one row as text, in order. A nil one is blank.
type Values [][]byte

// fieldsOf lists the fields of struct type t that carry the tag.
func fieldsOf(t reflect.Type, tag string) ([]Field, error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%s is not a struct", t)
	}
	var fields []Field
	for _, member := range reflect.VisibleFields(t) {
		text, tagged := member.Tag.Lookup(tag)
		if !tagged {
			continue
		}
		field, err := newField(member, text)
		if err == nil && slices.ContainsFunc(fields, func(f Field) bool { return f.Name == field.Name }) {
			err = fmt.Errorf("%q is used twice", field.Name)
		}
		if err != nil {
			return nil, fmt.Errorf("%s.%s: %w", t, member.Name, err)
		}
		fields = append(fields, field)
	}
	if len(fields) == 0 && tag == "column" {
		return nil, fmt.Errorf("%s has no field tagged `column:\"name\"`", t)
	}
	return fields, nil
}

func newField(member reflect.StructField, tag string) (Field, error) {
	parts := strings.Split(tag, ",")
	field := Field{Name: parts[0], index: member.Index}
	if field.Name == "" || !member.IsExported() {
		return field, fmt.Errorf("a tagged field must be exported, and its tag %q must start with a name", tag)
	}
	t := member.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		field.Type = DateTimeField
	case t == reflect.TypeFor[json.Number]() || kind == reflect.Float64:
		field.Type = NumberField
	case kind == reflect.String:
		field.Type = TextField
	case kind == reflect.Bool:
		field.Type = BooleanField
	case kind >= reflect.Int && kind <= reflect.Int64:
		field.Type, field.Bits = IntegerField, t.Bits()
	default:
		return field, fmt.Errorf("%s cannot be a cell; use string, int, float64, json.Number, bool or time.Time", t)
	}
	field.Required = t == member.Type && field.Type != TextField
	for _, option := range parts[1:] {
		switch {
		case option == "required":
			field.Required = true
		case option == "date" && field.Type == DateTimeField:
			field.Type = DateField
		default:
			return field, fmt.Errorf("unknown option %q; the options are required and, for a time.Time, date", option)
		}
	}
	return field, nil
}

func (f Field) layout() string {
	if f.Type == DateField {
		return time.DateOnly
	}
	return time.DateTime
}

// decodeFields makes a T of values that have been checked against fields.
func decodeFields[T any](fields []Field, values Values, zone *time.Location) (T, error) {
	var out T
	whole := reflect.ValueOf(&out).Elem()
	for i, field := range fields {
		if values[i] == nil {
			continue
		}
		if err := field.decode(whole.FieldByIndex(field.index), string(values[i]), zone); err != nil {
			return out, Refuse(field.Name, "%v", err)
		}
	}
	return out, nil
}

func (f Field) decode(v reflect.Value, text string, zone *time.Location) error {
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
		return nil
	case reflect.Bool:
		v.SetBool(text != "0")
		return nil
	case reflect.Float64:
		number, err := strconv.ParseFloat(text, 64)
		v.SetFloat(number)
		return err
	case reflect.Struct:
		at, err := time.ParseInLocation(f.layout(), text, zone)
		v.Set(reflect.ValueOf(at))
		return err
	default:
		number, err := strconv.ParseInt(text, 10, f.Bits)
		v.SetInt(number)
		return err
	}
}

// appendText spells the field of row. A nil pointer and the zero time are blank.
func (f Field) appendText(dst []byte, row reflect.Value, zone *time.Location) []byte {
	v := reflect.Indirect(row.FieldByIndex(f.index))
	switch v.Kind() {
	case reflect.Invalid:
		return dst
	case reflect.String:
		return append(dst, v.String()...)
	case reflect.Bool:
		return append(dst, strings.ToUpper(strconv.FormatBool(v.Bool()))...)
	case reflect.Float64:
		return strconv.AppendFloat(dst, v.Float(), 'g', 15, 64)
	case reflect.Struct:
		at, _ := reflect.TypeAssert[time.Time](v)
		if at.IsZero() {
			return dst
		}
		if f.Type == DateTimeField { // a date has no zone: moving it could change the day
			at = at.In(zone)
		}
		return at.AppendFormat(dst, f.layout())
	default:
		return strconv.AppendInt(dst, v.Int(), 10)
	}
}
