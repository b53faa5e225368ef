// Package datefmt reads date patterns as Java writes them, such as yyyyMMdd.
package datefmt

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// A piece is a field of a pattern, as a Go layout, or literal text.
type piece struct {
	text    string
	literal bool
	letters string
}

// goField translates a run of one pattern letter.
func goField(letters string) (string, error) {
	switch letters {
	case "yyyy", "uuuu":
		return "2006", nil
	case "yy":
		return "06", nil
	case "MMMM":
		return "January", nil
	case "MMM":
		return "Jan", nil
	case "MM":
		return "01", nil
	case "M":
		return "1", nil
	case "dd":
		return "02", nil
	case "d":
		return "2", nil
	case "HH", "H":
		return "15", nil
	case "hh":
		return "03", nil
	case "h":
		return "3", nil
	case "mm":
		return "04", nil
	case "m":
		return "4", nil
	case "ss":
		return "05", nil
	case "s":
		return "5", nil
	case "a":
		return "PM", nil
	case "EEE":
		return "Mon", nil
	case "XXX":
		return "Z07:00", nil
	case "Z":
		return "-0700", nil
	case "YYYY", "YY", "DD":
		return "", fmt.Errorf("%s is the week's year or the day of the year in Java; write %s", letters, strings.ToLower(letters))
	}
	if letters[0] == 'S' && len(letters) <= 9 {
		return strings.Repeat("0", len(letters)), nil
	}
	return "", fmt.Errorf("%s is not a field; use yyyy, MM, dd, HH, mm and ss, and put other letters in 'quotes'", letters)
}

func split(pattern string) ([]piece, error) {
	var pieces []piece
	for rest := pattern; rest != ""; {
		switch first := rest[0]; {
		case first == '\'':
			quoted, after, closed := strings.Cut(rest[1:], "'")
			if !closed {
				return nil, fmt.Errorf("date pattern %q: a quote is never closed", pattern)
			}
			if quoted == "" {
				quoted = "'"
			}
			pieces, rest = append(pieces, piece{text: quoted, literal: true}), after
		case first|0x20 >= 'a' && first|0x20 <= 'z':
			after := strings.TrimLeft(rest, rest[:1])
			letters := rest[:len(rest)-len(after)]
			field, err := goField(letters)
			if err != nil {
				return nil, fmt.Errorf("date pattern %q: %w", pattern, err)
			}
			pieces, rest = append(pieces, piece{text: field, letters: letters}), after
		default:
			pieces, rest = append(pieces, piece{text: rest[:1], literal: true}), rest[1:]
		}
	}
	if err := checkMixUps(pieces); err != nil {
		return nil, fmt.Errorf("date pattern %q: %w", pattern, err)
	}
	return pieces, nil
}

// checkMixUps refuses the slips that would otherwise give a wrong date in silence.
func checkMixUps(pieces []piece) error {
	var used strings.Builder
	for _, p := range pieces {
		used.WriteString(p.letters)
	}
	has := func(letters string) bool { return strings.ContainsAny(used.String(), letters) }
	switch {
	case !has("yuMdHhmsSE"):
		return errors.New("it has no field, such as yyyyMMdd")
	case has("m") && has("yud") && !has("Hh"):
		return errors.New("mm is the minute; the month is MM")
	case has("h") && !has("a"):
		return errors.New("hh is the hour from 1 to 12; write HH, or add a for AM and PM")
	}
	return nil
}

// Layout translates a pattern such as M/d/yyyy into a layout for [time.Parse].
func Layout(pattern string) (string, error) {
	pieces, err := split(pattern)
	if err != nil {
		return "", err
	}
	var layout strings.Builder
	for i := range pieces {
		if pieces[i].letters == "H" {
			pieces[i].letters = "HH" // Go reads both with one field
		}
		layout.WriteString(pieces[i].text)
	}
	// A Go layout cannot quote, so some literal text would be read as a field.
	probe := time.Date(1987, time.September, 8, 7, 46, 39, 123456789, time.FixedZone("", 3600))
	if probe.Format(layout.String()) != string(appendFormat(nil, pieces, probe)) {
		return "", fmt.Errorf("date pattern %q cannot be read: drop its digits and words, and put a . before S", pattern)
	}
	return layout.String(), nil
}

func appendFormat(out []byte, pieces []piece, t time.Time) []byte {
	for _, p := range pieces {
		switch {
		case p.literal:
			out = append(out, p.text...)
		case p.letters == "H":
			out = fmt.Append(out, t.Hour())
		case p.letters[0] == 'S':
			out = append(out, fmt.Sprintf("%09d", t.Nanosecond())[:len(p.letters)]...)
		default:
			out = t.AppendFormat(out, p.text)
		}
	}
	return out
}
