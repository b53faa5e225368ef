package config

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
)

// decode fills target, refusing unknown keys, and applies its fields' config tags.
func decode[T any](d *document, target *T) error {
	if d.root == nil {
		return nil
	}
	into := func(target *T) error {
		// The parser has refused real duplicates; the decoder would also refuse a key that overrides a << merge.
		return yaml.NodeToValue(d.root, target, yaml.Strict(), yaml.AllowDuplicateMapKey(),
			scalar(parseDuration), scalar(parseBool), scalar(parseInt))
	}
	if err := into(target); err != nil {
		return d.explainDecoding(err, func() error { return into(new(T)) })
	}
	d.applyTags(reflect.ValueOf(target), "")
	return errors.Join(d.errs...)
}

// scalar reads every T in the config from its text, which may have come from the environment.
func scalar[T any](parse func(string) (T, error)) yaml.DecodeOption {
	return yaml.CustomUnmarshaler(func(target *T, source []byte) (err error) {
		var text string
		if err = yaml.Unmarshal(source, &text); err == nil {
			*target, err = parse(text)
		}
		return err
	})
}

var leadingDays = regexp.MustCompile(`^(\d{1,5})d`)

// parseDuration is time.ParseDuration with days.
func parseDuration(text string) (time.Duration, error) {
	rest, days := text, 0
	if match := leadingDays.FindStringSubmatch(text); match != nil {
		days, _ = strconv.Atoi(match[1]) // the pattern allows only digits
		rest = "0s" + text[len(match[0]):]
	}
	duration, err := time.ParseDuration(rest)
	if whole := time.Duration(days) * 24 * time.Hour; err == nil && duration >= 0 && duration < math.MaxInt64-whole {
		return whole + duration, nil
	}
	return 0, fmt.Errorf("%q is not a length of time, such as 30s, 15m, 4h or 90d", text)
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes":
		return true, nil
	case "false", "no":
		return false, nil
	}
	return false, fmt.Errorf("%q is not true or false", text)
}

func parseInt(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number", text)
	}
	return n, nil
}

// applyTags makes each field tagged config:"path" start at the config's folder. It refuses
// a 0 that is written for one tagged config:"nonzero", where it would pass for the default.
func (d *document) applyTags(v reflect.Value, path string) {
	switch v.Kind() {
	case reflect.Pointer:
		d.applyTags(v.Elem(), path)
	case reflect.Slice:
		for i := range v.Len() {
			d.applyTags(v.Index(i), itemPath(path, i))
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			entry := reflect.New(v.Type().Elem()).Elem() // a map's own values cannot be changed in place
			entry.Set(v.MapIndex(key))
			d.applyTags(entry, keyPath(path, key.String()))
			v.SetMapIndex(key, entry)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			path := path
			if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" {
				path = keyPath(path, key)
			}
			switch tag, line := field.Tag.Get("config"), d.lines[path]; {
			case tag == "path":
				value.SetString(absolute(d.dir, value.String()))
			case tag == "nonzero" && line > 0 && value.IsZero():
				d.errs = append(d.errs, lineError{line, fmt.Errorf("%s: must be more than 0; leave it out for the default", path)})
			case field.IsExported():
				d.applyTags(value, path)
			}
		}
	}
}
