package convert

import (
	"slices"

	"example.com/schedulerd/ingest/records"
)

// checkTrailer keeps a file that has lost its trailer, as one cut short has, from losing a row in its place.
func (r *Reader) checkTrailer() error {
	rec := r.records.UncheckedTrailer()
	if rec == nil || rec.Cells[0].Blank() || filled(rec.Cells)*2 <= r.width || closingLine.MatchString(rec.String()) {
		return nil
	}
	if _, reason := r.countFields(rec); reason != accepted || !r.readsAsData(rec) {
		return nil
	}
	return records.Errorf("line %d reads as data, not as a trailer, so the file may be cut short; if it is the trailer, give trailer.count a pattern that matches it",
		"第 %d 行是数据而不是结尾行，文件可能不完整；如果它确实是结尾行，请设置与之匹配的 trailer.count", rec.Line)
}

// checkMerges stops at a value that is shown across several rows of data. A city there is
// meant for each row and a subtotal for only one, and the file cannot tell which it has.
func (r *Reader) checkMerges() error {
	for _, m := range r.records.Merges() {
		mapped := func(b binding) bool { return b.field == m.Field }
		if m.Top >= r.firstLine && m.Top < r.lastLine && slices.ContainsFunc(r.bindings, mapped) {
			return records.Errorf("cells %s are merged, so only their first row has a value; unmerge them, or set merged_cells: fill to repeat it or blank to leave the rest empty",
				"%s 是合并单元格，只有第一行有值；请取消合并并逐行填写", excerpt(m.Name))
		}
	}
	return nil
}
