package docs_test

import (
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
)

func TestEverySQLExampleRuns(t *testing.T) {
	for _, p := range pages(t) {
		if len(p.blocks("sql")) == 0 {
			continue
		}
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			db := testbed.NewDatabase(t, testbed.MariaDB).Migrated(t)
			for _, statement := range captures(`(?ms)(.*?);[ \t]*(?:--[^\n]*)?$`, strings.Join(p.blocks("sql"), "\n")) {
				testbed.Exec(t, db, statement)
			}
		})
	}
}

func TestEveryGoProgramBuilds(t *testing.T) {
	t.Parallel()
	for _, p := range pages(t) {
		for _, source := range p.blocks("go") {
			if !strings.HasPrefix(source, "package main") {
				continue
			}
			site := testbed.NewSite(t, testbed.NewDatabase(t, testbed.SQLite), "")
			site.Write("main.go", source)
			site.Binary, site.Env = "go", []string{"CGO_ENABLED=0"}
			site.Run("build", "-C", testbed.Root(), "-o", site.Dir+"/program", site.Dir+"/main.go")
		}
	}
}
