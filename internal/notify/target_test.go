package notify

import (
	"strings"
	"testing"
)

func TestBadTargetsNameTheirKeyAndHideTheURL(t *testing.T) {
	const url = "https://example.com/" + token
	for want, targets := range map[string]Targets{
		`[0].kind: "lark"`:          {{Kind: "lark", URL: url}},
		"[0].url: must be the":      {{Kind: Slack, URL: "example.com/" + token}},
		"[0].url: must be like":     {{Kind: Mail, URL: url}},
		`[0].on: "failed"`:          {{Kind: Slack, URL: url, On: []Event{"failed"}}},
		"[0].on: recovered follows": {{Kind: Slack, URL: url, On: []Event{Recovered}}},
		"[0].secret: has no effect": {{Kind: WeCom, URL: url, Secret: token}},
		"[0].schedules:":            {{Kind: WeCom, URL: url, Schedules: []string{"a["}}},
		"[0].lang:":                 {{Kind: WeCom, URL: url, Lang: "fr"}},
		"[0].to:":                   {{Kind: Mail, URL: "smtp://h", From: "a@example.com", To: []string{"a@example.com, b@example.com"}}},
		"[1].name: two targets":     {{Kind: Slack, URL: url}, {Kind: Slack, URL: url}},
	} {
		if err := targets.Validate(); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), token) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := (Targets{{Kind: Slack, URL: url}, {Name: "night", Kind: Slack, URL: url}}).Validate(); err != nil {
		t.Error(err)
	}
}

func TestByDefaultATargetHearsOfProblemsAndRecoveries(t *testing.T) {
	s := Target{Kind: Slack, Schedules: []string{"feed*"}}.Subscription()
	for _, event := range events() {
		want := event.IsProblem() || event == Recovered
		if s.Wants(Notice{Event: event, Schedule: "feed/基站"}) != want || s.Wants(Notice{Event: event, Schedule: "rollup"}) {
			t.Errorf("%s: want %v for its own schedules, and never for others", event, want)
		}
	}
}
