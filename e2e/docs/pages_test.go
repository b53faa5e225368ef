// Package docs_test holds the README and docs/ to the product.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"example.com/schedulerd/internal/testbed"
)

type page struct{ name, path, text string }

func pages(t *testing.T) []page {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testbed.Root(), "docs/*.md"))
	if err != nil {
		t.Fatal(err)
	}
	var all []page
	for _, path := range append(paths, filepath.Join(testbed.Root(), "README.md")) {
		all = append(all, page{filepath.Base(path), path, read(t, path)})
	}
	return all
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// captures lists the first group of each match.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func (p page) blocks(language string) []string {
	return captures("(?ms)^ *```"+language+"\n(.*?)^ *```", p.text)
}

func anchors(text string) map[string]bool {
	found := map[string]bool{}
	for _, heading := range captures(`(?m)^#+ (.*)`, text) {
		found[strings.Map(func(r rune) rune {
			if r == ' ' || r == '-' {
				return '-'
			}
			if r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, heading)] = true
	}
	return found
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, p := range pages(t) {
		for _, link := range captures(`\]\(([^):]+)\)`, p.text) {
			file, anchor, _ := strings.Cut(link, "#")
			target := p.path
			if file != "" {
				target = filepath.Join(filepath.Dir(p.path), file)
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !anchors(read(t, target))[anchor] {
				t.Errorf("%s: %s leads nowhere", p.name, link)
			}
		}
	}
}

func TestTheREADMEListsEveryPage(t *testing.T) {
	readme := read(t, filepath.Join(testbed.Root(), "README.md"))
	for _, p := range pages(t) {
		if p.name != "README.md" && !strings.Contains(readme, "](docs/"+p.name+")") {
			t.Errorf("the README does not link to %s", p.name)
		}
	}
}
