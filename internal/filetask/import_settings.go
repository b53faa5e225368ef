package filetask

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/schedulerd/ingest/convert"
)

const (
	defaultMaxImportRows = 1_000_000
	// maxImportRows keeps a result on one sheet, which is all that uploading it again would read.
	maxImportRows       = 1<<20 - 1
	maxImportRowsAdvice = "is at most 1048575, the rows of one sheet; load a larger file as a feed"

	skipRows   = "skip"
	rejectFile = "reject_file"
)

// Import is an entry of `imports`: files that users upload into a table.
type Import struct {
	Common           `yaml:",inline"`
	convert.Settings `yaml:",inline"`

	Table      string            `yaml:"table"`
	Key        []string          `yaml:"key"`
	Set        map[string]string `yaml:"set"`
	OnBadRows  string            `yaml:"on_bad_rows"`
	BatchSize  int               `yaml:"batch_size"`
	BatchPause time.Duration     `yaml:"batch_pause"`
}

// Validate reports the first setting that is wrong, starting with its key.
func (i Import) Validate() error {
	switch {
	case i.Table == "":
		return errors.New("table: is required")
	case i.OnBadRows != "" && i.OnBadRows != skipRows && i.OnBadRows != rejectFile:
		return fmt.Errorf("on_bad_rows: %q is not %s or %s", i.OnBadRows, skipRows, rejectFile)
	case i.OnBadRows == rejectFile && i.BatchPause > 0:
		return errors.New("batch_pause: reject_file writes in one transaction, which would hold its locks through each pause; remove one of the two")
	case i.MaxRows > maxImportRows:
		return errors.New("max_rows: " + maxImportRowsAdvice)
	}
	return cmp.Or(i.validate(), i.Settings.Validate(), i.validateSet(),
		notNegative("batch_size", int64(i.BatchSize)), notNegative("batch_pause", int64(i.BatchPause)))
}

func (i Import) validateSet() error {
	for _, column := range i.setColumns() {
		if i.Set[column] == ":" {
			return fmt.Errorf(`set.%s: name a field after the colon, or write "::" for a colon itself`, column)
		}
		if indexFold(i.Columns.Names(), column) >= 0 {
			return fmt.Errorf("set.%s: the column is in columns too; fill it from one of them", column)
		}
	}
	return nil
}

func (i Import) setColumns() []string { return slices.Sorted(maps.Keys(i.Set)) }

// setField reads a value of `set`: ":name" is a field of the task, and the rest is constant.
func setField(value string) (text string, isField bool) {
	text, isField = strings.CutPrefix(value, ":")
	return text, isField && !strings.HasPrefix(text, ":")
}

// dataFields lists the fields of business_data that `set` needs.
func (i Import) dataFields() []Param {
	var params []Param
	for _, column := range i.setColumns() {
		name, isField := setField(i.Set[column])
		known := slices.ContainsFunc(params, func(p Param) bool { return p.Name == name })
		if isField && !known && !isTaskField(name) {
			params = append(params, Param{Name: name, Type: "text", Required: true})
		}
	}
	return params
}

// indexFold finds a column, whose name may be in any case.
func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}
