package ingest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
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
	ours := slices.MaxFunc(parts, func(a, b *part) int { return a.file.ModTime.Compare(b.file.ModTime) })
	theirs := slices.MaxFunc(load, func(a, b entry) int { return a.modifiedAt.Compare(b.modifiedAt) })
	return ours.file.ModTime.Before(theirs.modifiedAt)
}

// nameOrder compares names of one family, and is 0 for others. A mended copy that was
// given by hand keeps its place among the server's files.
func nameOrder(p *part, e entry) int {
	if e.pattern == p.source.Path {
		return compareNames(p.path(), e.path)
	}
	if related, _ := path.Match(path.Base(p.source.pattern), path.Base(e.path)); related && e.pattern == "" {
		return compareNames(p.file.Name(), path.Base(e.path))
	}
	return 0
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
