package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// tag opens every message, so that it can be a robot's keyword.
	tag = "[schedulerd] "

	maxDetail = 900 // bytes of a run's own message
)

// A message is the notices that go out together, oldest first.
type message struct {
	notices []Notice
	words   wording
	zone    *time.Location
	console string
	brief   bool // headlines only
}

func (t Target) compose(notices []Notice, zone *time.Location) message {
	return message{notices: notices, words: wordingFor(t.Lang), zone: zone, console: strings.TrimRight(t.ConsoleURL, "/")}
}

func (m message) hasProblem() bool {
	return slices.ContainsFunc(m.notices, func(n Notice) bool { return n.Event.IsProblem() || n.Event == Test })
}

// subject is the most urgent headline.
func (m message) subject() string {
	subject := tag + m.headline(m.notices[m.byUrgency()[0]])
	if len(m.notices) > 1 {
		subject += fmt.Sprintf(" (+%d)", len(m.notices)-1)
	}
	return subject
}

// byUrgency returns the notices' indexes, the most urgent first.
func (m message) byUrgency() []int {
	order, ranked := make([]int, len(m.notices)), events()
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(slices.Index(ranked, m.notices[a].Event), slices.Index(ranked, m.notices[b].Event))
	})
	return order
}

// text words the message within limit bytes. When room is short it goes first to
// the most urgent notice in full, then to headlines, then to the other details.
func (m message) text(limit int, escape func(string) string) string {
	order := m.byUrgency()
	parts := make([]string, len(m.notices))
	room := limit - len(tag) - len(m.words.more) - len("\n\n1000000")
	place := func(i int, part string) {
		part = escape(part) + "\n\n"
		if growth := len(part) - len(parts[i]); growth <= room {
			parts[i], room = part, room-growth
		}
	}
	place(order[0], m.paragraph(m.notices[order[0]]))
	for _, i := range order {
		if parts[i] == "" {
			place(i, m.headline(m.notices[i]))
		}
	}
	left := 0
	for _, i := range order {
		if parts[i] == "" {
			left++
		} else {
			place(i, m.paragraph(m.notices[i]))
		}
	}
	if left > 0 {
		parts = append(parts, fmt.Sprintf(m.words.more, left))
	}
	return tag + strings.TrimSpace(strings.Join(parts, ""))
}

func (m message) headline(n Notice) string {
	var line string
	switch {
	case n.Event == Test:
		line = m.words.test
	case n.Task != nil && n.Task.Status == "completed":
		line = fmt.Sprintf(m.words.taskDone, n.Task.ID, n.Task.BusinessType, n.Task.UserID)
	case n.Task != nil:
		line = fmt.Sprintf(m.words.taskFailed, n.Task.ID, n.Task.BusinessType, n.Task.UserID)
	case n.Event == Recovered && n.RunID == 0:
		line = fmt.Sprintf(m.words.validAgain, n.Schedule)
	default:
		line = fmt.Sprintf(m.words.headlines[n.Event], n.Schedule)
	}
	if state := m.words.states[n.State]; state != "" {
		line += ": " + state
	}
	if n.Count > 1 {
		line += fmt.Sprintf(m.words.times, n.Count)
	}
	return strings.Join(strings.Fields(line), " ")
}

func (m message) paragraph(n Notice) string {
	lines := []string{m.headline(n)}
	if m.brief {
		return lines[0]
	}
	if n.RunID != 0 {
		lines = append(lines, fmt.Sprintf(m.words.run, n.RunID, n.ScheduledAt.In(m.zone).Format("2006-01-02 15:04:05 -07:00")))
	}
	lines = append(lines, shorten(n.Message, maxDetail), m.link(n))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func (m message) link(n Notice) string {
	switch {
	case m.console == "":
		return ""
	case n.Task != nil:
		return m.console + "/tasks"
	case n.RunID != 0:
		return fmt.Sprintf("%s/runs/%d", m.console, n.RunID)
	default:
		return m.console + "/"
	}
}

// shorten cuts text to about limit bytes of valid UTF-8, and marks the cut.
func shorten(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

func asIs(text string) string { return text }
