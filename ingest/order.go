package ingest

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/ingest/table"
)

// isOlder reports whether some files are older than those of a load: by the date in the
// path, else by name, and then by time.
func isOlder(parts []*part, load []entry) bool {
	s, first := parts[0].source, load[0]
	if !s.date.IsZero() && !first.date.IsZero() && !s.date.Equal(first.date) {
		return s.date.Before(first.date)
	}
	if s.byHand {
		return false
	}
	if order := nameOrder(parts[0], first); order != 0 { // the first, as a snapshot may come in fewer parts
		return order < 0
	}
	ours := slices.MaxFunc(parts, func(a, b *part) int { return byTime(a.file, b.file) })
	theirs := slices.MaxFunc(load, func(a, b entry) int { return a.modifiedAt.Compare(b.modifiedAt) })
	// A time far in the future is a clock's mistake, and would shut out every later file.
	return ours.file.ModTime.Before(theirs.modifiedAt) && time.Until(theirs.modifiedAt) < 24*time.Hour
}

// nameOrder compares names of one family, and is 0 where they do not tell which is older.
// A mended copy that was given by hand keeps its place among the server's files.
func nameOrder(p *part, e entry) int {
	ours, theirs := p.path(), e.path
	if e.pattern != p.source.Path {
		ours, theirs = p.file.Name(), path.Base(e.path)
		if related, _ := path.Match(path.Base(p.source.pattern), theirs); !related || e.pattern != "" {
			return 0
		}
	}
	if datesMislead(ours, theirs) || p.source.Mode == table.Snapshot && !differByNumber(ours, theirs) {
		return 0
	}
	return compareNames(ours, theirs)
}

// sortFiles puts the oldest first: by name, unless the names' dates do not sort.
func sortFiles(files []remote.File) {
	slices.SortFunc(files, func(a, b remote.File) int { return compareNames(a.Path, b.Path) })
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Path
	}
	if datesMislead(names...) {
		slices.SortStableFunc(files, byTime)
	}
}

func byTime(a, b remote.File) int { return a.ModTime.Compare(b.ModTime) }

// pickNewest takes the last of some sorted files. Left to its name alone, a stray cells_test.csv would win for ever.
func pickNewest(files []remote.File) ([]remote.File, error) {
	last := files[len(files)-1]
	for _, file := range files {
		if byTime(file, last) > 0 && !differByNumber(file.Path, last.Path) {
			return nil, fmt.Errorf("%s is last by name, but %s was written later, and no date or number in their names says which is newest; narrow the wildcard in path",
				last.Name(), file.Name())
		}
	}
	return files[len(files)-1:], nil
}

// differByNumber reports whether the first difference between two names lies in a number.
func differByNumber(a, b string) bool {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	digit := func(name string, i int) bool { return i >= 0 && i < len(name) && '0' <= name[i] && name[i] <= '9' }
	return digit(a, same) && digit(b, same) || digit(a, same-1) && (digit(a, same) || digit(b, same))
}

const dayOrMonth = `(?:0[1-9]|[12]\d|3[01]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[-._]?`

// dateInName finds a name's first date. Its group holds one that ends in its year, such as 31012027.
var dateInName = regexp.MustCompile(`(?i)(?:^|\D)(?:20\d\d[-._/]?[01]\d|(` + dayOrMonth + dayOrMonth + `20\d\d)(?:\d{4}|\d{6})?(?:\D|$))`)

// datesMislead reports whether the names all hold dates that end in their years, and not all the same one.
func datesMislead(names ...string) bool {
	dates := map[string]bool{}
	for _, name := range names {
		match := dateInName.FindStringSubmatch(name)
		if match == nil || match[1] == "" {
			return false
		}
		dates[match[1]] = true
	}
	return len(dates) > 1
}

func olderReason(p *part, last entry) string {
	return fmt.Sprintf("%s is older than %s, which run %d loaded; it was not loaded, and --force loads it", p.file.Name(), last.path, last.run)
}

// compareNames orders names as people do: part9 comes before part10.
func compareNames(a, b string) int {
	digits := func(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }
	for x, y := a, b; x != "" && y != ""; {
		m, n := digits(x), digits(y)
		p, q := x[:1], y[:1]
		if m > 0 && n > 0 {
			p, q = strings.TrimLeft(x[:m], "0"), strings.TrimLeft(y[:n], "0")
		} else {
			m, n = 1, 1
		}
		if order := cmp.Or(cmp.Compare(len(p), len(q)), strings.Compare(p, q)); order != 0 {
			return order
		}
		if x, y = x[m:], y[n:]; (x == "") != (y == "") {
			return cmp.Compare(len(x), len(y))
		}
	}
	return strings.Compare(a, b)
}
