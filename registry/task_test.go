package registry_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/schedulerd/registry"
)

func importOf[R any](name string) registry.Definition {
	return registry.DefineImport(name, registry.ImportHandler[R]{
		Execute: func(context.Context, *registry.Task, *registry.Batch[R]) error { return nil },
	})
}

func TestAHandlerThatCouldNotWorkIsRefusedAtStart(t *testing.T) {
	type good struct {
		A string `column:"a"`
	}
	type untagged struct{ A string }
	type list struct {
		A []string `column:"a"`
	}
	type twice struct {
		good
		B int `column:"a"`
	}
	type misspelt struct {
		A int `column:"a,requierd"`
	}
	for want, definitions := range map[string][]registry.Definition{
		"is not a struct":           {importOf[string]("a")},
		"has no field tagged":       {importOf[untagged]("a")},
		"cannot be a cell":          {importOf[list]("a")},
		`"a" is used twice`:         {importOf[twice]("a")},
		`unknown option "requierd"`: {importOf[misspelt]("a")},
		"defined twice":             {importOf[good]("a"), importOf[good]("a")},
		"set one of":                {registry.DefineImport("a", registry.ImportHandler[good]{})},
		"set Execute":               {registry.DefineExport("a", registry.ExportHandler[struct{}, good]{})},
		"must not be negative":      {registry.DefineImport("a", registry.ImportHandler[good]{Pace: registry.Pace{BatchSize: -1}})},
	} {
		if _, err := registry.New(definitions...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFaultAmongRefusalsIsNotTakenForOne(t *testing.T) {
	a, b := registry.Refuse("a", "is bad"), fmt.Errorf("wrapped: %w", registry.Refuse("", "so is the row"))
	if got := fmt.Sprint(registry.Refusals(errors.Join(a, b))); got != "[a: is bad so is the row]" {
		t.Errorf("got %s", got)
	}
	if got := registry.Refusals(errors.Join(a, errors.New("the database is down"))); got != nil {
		t.Errorf("got %v", got)
	}
}
