package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
	"time"

	"example.com/schedulerd/ingest/convert"
	"example.com/schedulerd/ingest/table"
)

// A Feed is one entry of feeds in the config. Its options are defaults for its sources.
type Feed struct {
	Options `yaml:",inline"`
	Sources []Source `yaml:"sources"`
}

// A Source is one family of files, and the rows that it owns.
type Source struct {
	Name    string `yaml:"name"`
	Options `yaml:",inline"`
}

// Options are the settings that a feed and a source both take. A zero value is unset.
type Options struct {
	Server   string         `yaml:"server"`
	Path     string         `yaml:"path"`
	Pick     Pick           `yaml:"pick"`
	Optional *bool          `yaml:"optional"`
	Wait     *time.Duration `yaml:"wait"`
	Settle   *time.Duration `yaml:"settle"`
	DoneFile string         `yaml:"done_file"`
	MaxAge   *time.Duration `yaml:"max_age"`

	convert.Settings `yaml:",inline"`
	MaxBadRows       *Amount `yaml:"max_bad_rows"`

	Database  string            `yaml:"database"`
	Table     string            `yaml:"table"`
	Mode      table.Mode        `yaml:"mode"`
	Key       []string          `yaml:"key"`
	Scope     map[string]string `yaml:"scope"`
	Set       map[string]string `yaml:"set"`
	Stamp     string            `yaml:"stamp"`
	StampAll  *bool             `yaml:"stamp_all"`
	MaxShrink *Amount           `yaml:"max_shrink"`
}

// Pick says which of the files that match a wildcard are loaded.
type Pick string

// The picks.
const (
	PickNewest Pick = "newest"
	PickAll    Pick = "all"
)

// over fills what is unset from defaults. Scope and Set are merged column by column.
func (o Options) over(defaults Options) Options {
	if o.Key == nil {
		o.Key = defaults.Key
	}
	return Options{
		Server: cmp.Or(o.Server, defaults.Server), Path: cmp.Or(o.Path, defaults.Path), Pick: cmp.Or(o.Pick, defaults.Pick),
		Optional: cmp.Or(o.Optional, defaults.Optional), Wait: cmp.Or(o.Wait, defaults.Wait), Settle: cmp.Or(o.Settle, defaults.Settle),
		DoneFile: cmp.Or(o.DoneFile, defaults.DoneFile), MaxAge: cmp.Or(o.MaxAge, defaults.MaxAge),
		Settings: o.Over(defaults.Settings), MaxBadRows: cmp.Or(o.MaxBadRows, defaults.MaxBadRows),
		Database: cmp.Or(o.Database, defaults.Database), Table: cmp.Or(o.Table, defaults.Table), Mode: cmp.Or(o.Mode, defaults.Mode),
		Key: o.Key, Scope: merge(defaults.Scope, o.Scope), Set: merge(defaults.Set, o.Set),
		Stamp: cmp.Or(o.Stamp, defaults.Stamp), StampAll: cmp.Or(o.StampAll, defaults.StampAll), MaxShrink: cmp.Or(o.MaxShrink, defaults.MaxShrink),
	}
}

// merge keeps the difference between no map and an empty one, which is a scope of the whole table.
func merge(base, over map[string]string) map[string]string {
	if base == nil {
		return over
	}
	merged := maps.Clone(base)
	maps.Copy(merged, over)
	return merged
}

// sources lists the feed's sources with every default applied, so that no pointer is nil.
func (f Feed) sources() []Source {
	builtIn := Options{
		Optional: new(false), Wait: new(time.Duration), Settle: new(30 * time.Second), MaxAge: new(time.Duration),
		MaxBadRows: &Amount{}, StampAll: new(false), MaxShrink: &Amount{Value: 20, Percent: true},
	}
	sources := make([]Source, len(f.Sources))
	for i, source := range f.Sources {
		sources[i] = Source{Name: source.Name, Options: source.over(f.Options).over(builtIn)}
	}
	return sources
}

// An Amount is a number of rows, or a percentage of them.
type Amount struct {
	Value   float64
	Percent bool
}

// UnmarshalText reads 100 or 0.5%.
func (a *Amount) UnmarshalText(text []byte) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(string(text)), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	whole := value == math.Trunc(value) && value < math.MaxInt64
	if err != nil || value < 0 || percent && !(value <= 100) || !percent && !whole { //nolint:staticcheck // NaN must fail
		return fmt.Errorf("%q is not a number of rows, such as 100, or a percentage, such as 0.5%%", text)
	}
	*a = Amount{Value: value, Percent: percent}
	return nil
}

func (a Amount) String() string {
	text := strconv.FormatFloat(a.Value, 'f', -1, 64)
	if a.Percent {
		text += "%"
	}
	return text
}

// allows reports whether some rows, out of total, are within the amount.
func (a Amount) allows(some, total int64) bool {
	if a.Percent {
		return float64(some)*100 <= a.Value*float64(total)
	}
	return float64(some) <= a.Value
}

var errUnset = errors.New("is required, on the source or on its feed")
