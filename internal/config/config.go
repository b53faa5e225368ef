// Package config reads the YAML config into the settings types that each package owns and validates.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/internal/filetask"
	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/planner"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/web"
	"example.com/schedulerd/internal/worker"
	"example.com/schedulerd/jobs"
)

// DefaultPath is the config that is read when none is named, if it exists.
const DefaultPath = "schedulerd.yaml"

// Config is a whole, valid config. Its paths are absolute.
type Config struct {
	Database  sqldb.Location             `yaml:"database"`
	Databases map[string]sqldb.Location  `yaml:"databases"`
	StateDir  string                     `yaml:"state_dir"`
	LogLevel  slog.Level                 `yaml:"log_level"`
	LogFormat string                     `yaml:"log_format"`
	Servers   map[string]remote.Settings `yaml:"servers"`
	Feeds     map[string]ingest.Feed     `yaml:"feeds"`
	Notify    notify.Targets             `yaml:"notify"`

	Planning planner.Settings  `yaml:",inline"`
	Working  worker.Settings   `yaml:",inline"`
	Web      web.Settings      `yaml:",inline"`
	Tasks    filetask.Settings `yaml:",inline"`
	Jobs     jobs.Settings     `yaml:",inline"`

	Path string         `yaml:"-"` // empty if there is no file
	Dir  string         `yaml:"-"` // where relative paths start
	Zone *time.Location `yaml:"-"`

	document *document
}

// An Error is a fault in the config, which only an edit will mend.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string { return cmp.Or(e.Path, "with no config file") + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Load reads the file at path. An empty path is [DefaultPath], or else the defaults alone.
// Every error is an [*Error].
func Load(path string) (*Config, error) {
	text, err := os.ReadFile(cmp.Or(path, DefaultPath))
	if path == "" && os.IsNotExist(err) {
		return Parse(nil, "")
	}
	path = cmp.Or(path, DefaultPath)
	if err != nil {
		return nil, &Error{path, errors.Unwrap(err)}
	}
	return Parse(text, path)
}

// Parse reads text as if it were the file at path.
func Parse(text []byte, path string) (*Config, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, &Error{path, err}
	}
	doc, err := parseDocument(text, dir)
	c := &Config{}
	if err == nil {
		err = decode(doc, c)
	}
	if err != nil {
		return nil, &Error{path, err}
	}
	c.Path, c.Dir, c.document, c.Jobs.References = path, dir, doc, doc.references
	c.applyDefaults()
	if err = c.validate(); err == nil {
		c.Zone, err = c.Planning.Zone()
	}
	if err != nil {
		return nil, c.Fault(err)
	}
	return c, nil
}

// Fault makes an [*Error] of err, adding the line if err starts with a key path.
func (c *Config) Fault(err error) error { return &Error{c.Path, c.document.locate(err)} }

// Locations has every database by name, with the main one under "".
func (c *Config) Locations() map[string]sqldb.Location {
	all := map[string]sqldb.Location{"": c.Database}
	maps.Copy(all, c.Databases)
	return all
}

func (c *Config) applyDefaults() {
	c.StateDir = absolute(c.Dir, cmp.Or(c.StateDir, "state"))
	c.Database = cmp.Or(c.Database, sqldb.SQLiteFile(filepath.Join(c.StateDir, "schedulerd.db"))).From(c.Dir)
	for name, location := range c.Databases {
		c.Databases[name] = location.From(c.Dir)
	}
}

// validate reports every section's fault at once, so that one round of edits mends them.
func (c *Config) validate() error {
	errs := []error{c.Planning.Validate(), c.Working.Validate(), c.Web.Validate(), c.Tasks.Validate(), c.Jobs.Validate()}
	if c.Planning.Timezone == "" && !isUTC(time.Local) {
		errs = append(errs, errors.New("timezone: is required, since this machine is not on UTC; add a line such as `timezone: Asia/Shanghai` to the config"))
	}
	if !slices.Contains([]string{"", "text", "json"}, c.LogFormat) {
		errs = append(errs, fmt.Errorf("log_format: %q is not text or json", c.LogFormat))
	}
	if err := c.Notify.Validate(); err != nil {
		errs = append(errs, fmt.Errorf("notify%w", err))
	}
	servers := slices.Sorted(maps.Keys(c.Servers))
	for _, name := range servers {
		if err := c.Servers[name].Validate(); err != nil {
			errs = append(errs, fmt.Errorf("servers.%s.%w", name, err))
		}
	}
	identities := map[string]string{"": c.Database.Identity()}
	for _, name := range slices.Sorted(maps.Keys(c.Databases)) {
		if name == "" || c.Databases[name].IsZero() {
			errs = append(errs, fmt.Errorf("databases.%s: needs a name and a URL", name))
		}
		identities[name] = c.Databases[name].Identity()
	}
	used := c.Tasks.Databases()
	for _, path := range slices.Sorted(maps.Keys(used)) {
		if _, known := identities[used[path]]; !known {
			errs = append(errs, fmt.Errorf("%s.database: %q is not under databases", path, used[path]))
		}
	}
	return errors.Join(append(errs, ingest.ValidateFeeds(c.Feeds, servers, identities))...)
}

// isUTC looks at both halves of the year: London is on UTC only in winter.
func isUTC(zone *time.Location) bool {
	now := time.Now().In(zone)
	_, offset := now.Zone()
	_, later := now.AddDate(0, 6, 0).Zone()
	return offset == 0 && later == 0
}
