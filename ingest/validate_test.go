package ingest

import (
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
)

func validate(text string) error {
	var feeds map[string]Feed
	text = strings.ReplaceAll(text, "BASE", "server: omc, path: a.csv, mode: snapshot")
	if err := yaml.UnmarshalWithOptions([]byte(text), &feeds, yaml.Strict()); err != nil {
		return err
	}
	return ValidateFeeds(feeds, []string{"omc"}, map[string]string{"": "mysql://ops@db:3306/ops", "biz": "mysql://app@db:3306/shop"})
}

func TestUnsoundSettingsAreRefusedByName(t *testing.T) {
	for source, want := range map[string]string{
		"scope: {}": "",
		"scope: {}, max_shrink: 5, max_bad_rows: 0":   "",
		"scope: {d: x}, key: [d, k], columns: {k: k}": "",
		"key: [k]":                             "scope: a snapshot deletes",
		"mode: merge":                          "mode: is \"merge\"",
		"mode: upsert":                         "key: name the columns",
		"scope: {d: x}, key: [D]":              "key: name the columns",
		"scope: {}, key: [k, K]":               "key: names K twice",
		"scope: {}, key: [k], columns: {a: a}": "key: k is not among",
		"scope: {}, max_bad_rows: 1%":          "max_bad_rows: a snapshot that tolerates",
		"scope: {}, max_shrink: 0.2":           "is not a number of rows",
		"scope: {}, max_shrink: NaN%":          "is not a number of rows",
		"scope: {}, path: '*.csv'":             "pick: the path has a wildcard",
		"scope: {}, pick: oldest":              "pick: is",
		"scope: {}, path: '{date-1x:dd}'":      "path: cannot read the date",
		"scope: {}, server: nowhere":           "server: \"nowhere\" is not among",
		"scope: {}, database: nowhere":         "database: \"nowhere\" is not among",
		"scope: {}, stamp_all: true":           "stamp_all: needs stamp",
		"scope: {d: x}, columns: {a: D}":       "scope: column d is filled twice",
		"scope: {d: x}, set: {d: y}":           "set: column d is filled twice",
		"scope: {}, set: {t: x}, stamp: t":     "stamp: column t is filled twice",
		"scope: {}, columns: [a, b]":           "header",
	} {
		err := validate("f: {BASE, table: t, sources: [{name: s, " + source + "}]}")
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestScopesThatCouldOverlapAreRefused(t *testing.T) {
	for _, c := range []struct {
		first, second string
		overlap       bool
	}{
		{"table: t, scope: {d: hw}", "table: t, scope: {d: zte}", false},
		{"table: t, scope: {d: hw, n: 4G}", "table: t, scope: {D: hw, N: 5G}", false},
		{"table: t, scope: {d: 华为}", "table: t, scope: {d: 中兴}", false},
		{"table: t, scope: {}", "table: u, scope: {}", false},
		{"table: t, scope: {}", "table: t, database: biz, scope: {}", false},
		{"table: t, mode: append", "table: t, mode: append", false},
		{"table: t, scope: {d: a, day: '{date:MMdd}'}", "table: t, scope: {d: b, day: '{date:MMdd}'}", false},
		{"table: t, scope: {d: hw}", "table: t, scope: {d: hw}", true},
		{"table: t, scope: {d: hw}", "table: t, scope: {n: 4G}", true},
		{"table: t, scope: {d: hw}", "table: t, scope: {d: hw, n: 4G}", true},
		{"table: t, scope: {d: cafe}", "table: T, scope: {d: 'CAFÉ '}", true},
		{"table: t, scope: {n: '1'}", "table: t, scope: {n: '01.0'}", true},
		{"table: t, scope: {day: '{date:MMdd}'}", "table: t, scope: {day: '{date-1d:MMdd}'}", true},
		{"table: shop.t, scope: {}", "table: t, database: biz, scope: {}", true},
		{"table: t, scope: {}", "table: t, mode: append", true},
	} {
		err := validate("a: {BASE, sources: [{name: s, " + c.first + "}]}\nb: {BASE, sources: [{name: s, " + c.second + "}]}")
		if (err != nil) != c.overlap || err != nil && !strings.HasPrefix(err.Error(), "feeds.b.sources[0].scope: could overlap that of feed a, source s") {
			t.Errorf("%s and %s: got %v", c.first, c.second, err)
		}
	}
}

func TestSourcesOfOneSnapshotMustAgree(t *testing.T) {
	for second, want := range map[string]string{"key: [j]": "same key", "stamp: t": "same stamp", "optional: true": "neither can be loaded without"} {
		err := validate("f: {BASE, table: t, key: [k], scope: {}, sources: [{name: a}, {name: b, " + second + "}]}")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", second, err)
		}
	}
}

func TestNamesSortAsPeopleCount(t *testing.T) {
	want := []string{"a", "a.csv", "a01", "a1", "a1.csv", "a2", "a10", "a10_2", "a10_11", "ab", "b20261231", "b20270101", "北1"}
	for i, a := range want {
		for j, b := range want {
			if got := compareNames(a, b); (got < 0) != (i < j) || (got > 0) != (i > j) {
				t.Errorf("%s against %s gives %d", a, b, got)
			}
		}
	}
}

func TestOnlyDatesThatEndInTheirYearMislead(t *testing.T) {
	for names, want := range map[string]bool{
		"a31012027.csv a01022027.csv":               true,
		"a_12-31-2026_0130 a_01-01-2027_0130":       true,
		"a310120270130.gz a010220270130.gz":         true,
		"a_Jan.31.2027 a_Feb.01.2027":               true,
		"a31012027_1.csv a31012027_2.csv":           false,
		"a20270131.csv a20270201.csv":               false,
		"a_2027-03-10_2015 a_2027-03-11_2015":       false,
		"2027/03/10/a_0310_2015 2027/03/11/a_0311_": false,
		"a1801201234.csv a1802201234.csv":           false,
		"a00002015.csv a00002016.csv":               false,
	} {
		if got := datesMislead(strings.Fields(names)...); got != want {
			t.Errorf("%s: got %t", names, got)
		}
	}
}
