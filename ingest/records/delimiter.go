package records

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// usualDelimiters has the least likely to occur in a value first, which
// settles a tie: in "1,5;2,5" the commas are decimal marks.
var usualDelimiters = []string{"\x01", "\x1F", "\t", "|", ";", ","}

var (
	sepLine = regexp.MustCompile(`(?i)\A"?sep=([^\r\n"]{1,8}?)"?[,;]*(?:[\r\n]|\z)`)
	// symbolRun finds what may be a vendor's own delimiter: ^, ~, ||, |+|, @@, €.
	symbolRun = regexp.MustCompile(`[|^~@#$!&*+=;\x02-\x08\x1C-\x1E€§¦，；｜]+`)
)

// sampleLines is how many records are tried with each delimiter.
const sampleLines = 100

// Delimiters returns the delimiters that the file may have, likeliest first,
// and at least one. It is just the one if Format or a sep= line names it.
func (f *File) Delimiters() []string {
	if named := cmp.Or(f.format.delimiter(), f.declaredDelimiter()); named != "" {
		return []string{named}
	}
	var fits []fit
	for _, delimiter := range f.candidates() {
		fits = append(fits, f.try(delimiter))
	}
	// A comma is the default: a file of one column fits nothing.
	slices.SortStableFunc(fits, fit.compare)
	if len(fits) == 0 || fits[0].rows == 0 {
		fits = slices.Insert(fits, 0, fit{delimiter: ","})
	}
	var ranked []string
	for _, c := range fits {
		if !slices.Contains(ranked, c.delimiter) {
			ranked = append(ranked, c.delimiter)
		}
	}
	return ranked
}

// declaredDelimiter reads the sep= line that Excel honours.
func (f *File) declaredDelimiter() string {
	if match := sepLine.FindSubmatch(f.top[:min(len(f.top), 256)]); match != nil && utf8.Valid(match[1]) {
		return Format{Delimiter: string(match[1])}.delimiter()
	}
	return ""
}

func (f *File) candidates() []string {
	const maxCandidates, maxLength = 12, 6
	var found []string
	for _, delimiter := range usualDelimiters {
		if bytes.Contains(f.top, []byte(delimiter)) {
			found = append(found, delimiter)
		}
	}
	for _, run := range symbolRun.FindAll(f.top[:min(len(f.top), 2048)], 64) {
		if len(found) < maxCandidates && len(run) <= maxLength && !slices.Contains(found, string(run)) {
			found = append(found, string(run))
		}
	}
	return found
}

// fit is how well a delimiter splits the top of a file.
type fit struct {
	delimiter string
	// rows is how many records have the commonest width, or 0 if that is no table.
	rows  int
	width int
}

func (f *File) try(delimiter string) fit {
	w := newWindow(nil, textEncoding{name: utf8Name, valid: true}, 0)
	w.text, w.eof = f.top, true
	s := f.newSplitter(w, delimiter)
	result, counts, total := fit{delimiter: delimiter}, map[int]int{}, 0
	var rec Record
	titles := 0
	for err := s.skipTo(f.linesAbove()); err == nil && total < sampleLines; {
		if err = s.next(&rec); err != nil || rec.Blank() {
			continue
		}
		// Title rows do not count against a delimiter.
		if n := len(rec.Cells); n > 1 && rec.BadQuote == 0 {
			if counts[n]++; counts[n] >= result.rows {
				result.rows, result.width = counts[n], n
			}
		}
		if len(counts) > 0 {
			total++
		} else {
			titles++
		}
	}
	if !result.isTable(total, titles == 0 && total > 0) {
		result.rows = 0
	}
	return result
}

// isTable tells a delimiter from a character that some values of a single
// column have, given the records tried and whether the very first had it.
func (a fit) isTable(total int, first bool) bool {
	if strings.ContainsAny(a.delimiter, strings.Join(usualDelimiters, "")) {
		return first || a.rows > 1 && a.rows*2 > total
	}
	return a.rows*5 >= total*4 && (first && a.delimiter != "@" || a.rows > 1 && a.width > 2)
}

func (a fit) compare(b fit) int {
	switch {
	case a.rows != b.rows:
		return b.rows - a.rows
	case a.absorbs(b):
		return -1
	case b.absorbs(a):
		return 1
	}
	return 0
}

// absorbs reports whether b's delimiter occurs only as a part of a's, as | does in |+|.
func (a fit) absorbs(b fit) bool {
	return a.width > 1 && strings.Count(a.delimiter, b.delimiter)*(a.width-1) == b.width-1
}
