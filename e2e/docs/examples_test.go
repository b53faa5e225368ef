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

func TestEveryCommandLineExampleIsUnderstood(t *testing.T) {
	t.Parallel()
	site := testbed.NewSite(t, testbed.NewDatabase(t, testbed.SQLite), "")
	shell := *site
	shell.Binary = "sh"
	for _, p := range pages(t) {
		text := strings.ReplaceAll(strings.Join(p.blocks("(?:sh|console)"), ""), "\\\n", " ")
		for _, args := range captures(`(?m)^ *(?:\$ )?schedulerd ((?:'[^']*'|"[^"]*"|[^#|>&;\n])*)`, text) {
			// A config that is not there stops each command just after its arguments are read.
			exit := shell.Try("-c", site.Binary+" "+args+" -c absent.yaml")
			if strings.Contains(exit.Stderr, "--help.") || exit.Code > 2 {
				t.Errorf("%s: schedulerd %s\n%s", p.name, args, exit.Stderr)
			}
		}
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
