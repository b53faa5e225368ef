package sqldb

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// BindNamed turns each :name in a user's statement into a placeholder, and lists the
// names in placeholder order, repeats included. It leaves alone what is quoted or a
// comment, and MySQL's := .
func BindNamed(dialect Dialect, statement string) (query string, names []string, err error) {
	var out strings.Builder
	for rest := statement; rest != ""; {
		length, closed := literalLength(dialect, rest)
		switch {
		case !closed:
			return "", nil, fmt.Errorf("the quote or comment at %.20q is never closed", rest)
		case length > 0:
			out.WriteString(rest[:length])
		case rest[0] == '?':
			return "", nil, fmt.Errorf("? at %.20q has no value; write a param as :name", rest)
		case rest[0] == ':' && startsName(rest[1:]):
			name := rest[1 : len(rest)-len(strings.TrimLeftFunc(rest[1:], inName))]
			names, length = append(names, name), 1+len(name)
			out.WriteByte('?')
		default:
			length = 1
			out.WriteByte(rest[0])
		}
		rest = rest[length:]
	}
	return out.String(), names, nil
}

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func startsName(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return inName(r) && !unicode.IsDigit(r)
}

// literalLength measures the string, quoted name or comment that text starts with, if any.
func literalLength(dialect Dialect, text string) (length int, closed bool) {
	mysql := dialect == MySQL
	switch first := text[0]; {
	case first == '\'' || first == '"' || first == '`':
		for i := 1; i < len(text); i++ {
			if text[i] == first {
				return i + 1, true // a doubled quote reads as two strings, to the same effect
			}
			if text[i] == '\\' && mysql && first != '`' {
				i++
			}
		}
		return 0, false
	case first == '[' && !mysql:
		end := strings.IndexByte(text, ']')
		return end + 1, end >= 0
	case strings.HasPrefix(text, "/*"):
		end := strings.Index(text[2:], "*/")
		return end + 4, end >= 0
	case first == '#' && mysql, strings.HasPrefix(text, "--") && (!mysql || len(text) == 2 || text[2] <= ' '):
		line, _, _ := strings.Cut(text, "\n")
		return len(line), true
	}
	return 0, true
}
