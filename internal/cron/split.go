package cron

import (
	"strings"
	"unicode"
)

// split cuts an expression into upper-case fields, undoing what a paste from a document adds:
// full-width forms, typographic dashes, invisible characters, quotes, and blanks inside a list.
func split(expr string) []string {
	words := strings.Fields(strings.Map(plain, expr))
	fields := words[:0]
	for _, word := range words {
		if last := len(fields) - 1; last >= 0 && continues(fields[last], word) {
			fields[last] += word
		} else {
			fields = append(fields, word)
		}
	}
	return fields
}

// continues reports whether a blank between two words lies inside one field.
// A leading slash does not count: "/5" is a whole field in Quartz.
func continues(previous, word string) bool {
	return strings.IndexByte(",-/#", previous[len(previous)-1]) >= 0 || strings.IndexByte(",-#", word[0]) >= 0
}

func plain(r rune) rune {
	if r >= '！' && r <= '～' {
		r -= '！' - '!'
	}
	switch r {
	case '"', '\'', '`', '“', '”', '‘', '’':
		return ' '
	case '‐', '‑', '–', '—', '−':
		return '-'
	case '、':
		return ','
	}
	if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
		return -1
	}
	return unicode.ToUpper(r)
}
