package convert

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"

	"example.com/schedulerd/ingest/records"
)

var closingLine = regexp.MustCompile(`(?i)^[^\pL\pN]*((grand )?total\b|(trailer|count|rows|records|end|eof|trl)(\b|\d)|合计|总计|总数|总行数|记录数|共 ?\d|\d+ (rows|records)$)`)

var totalsWords = []string{"total", "totals", "grand total", "合计", "总计"}

// isTotalsRow reports whether rec starts as the row of sums under a report does.
func isTotalsRow(rec *records.Record) bool {
	text := rec.Cells[0].Text
	if len(text) < len("total") || isDigit(text[0]) {
		return false
	}
	text = bytes.TrimSuffix(bytes.TrimSuffix(records.Trim(text), []byte(":")), []byte("："))
	if bytes.HasSuffix(text, []byte("计")) { // reports spread its two characters apart
		text = bytes.Join(bytes.Fields(text), nil)
	}
	return slices.ContainsFunc(totalsWords, func(word string) bool {
		return len(text) == len(word) && bytes.EqualFold(text, []byte(word))
	})
}

// checkShape adds the problems that are not a single value's.
func (r *Reader) checkShape(row *Row) {
	row.Unreliable = true
	if problem, found := Misread(row.Record); found {
		row.Problems = append(row.Problems, r.named(problem))
		return
	}
	if n, reason := r.countFields(row.Record); reason != accepted {
		row.Problems = append(row.Problems, Problem{Field: -1, Reason: reason, Value: strconv.Itoa(n), Detail: strconv.Itoa(r.width)})
		row.Unreliable = !r.sheet
		return
	}
	row.Unreliable = false
	if r.mindTotals && isTotalsRow(row.Record) {
		var last bool
		if row.Record, last = r.records.AtEnd(row.Record); last {
			row.Problems = append(row.Problems, problemAt(row.Record, 0, TotalsRow))
		}
	}
	for _, field := range r.unnamed {
		if field < len(row.Cells) && !row.Cells[field].Blank() {
			row.Problems = append(row.Problems, problemAt(row.Record, field, Unnamed))
		}
	}
}

func (r *Reader) noteBlankEnd(rec *records.Record) {
	r.endsBlank = r.endsBlank || len(rec.Cells) == r.width && len(rec.Cells[r.width-1].Text) == 0
}

func (r *Reader) countFields(rec *records.Record) (int, Reason) {
	n := len(rec.Cells)
	if r.closed && n == r.width && rec.Cells[n-1].Kind == records.Text && len(rec.Cells[n-1].Text) == 0 {
		n--
	}
	switch {
	case n == r.width || n < r.width && r.sheet || n > r.width && r.ignoreExtra:
		return n, accepted
	case n < r.width && closingLine.Match(rec.Raw):
		return n, LikeTrailer
	case n < r.width:
		return n, TooFewFields
	case extent(rec.Cells) > r.width:
		return n, TooManyFields
	case r.sheet || n == r.width+1 && (r.closed || !r.endsBlank) || r.header != nil && n <= len(r.header.Cells):
		return n, accepted
	}
	return n, TooManyFields
}

// Misread finds a field whose quotes or bytes could not be read, whatever its column.
func Misread(rec *records.Record) (problem Problem, found bool) {
	if rec.BadQuote > 0 {
		return problemAt(rec, rec.BadQuote-1, BadQuote), true
	}
	for i := range rec.Cells {
		if rec.Cells[i].Kind == records.Undecodable {
			return problemAt(rec, i, Undecodable), true
		}
	}
	return problem, false
}

func problemAt(rec *records.Record, field int, reason Reason) Problem {
	return Problem{Field: field, Value: excerpt(rec.Cells[field].String()), Reason: reason}
}

// named adds the names of the problem's field, if it is mapped.
func (r *Reader) named(problem Problem) Problem {
	for i := range r.bindings {
		if b := &r.bindings[i]; b.field == problem.Field {
			problem.Column, problem.Header = b.Name, b.header
			break
		}
	}
	return problem
}
