package jobs

import (
	"bytes"
	"log/slog"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
)

// maxLine is the most of one line that is logged. It bounds what a program with no line ends can cost.
const maxLine = 8 << 10

// lineLog is a writer that logs each line.
type lineLog struct {
	log     *slog.Logger
	masker  *strings.Replacer
	pending []byte
	last    string // the last line that was not blank
}

func (l *lineLog) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		end := bytes.IndexAny(rest, "\r\n")
		if end < 0 {
			l.hold(rest)
			break
		}
		l.hold(rest[:end])
		l.flush()
		rest = rest[end+1:]
	}
	return len(p), nil
}

// hold keeps twice what is logged, so that a secret which straddles the cut is still masked.
func (l *lineLog) hold(p []byte) {
	l.pending = append(l.pending, p[:min(len(p), 2*maxLine-len(l.pending))]...)
}

func (l *lineLog) flush() {
	if len(bytes.TrimSpace(l.pending)) > 0 {
		l.last = shorten(l.masker.Replace(decode(l.pending)), maxLine)
		l.log.Info(l.last)
	}
	l.pending = l.pending[:0]
}

// decode reads output as UTF-8 or, failing that, GB18030. A character cut off at the end is not a failure.
func decode(output []byte) string {
	for cut := range min(len(output), utf8.UTFMax) {
		if whole := len(output) - cut; utf8.Valid(output[:whole]) && (cut == 0 || whole > maxLine) {
			return string(output[:whole])
		}
	}
	text, _ := simplifiedchinese.GB18030.NewDecoder().Bytes(output) // it replaces bad bytes, and never fails
	return string(text)
}

// shorten cuts text to about limit bytes, and shows that it did.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
