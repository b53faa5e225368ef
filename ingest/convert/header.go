package convert

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"example.com/schedulerd/ingest/records"
)

// looseName is a header name without its case, spacing and character widths,
// or the star that marks it as required.
func looseName(name string) string {
	loose := strings.Map(func(r rune) rune {
		if records.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(name))
	if bare := strings.Trim(loose, "*"); bare != "" {
		return bare
	}
	return strings.TrimSpace(name)
}

// wantedNames finds names among the cells of a header.
type wantedNames struct {
	names []string
	exact map[string]int
	loose map[string][]int
}

func newWantedNames(names []string) wantedNames {
	w := wantedNames{names: names, exact: map[string]int{}, loose: map[string][]int{}}
	for i, name := range names {
		w.exact[name] = i
		w.loose[looseName(name)] = append(w.loose[looseName(name)], i)
	}
	return w
}

// headerMatch is where the wanted names stand in one record.
type headerMatch struct {
	record *records.Record
	// fields holds the position of each name, or -1.
	fields []int
	found  int
	// twice is a name that the record has more than once.
	twice string
}

// match takes exact spellings first, so that a_b and ab can both be columns.
func (w wantedNames) match(rec *records.Record) headerMatch {
	m := headerMatch{record: rec, fields: slices.Repeat([]int{-1}, len(w.names))}
	texts := headerTexts(rec)
	for field, text := range texts {
		if i, ok := w.exact[text]; ok {
			m.place(i, field, text)
		}
	}
	for field, text := range texts {
		if _, taken := w.exact[text]; taken {
			continue
		}
		alike := w.loose[looseName(text)]
		if free := slices.IndexFunc(alike, func(i int) bool { return m.fields[i] < 0 }); free >= 0 {
			m.place(alike[free], field, text)
		} else if len(alike) > 0 {
			m.twice = text
		}
	}
	return m
}

func (m *headerMatch) place(name, field int, text string) {
	if m.fields[name] >= 0 {
		m.twice = text
		return
	}
	m.fields[name] = field
	m.found++
}

// bestMatch returns the first of the records that has the most names, and its index.
func (w wantedNames) bestMatch(top []*records.Record) (best headerMatch, index int) {
	for i, rec := range top {
		if m := w.match(rec); i == 0 || m.found > best.found {
			best, index = m, i
		}
		// Nothing below can do better than all the names, or a full row of them.
		if best.found == len(w.names) || best.found > 2 && best.found == extent(best.record.Cells) {
			break
		}
	}
	return best, index
}

func headerTexts(rec *records.Record) []string {
	texts := rec.Strings()[:extent(rec.Cells)]
	for i, text := range texts {
		texts[i] = strings.TrimFunc(text, records.IsSpace)
	}
	return texts
}

// extent is the number of cells up to the last that is not blank.
func extent(cells []records.Cell) int {
	n := len(cells)
	for n > 0 && cells[n-1].Blank() {
		n--
	}
	return n
}

// filled is the number of cells that are not blank.
func filled(cells []records.Cell) (n int) {
	for _, c := range cells {
		if !c.Blank() {
			n++
		}
	}
	return n
}
