package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// wording puts values into words, in one language.
type wording struct {
	localizer *i18n.Localizer
	zone      func() *time.Location
}

// text is the message with this id. It reads its one value, if it has one, as {{.}}.
func (w wording) text(id string, value ...any) (string, error) {
	config := &i18n.LocalizeConfig{MessageID: id}
	if len(value) > 0 {
		config.TemplateData = value[0]
	}
	return w.localizer.Localize(config)
}

// count is a message that has plural forms.
func (w wording) count(id string, n int) (string, error) {
	return w.localizer.Localize(&i18n.LocalizeConfig{MessageID: id, PluralCount: n, TemplateData: n})
}

// term words a value from the database. One that a newer version wrote is shown as it is.
func (w wording) term(kind string, value any) string {
	if text, err := w.text(fmt.Sprintf("%s.%v", kind, value)); err == nil {
		return text
	}
	return fmt.Sprint(value)
}

func (w wording) local(t time.Time) time.Time { return t.In(w.zone()) }

// relative says roughly how far t is from now.
func (w wording) relative(t time.Time) (string, error) {
	span, direction := time.Since(t), "time.ago"
	if span < 0 {
		span, direction = -span, "time.in"
	}
	unit, size := "time.days", 24*time.Hour
	switch {
	case span < time.Minute:
		unit, size = "time.seconds", time.Second
	case span < time.Hour:
		unit, size = "time.minutes", time.Minute
	case span < 48*time.Hour:
		unit, size = "time.hours", time.Hour
	}
	amount, err := w.count(unit, int(span.Round(size)/size))
	if err != nil {
		return "", err
	}
	return w.text(direction, amount)
}

// offset names t's zone as UTC+8: abbreviations such as CST mean several zones.
func offset(t time.Time) string {
	text := strings.TrimSuffix(t.Format("-07:00"), ":00")
	if text == "+00" {
		return "UTC"
	}
	return "UTC" + text[:1] + strings.TrimPrefix(text[1:], "0")
}

func duration(d time.Duration) string {
	switch d = d.Round(time.Millisecond); {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.3g s", d.Seconds())
	case d < time.Hour:
		return strings.TrimSuffix(fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second), " 0 s")
	default:
		return strings.TrimSuffix(fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute), " 0 min")
	}
}

// number groups the digits of any integer.
func number(n any) string { return message.NewPrinter(language.English).Sprint(n) }

func percent(done, total int64) int { return int(min(100, 100*float64(done)/float64(max(total, 1)))) }

// indentJSON lays JSON out. Other text, as a row edited by hand may hold, is left as it is.
func indentJSON(raw []byte) string {
	var out bytes.Buffer
	if json.Indent(&out, raw, "", "  ") != nil {
		return string(raw)
	}
	if text := out.String(); text != "{}" && text != "null" {
		return text
	}
	return ""
}

// tone is the colour of a state, result or outcome.
func tone(value any) string {
	switch fmt.Sprint(value) {
	case "completed", "loaded", "unchanged", "live":
		return "good"
	case "aborted", "failed", "fail", "failing", "invalid", "silent":
		return "bad"
	case "interrupted", "waiting", "overdue", "partial":
		return "warn"
	case "running", "processing":
		return "busy"
	default:
		return "quiet"
	}
}
