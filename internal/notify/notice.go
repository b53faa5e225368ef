// Package notify tells people and programs what happened to schedules and file
// tasks, by chat robot, mail or webhook.
package notify

import (
	"path"
	"slices"
	"strings"
	"time"
)

// An Event is a kind of news.
type Event string

// The events, as the config's `on` spells them.
const (
	Aborted      Event = "aborted"
	Interrupted  Event = "interrupted"
	Invalid      Event = "invalid"
	Overdue      Event = "overdue"
	Skipped      Event = "skipped"
	Recovered    Event = "recovered"
	Completed    Event = "completed"
	TaskFinished Event = "task_finished"

	// Test is sent only by [Target.SendTest].
	Test Event = "test"
)

// events lists what a target can ask for, the most urgent first.
func events() []Event {
	return []Event{Aborted, Interrupted, Invalid, Overdue, Skipped, Recovered, Completed, TaskFinished}
}

// IsProblem reports whether the event stands until a [Recovered] ends it.
func (e Event) IsProblem() bool {
	return e == Aborted || e == Interrupted || e == Invalid || e == Overdue
}

// IsHeld reports whether repeats of the event wait for the target's repeat_after.
func (e Event) IsHeld() bool { return e.IsProblem() || e == Skipped }

// A Notice is one piece of news. Webhooks receive it in this form.
type Notice struct {
	Event       Event     `json:"event"`
	At          time.Time `json:"at"`
	Count       int       `json:"count"` // how many times it happened; the other fields tell of the latest
	Schedule    string    `json:"schedule,omitempty"`
	RunID       int64     `json:"run_id,omitempty"`
	ScheduledAt time.Time `json:"scheduled_at,omitzero"`
	Attempt     int       `json:"attempt,omitempty"`
	State       string    `json:"state,omitempty"` // of an overdue run: queued, running, or its result
	Message     string    `json:"message,omitempty"`
	Task        *Task     `json:"task,omitempty"`
}

// A Task is the file task that a [TaskFinished] notice is about.
type Task struct {
	ID           string `json:"task_id"`
	UserID       string `json:"user_id"`
	Type         string `json:"task_type"`
	BusinessType string `json:"business_type"`
	Status       string `json:"task_status"`
}

// A Subscription is what a target wants to hear. It holds no secret, and is kept
// in the database so that any process can store notices for the target.
type Subscription struct {
	Target    string   `json:"target"`
	On        []Event  `json:"on"`
	Schedules []string `json:"schedules,omitempty"`
}

// Wants reports whether the target should get n.
func (s Subscription) Wants(n Notice) bool {
	if !slices.Contains(s.On, n.Event) {
		return false
	}
	return n.Task != nil || len(s.Schedules) == 0 || slices.ContainsFunc(s.Schedules, func(pattern string) bool {
		ok, _ := path.Match(noSlash(pattern), noSlash(n.Schedule))
		return ok
	})
}

// noSlash lets * match a name's slashes, which path.Match would stop at.
func noSlash(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
