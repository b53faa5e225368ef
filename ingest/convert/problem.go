package convert

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/schedulerd/ingest/records"
)

// Problem is one thing wrong with a row.
type Problem struct {
	// Field is the index of the cell at fault, or -1 for the whole row.
	Field int
	// Column is the table's name for the field, and Header the file's.
	Column, Header string
	// Value is the start of the cell's text or, for a wrong count, the count.
	Value  string
	Reason Reason
	// Detail is the limit, the choices or the words that Reason speaks of.
	Detail string
}

// Message words the problem in English or, if lang starts with "zh", Chinese.
func (p Problem) Message(lang string) string {
	wording, unnamed := wordings[p.Reason], "field %d"
	text := wording.english
	if records.IsChinese(lang) {
		text, unnamed = wording.chinese, "第 %d 列"
	}
	name := cmp.Or(p.Header, p.Column)
	if name == "" {
		name = fmt.Sprintf(unnamed, p.Field+1)
	}
	return os.Expand(text, func(slot string) string {
		switch slot {
		case "name":
			return name
		case "value":
			return strconv.Quote(p.Value)
		case "count":
			return p.Value
		case "fields":
			if p.Value == "1" {
				return "1 field"
			}
			return p.Value + " fields"
		case "column":
			return p.Column
		}
		return p.Detail
	})
}

// Reason words all of the row's problems, as Problem.Message does.
func (r *Row) Reason(lang string) string {
	messages := make([]string, len(r.Problems))
	for i, p := range r.Problems {
		messages[i] = p.Message(lang)
	}
	if records.IsChinese(lang) {
		return strings.Join(messages, "；")
	}
	return strings.Join(messages, "; ")
}

// excerpt shortens text for a message.
func excerpt(text string) string {
	const most = 80
	if len(text) <= most || utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s…", most, text)
}
