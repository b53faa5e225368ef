package filetask

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/internal/datefmt"
	"example.com/schedulerd/registry"
)

// A param is a field of an export's business_data, ready to be checked.
type param struct {
	Param
	value        *convert.Value
	fallback     datefmt.Template
	emptyDefault bool // the default is '' and not NULL
}

type params []param

// newParam's error starts with the key at fault. bits limits an integer.
func newParam(name string, settings ExportParam, bits int, zone *time.Location) (p param, err error) {
	fallback := cmp.Or(settings.Default, &Scalar{})
	p.Param = Param{
		Name: name, Type: cmp.Or(settings.Type, fallback.Type, string(registry.TextField)), Description: settings.Description,
		Required: settings.Required || settings.Default == nil && !settings.Optional, Default: fallback.Text, OneOf: settings.OneOf,
	}
	field := registry.Field{Name: name, Type: registry.FieldType(p.Type), Bits: bits}
	if _, known := fieldTypes[field.Type]; !known {
		return p, fmt.Errorf("type: %q is not text, integer, number, boolean, date or datetime", p.Type)
	}
	if p.value, err = convert.NewValue(columnOf(field), settings.Rule, zone); err != nil {
		return p, err
	}
	if p.fallback, err = datefmt.ParseTemplate(fallback.Text); err == nil && fallback.Text != "" {
		_, err = p.convert(p.fallback.Expand(time.Now().In(zone)), english)
	}
	if err != nil {
		return p, fmt.Errorf("default: %w", err)
	}
	if settings.Default != nil && p.Required {
		return p, errors.New("required: a param with a default is never missing; remove one of the two")
	}
	p.emptyDefault = settings.Default != nil && fallback.Text == "" && field.Type == registry.TextField
	return p, nil
}

func (p param) convert(text string, lang language) ([]byte, error) {
	value, problem := p.value.Convert(text)
	if problem != nil {
		return nil, refuse(ErrInvalid, "%s", problem.Message(string(lang)))
	}
	return value, nil
}

func (all params) index(name string) int {
	return slices.IndexFunc(all, func(p param) bool { return p.Name == name })
}

// resolve checks business_data and gives each param's value. Dates in defaults count from at.
// A field that is no param is refused: a misspelt filter would export every row.
func (all params) resolve(data businessData, at time.Time, lang language) (registry.Values, error) {
	for _, name := range slices.Sorted(maps.Keys(data)) {
		if isTaskField(name) {
			return nil, sayFixedParam.refuse(lang, name)
		}
		if all.index(name) < 0 {
			return nil, sayUnknownParam.refuse(lang, name, all.names())
		}
	}
	values := make(registry.Values, len(all))
	for i, p := range all {
		text, err := data.text(p.Name, lang)
		if strings.TrimSpace(text) == "" { // as a form sends a field that was left alone
			text = p.fallback.Expand(at)
		}
		switch {
		case err != nil:
		case text != "":
			values[i], err = p.convert(text, lang)
		case p.Required:
			err = sayMissingParam.refuse(lang, p.Name)
		case p.emptyDefault:
			values[i] = []byte{}
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (all params) names() string {
	names := make([]string, len(all))
	for i, p := range all {
		names[i] = p.Name
	}
	return cmp.Or(strings.Join(names, ", "), "-")
}

// argument is what to bind. A number goes as one, for LIMIT and for SQLite, whose text
// never equals a number; one with more digits than a float holds goes as text.
func (p param) argument(value []byte) any {
	const exactDigits = 15
	text := string(value)
	if value == nil {
		return nil
	}
	if t := registry.FieldType(p.Type); t != registry.IntegerField && t != registry.NumberField && t != registry.BooleanField {
		return text
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return whole
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && len(strings.TrimPrefix(text, "-")) <= exactDigits+len(".") {
		return number
	}
	return text
}
