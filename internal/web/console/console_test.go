package console

import (
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"
)

func messageIDs(t *testing.T, lang string) []string {
	t.Helper()
	content, err := files.ReadFile("locales/" + lang + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	var messages map[string]any
	if err := yaml.Unmarshal(content, &messages); err != nil {
		t.Fatal(err)
	}
	return slices.Sorted(maps.Keys(messages))
}

func TestEveryMessageThatATemplateNamesIsInEveryLanguage(t *testing.T) {
	ids := messageIDs(t, "en")
	for _, lang := range languages() {
		if diff := cmp.Diff(ids, messageIDs(t, lang)); diff != "" {
			t.Errorf("%s differs from en:\n%s", lang, diff)
		}
	}
	names, err := fs.Glob(files, "templates/*.html")
	if err != nil || len(names) == 0 {
		t.Fatal(names, err)
	}
	for _, name := range names {
		content, err := files.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, use := range regexp.MustCompile(`[{(](?:t|count) "([^"]+)"`).FindAllStringSubmatch(string(content), -1) {
			if !slices.Contains(ids, use[1]) {
				t.Errorf("%s: no message %s", name, use[1])
			}
		}
	}
}

func TestARedirectStaysOnThisSite(t *testing.T) {
	for _, path := range []string{"", "https://example.com/", "//example.com", `/\example.com`, "/\t/example.com"} {
		if got := localPath(path); got != "/" {
			t.Errorf("%q leads to %q", path, got)
		}
	}
	if got := localPath("/runs?status=aborted"); got != "/runs?status=aborted" {
		t.Errorf("a page of ours leads to %q", got)
	}
}

func TestDurationsAndZonesReadPlainly(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "0 ms", 999600 * time.Microsecond: "1 s", 12345 * time.Millisecond: "12.3 s",
		2 * time.Minute: "2 min", 130 * time.Second: "2 min 10 s", 90 * time.Minute: "1 h 30 min",
	} {
		if got := duration(d); got != want {
			t.Errorf("%s reads %q, want %q", d, got, want)
		}
	}
	for minutes, want := range map[int]string{0: "UTC", 480: "UTC+8", 330: "UTC+5:30", -600: "UTC-10"} {
		if got := offset(time.Unix(0, 0).In(time.FixedZone("", minutes*60))); got != want {
			t.Errorf("%d minutes reads %q, want %q", minutes, got, want)
		}
	}
}

func TestAChartsScaleIsRoundAndHoldsItsTallestBar(t *testing.T) {
	label := func(value float64) string { return duration(time.Duration(value)) }
	for tallest, want := range map[time.Duration]string{
		0: "0 ms, 1 ms, 2 ms", 70 * time.Millisecond: "0 ms, 40 ms, 80 ms", 7 * time.Minute: "0 ms, 4 min, 8 min",
	} {
		c := newChart([]bar{{}, {Value: float64(tallest)}}, durationStep, label)
		var labels []string
		for _, line := range c.Grid {
			labels = append(labels, line.Label)
		}
		if got := strings.Join(labels, ", "); got != want || tallest > 0 && c.Bars[1].High != "87.50%" {
			t.Errorf("under %s the scale is %s, and the bar %s high", tallest, got, c.Bars[1].High)
		}
	}
}
