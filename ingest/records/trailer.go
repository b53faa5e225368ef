package records

import (
	"regexp"
	"strconv"
	"strings"
)

// trailerHold keeps back the latest records, since any may be the trailer.
type trailerHold struct {
	settings *Trailer
	// ring has a slot for each trailer line and one for the record given out.
	ring []heldRecord
	seen int
}

type heldRecord struct {
	Record
	bytes []byte
}

func newTrailerHold(t *Trailer) *trailerHold {
	if t.lines() == 0 {
		return nil
	}
	return &trailerHold{settings: t, ring: make([]heldRecord, t.lines()+1)}
}

// exchange takes rec, and returns the record that is now known to be data, if any.
func (h *trailerHold) exchange(rec *Record) *Record {
	slot := &h.ring[h.seen%len(h.ring)]
	slot.bytes = slot.copyFrom(rec, slot.bytes)
	if h.seen++; h.seen < len(h.ring) {
		return nil
	}
	return &h.ring[h.seen%len(h.ring)].Record
}

// UncheckedTrailer is the first line that was dropped as a trailer with no pattern to
// vouch for it, or nil. It is known once Next has returned io.EOF.
func (r *Reader) UncheckedTrailer() *Record {
	h := r.trailer
	if h == nil || h.settings.Count != "" {
		return nil
	}
	return &h.ring[(h.seen+1)%len(h.ring)].Record
}

// check holds the trailer, at the end of the file, against the rows read.
func (h *trailerHold) check(rows int) error {
	n := h.settings.lines()
	if h.seen < n {
		return fileError("the file ends before its trailer of %d lines; it may be cut short",
			"文件缺少 %d 行的结尾行，可能不完整", n)
	}
	lines := make([]string, n)
	for i := range lines {
		lines[i] = h.ring[(h.seen-n+i)%len(h.ring)].String()
	}
	text, line := strings.Join(lines, "\n"), h.ring[(h.seen-n)%len(h.ring)].Line
	pattern, err := regexp.Compile("(?m)" + h.settings.Count)
	if err != nil {
		return err
	}
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return fileError("line %d: %.80q does not match trailer.count (%s); the file may be cut short",
			"第 %d 行：%.80q 不符合 trailer.count（%s），文件可能不完整", line, text, h.settings.Count)
	}
	if len(match) == 1 {
		return nil
	}
	stated, err := strconv.Atoi(strings.ReplaceAll(strings.TrimSpace(match[1]), ",", ""))
	if err != nil || stated-h.settings.CountIncludes != rows {
		return fileError("line %d: the trailer counts %s rows, but the file has %d; it may be incomplete (if the count includes other lines, set trailer.count_includes)",
			"第 %d 行：结尾行写明 %s 行，实际有 %d 行，文件可能不完整（若该数字包含其他行，请设置 trailer.count_includes）",
			line, match[1], rows+h.settings.CountIncludes)
	}
	return nil
}
