package filetask

import (
	"fmt"

	"example.com/schedulerd/internal/store"
)

// noteBad keeps the first bad row for the task's message, and logs the first few.
func (im *importer) noteBad(rows ...badRow) {
	const maxLogged = 20
	for _, bad := range rows {
		im.firstBad = firstOf(im.firstBad, bad)
		if im.logged++; im.logged <= maxLogged {
			im.run.Log.Info(fmt.Sprintf("row %d: %s", bad.Line, bad.Reason))
		}
	}
}

// firstOf picks the earlier row. The zero badRow is none.
func firstOf(known, another badRow) badRow {
	if known.Line == 0 || another.Line < known.Line {
		return another
	}
	return known
}

// describe says what an import has committed when it stands at place.
func (im *importer) describe(place store.TaskPlace, first badRow) string {
	rows, lang := place.Rows, im.lang
	left := rows.Read - rows.Written - rows.Rejected - rows.Skipped
	count := func(p phrase, n int64) string {
		if n == 0 {
			return ""
		}
		return p.in(lang, n)
	}
	var rest, firstBad string
	done := count(sayImported, rows.Written)
	switch {
	case im.task.DryRun && (!im.kind.rejectFile || rows.Rejected == 0):
		if done = sayChecked.in(lang, left); left > 0 {
			rest = sayUnchecked.in(lang)
		}
	case place.SentLine > place.LastLine:
		rest = sayDoubt.in(lang, im.nextLine, place.SentLine)
	case rows.Written == 0:
		done = sayNothing.in(lang)
	case left > 0:
		rest = sayLeft.in(lang, left, place.LastLine)
	}
	if first.Line > 0 {
		firstBad = sayFirstBad.in(lang, first.Line, clip(first.Reason, maxReason))
	}
	counts := comma.join(lang, done, count(sayRejected, rows.Rejected), count(saySkipped, rows.Skipped))
	return semicolon.join(lang, counts, rest, count(sayRounded, im.rounded), firstBad)
}
