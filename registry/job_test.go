package registry_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/schedulerd/registry"
)

type reportParams struct {
	Name  string    `json:"name"`
	Days  int       `json:"days"`
	Since time.Time `json:"since"`
	To    []string  `json:"to"`
}

func (p reportParams) Validate() error {
	if p.Days < 0 {
		return errors.New("days must not be negative")
	}
	return nil
}

func nothing[P any](context.Context, *registry.Run, P) error { return nil }

func TestBadParamsSayWhatIsWrong(t *testing.T) {
	job := registry.Define("report", nothing[reportParams], registry.Entries("name", []string{"weekly", "daily"}),
		registry.Check(func(p reportParams) error {
			if p.Days > 99 {
				return errors.New("too many days")
			}
			return nil
		}))
	for params, want := range map[string]string{
		`{"name": "daily", "dyas": 1}`:    `unknown field "dyas"; the fields are name, days, since, to`,
		`{"name": "daily", "days": "1"}`:  `"days" takes integer, not string`,
		`{"name": "daily", "days": -1}`:   "days must not be negative",
		`{"name": "daily", "days": 100}`:  "too many days",
		`{"name": "daily"} {"name": "x"}`: "text after the JSON object",
		`{"name": "hourly"}`:              `name "hourly" is unknown; the config has daily, weekly`,
		`{name: "daily"}`:                 "not valid JSON",
		`[1]`:                             "want a JSON object, not array",
		``:                                `"name" is required`,
	} {
		if _, err := job.Bind([]byte(params)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", params, err, want)
		}
	}
}

func TestBindHandsTheJobItsParams(t *testing.T) {
	for params, want := range map[string]int{`{"days": 7}`: 7, "": 0, " null ": 0, "{}": 0} {
		got := -1
		fn, err := registry.Define("report", func(_ context.Context, _ *registry.Run, p reportParams) error {
			got = p.Days
			return nil
		}).Bind([]byte(params))
		if err == nil {
			err = fn(t.Context(), &registry.Run{})
		}
		if err != nil || got != want {
			t.Errorf("%q: days %d, error %v, want %d", params, got, err, want)
		}
	}
}

func TestParamsAreDescribedInJSONTerms(t *testing.T) {
	want := []registry.Param{{"name", "string"}, {"days", "integer"}, {"since", "string"}, {"to", "list of string"}}
	if diff := cmp.Diff(want, registry.Define("report", nothing[reportParams]).Params()); diff != "" {
		t.Error(diff)
	}
}

func TestARegistryRefusesMistakesInTheProgram(t *testing.T) {
	define := func(key string, options ...registry.Option) registry.Definition {
		return registry.Define(key, nothing[reportParams], options...)
	}
	for want, definitions := range map[string][]registry.Definition{
		"defined twice": {define("a"), define("a")},
		"1 to 100":      {define("")},
		"Check takes":   {define("a", registry.Check(func(int) error { return nil }))},
	} {
		if _, err := registry.New(definitions...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
