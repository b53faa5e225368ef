package docs_test

import (
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/schedulerd/internal/config"
	"example.com/schedulerd/internal/testbed"
)

// pageOf says where the keys of each package's settings are documented, if not with the top-level ones.
var pageOf = map[string]string{
	"config": "configuration.md", "planner": "configuration.md", "worker": "configuration.md",
	"remote": "servers.md", "ingest": "feeds.md", "convert": "files.md", "records": "files.md",
	"filetask": "file-tasks.md", "jobs": "built-in-jobs.md", "web": "api.md", "auth": "api.md", "notify": "alerts.md",
}

type setting struct{ pkg, key string }

func collectSettings(t reflect.Type, into map[setting]bool) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		collectSettings(t.Elem(), into)
	case reflect.Struct:
		for field := range t.Fields() {
			tag, tagged := field.Tag.Lookup("yaml")
			if !tagged || tag == "-" {
				continue
			}
			if key, _, _ := strings.Cut(tag, ","); key != "" {
				into[setting{path.Base(t.PkgPath()), key}] = true
			}
			collectSettings(field.Type, into)
		}
	}
}

// documentedKeys reads the first column of the tables under headings that start with "Settings".
func (p page) documentedKeys() (keys []string) {
	for _, section := range regexp.MustCompile(`(?m)^#+ `).Split(p.text, -1) {
		if !strings.HasPrefix(section, "Settings") {
			continue
		}
		for _, cell := range captures(`(?m)^\|([^|]*)\|`, section) {
			for _, name := range captures("`([^`]+)`", cell) {
				keys = append(keys, captures(`(\w+)`, name)...) // tls.cert_file is two
			}
		}
	}
	return keys
}

func TestTheSettingsTablesMatchTheTypes(t *testing.T) {
	settings := map[setting]bool{}
	collectSettings(reflect.TypeFor[config.Config](), settings)
	documented := map[string][]string{}
	for _, p := range pages(t) {
		documented[p.name] = p.documentedKeys()
		for _, key := range documented[p.name] {
			if !slices.ContainsFunc(slices.Collect(maps.Keys(settings)), func(s setting) bool { return s.key == key }) {
				t.Errorf("%s documents %s, which is no setting", p.name, key)
			}
		}
	}
	for s := range settings {
		if !slices.Contains(documented[pageOf[s.pkg]], s.key) && !slices.Contains(documented["configuration.md"], s.key) {
			t.Errorf("%s's %s is not in a Settings table of %s", s.pkg, s.key, pageOf[s.pkg])
		}
	}
}

// complete turns an example into a config: it fills in secrets, and the servers and
// databases that other pages define.
func complete(example string) string {
	example = regexp.MustCompile(`\$?\$\{[^}]*\}`).ReplaceAllStringFunc(example, func(reference string) string {
		name := strings.Join(captures(`(\w+)`, reference), "_")
		switch {
		case strings.HasPrefix(reference, "$$"):
			return reference
		case strings.Contains(strings.ToUpper(name), "URL"):
			return "https://hooks.example.com/" + name
		default:
			return "a-long-enough-secret-" + name
		}
	})
	for _, line := range []string{"timezone: UTC", "servers: {omc: {url: 'file:///in'}}", "databases: {biz: 'mysql://app@biz/shop'}"} {
		if key, _, _ := strings.Cut(line, " "); !strings.Contains("\n"+example, "\n"+key) {
			example += "\n" + line
		}
	}
	return example
}

func TestEveryYAMLExampleIsAValidConfig(t *testing.T) {
	for _, p := range pages(t) {
		for _, example := range p.blocks("yaml") {
			if _, err := config.Parse([]byte(complete(example)), p.name); err != nil {
				t.Errorf("%v, in\n%s", err, example)
			}
		}
	}
}

func TestTheSampleConfigIsValidWithEveryLineTurnedOn(t *testing.T) {
	sample := read(t, filepath.Join(testbed.Root(), "configs/schedulerd.yaml"))
	cfg, err := config.Parse([]byte(complete(regexp.MustCompile(`(?m)^#(\w|  )`).ReplaceAllString(sample, "$1"))), "sample")
	if err != nil || len(cfg.Feeds) == 0 {
		t.Errorf("got no feed, or %v", err)
	}
}
