package docs_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
)

func TestTheArchitecturePageMatchesTheImports(t *testing.T) {
	const module = "example.com/schedulerd/"
	levels := map[string]int{}
	text := read(t, filepath.Join(testbed.Root(), "docs/architecture.md"))
	for _, row := range regexp.MustCompile(`(?m)^\| (\d+) \|([^|]*)`).FindAllStringSubmatch(text, -1) {
		for _, name := range captures("`(.*?)`", row[2]) {
			levels[name], _ = strconv.Atoi(row[1])
		}
	}
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./internal/cli", "./registry/registrytest")
	list.Dir = testbed.Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for line := range strings.Lines(regexp.MustCompile(`internal/web/\w+`).ReplaceAllString(string(out), "internal/web")) {
		if !strings.HasPrefix(line, module) {
			continue
		}
		names := captures(module+`(\S+)`, line)
		level, listed := levels[names[0]]
		if seen[names[0]] = true; !listed {
			t.Errorf("%s is not on the page", names[0])
		}
		for _, imported := range names[1:] {
			if imported != names[0] && levels[imported] >= level {
				t.Errorf("%s, at level %d, imports %s, at level %d", names[0], level, imported, levels[imported])
			}
		}
	}
	for name := range levels {
		if !seen[name] {
			t.Errorf("the page lists %s, which nothing uses", name)
		}
	}
}
