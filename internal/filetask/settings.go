package filetask

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"example.com/schedulerd/ingest/records"
	"example.com/schedulerd/internal/filestore"
	"example.com/schedulerd/registry"
)

const (
	defaultMaxQueued = 300
	defaultMaxUpload = 100 << 20
	defaultBatchSize = 1000
)

// Settings are the keys of file tasks, at the top level of the config.
type Settings struct {
	FileStore string            `yaml:"file_store"`
	KeepFiles time.Duration     `yaml:"keep_files"`
	MaxQueued int               `yaml:"max_queued"`
	MaxUpload records.Size      `yaml:"max_upload"`
	Imports   map[string]Import `yaml:"imports"`
	Exports   map[string]Export `yaml:"exports"`
}

// Validate reports the first setting that is wrong, starting with its key.
func (s Settings) Validate() error {
	if _, err := filestore.Open(s.FileStore); err != nil {
		return fmt.Errorf("file_store: %w", err)
	}
	return cmp.Or(
		notNegative("keep_files", int64(s.KeepFiles)), notNegative("max_queued", int64(s.MaxQueued)),
		validateEach("imports", s.Imports), validateEach("exports", s.Exports))
}

// StoreLocation is what to give filestore.Open.
func (s Settings) StoreLocation(configDir, stateDir string) string {
	switch {
	case s.FileStore == "":
		return filepath.Join(stateDir, "files")
	case filestore.IsFolder(s.FileStore) && !filepath.IsAbs(s.FileStore):
		return filepath.Join(configDir, s.FileStore)
	}
	return s.FileStore
}

// Databases gives the database that each type names, by the type's key, such as imports.products.
func (s Settings) Databases() map[string]string {
	names := map[string]string{}
	for name, i := range s.Imports {
		names["imports."+name] = i.Database
	}
	for name, e := range s.Exports {
		names["exports."+name] = e.Database
	}
	return names
}

func (s Settings) maxQueued() int { return cmp.Or(s.MaxQueued, defaultMaxQueued) }

// Common holds the keys that imports and exports share.
type Common struct {
	Description string `yaml:"description"`
	Database    string `yaml:"database"`
	Lang        string `yaml:"lang"`
	Concurrency int    `yaml:"concurrency"`
	MaxRows     int    `yaml:"max_rows"`
}

func (c Common) validate() error {
	if c.Lang != "" && c.Lang != string(english) && !records.IsChinese(c.Lang) {
		return fmt.Errorf("lang: %q is not en or zh", c.Lang)
	}
	return cmp.Or(notNegative("concurrency", int64(c.Concurrency)), notNegative("max_rows", int64(c.MaxRows)))
}

func validateEach[T interface{ Validate() error }](key string, named map[string]T) error {
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if !isIdentifier(name) || len(name) > registry.MaxName {
			return fmt.Errorf("%s: %q: a name must be 1 to %d bytes of text", key, name, registry.MaxName)
		}
		if err := named[name].Validate(); err != nil {
			return fmt.Errorf("%s.%s.%w", key, name, err)
		}
	}
	return nil
}

func notNegative(key string, value int64) error {
	if value < 0 {
		return errors.New(key + ": must not be negative")
	}
	return nil
}
