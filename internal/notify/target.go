package notify

import (
	"cmp"
	"errors"
	"fmt"
	"net/mail"
	"net/url"
	"path"
	"slices"
	"time"
)

const (
	defaultOverdueAfter = time.Hour
	defaultRepeatAfter  = time.Hour
	maxNameLength       = 64
)

// A Kind is a service that takes messages.
type Kind string

// The kinds, as the config spells them.
const (
	Webhook  Kind = "webhook"
	DingTalk Kind = "dingtalk"
	WeCom    Kind = "wecom"
	Feishu   Kind = "feishu"
	Slack    Kind = "slack"
	Mail     Kind = "mail"
)

// Targets is the config's notify list.
type Targets []Target

// A Target is one place that notices go.
type Target struct {
	Name         string        `yaml:"name"`
	Kind         Kind          `yaml:"kind"`
	URL          string        `yaml:"url"`
	Secret       string        `yaml:"secret"`
	On           []Event       `yaml:"on"`
	Schedules    []string      `yaml:"schedules"`
	OverdueAfter time.Duration `yaml:"overdue_after" config:"nonzero"`
	RepeatAfter  time.Duration `yaml:"repeat_after" config:"nonzero"`
	Lang         string        `yaml:"lang"`
	ConsoleURL   string        `yaml:"console_url"`
	Mention      []string      `yaml:"mention"`
	From         string        `yaml:"from"`
	To           []string      `yaml:"to"`
	CAFile       string        `yaml:"ca_file" config:"path"`
	NoTLS        bool          `yaml:"no_tls"`
}

// Label is the target's name, which defaults to its kind.
func (t Target) Label() string { return cmp.Or(t.Name, string(t.Kind)) }

// Subscription is what the target wants to hear.
func (t Target) Subscription() Subscription {
	s := Subscription{Target: t.Label(), On: t.On, Schedules: t.Schedules}
	if len(s.On) == 0 {
		s.On = []Event{Aborted, Interrupted, Invalid, Overdue, Recovered}
	}
	return s
}

// Validate reports the first setting that cannot work.
func (targets Targets) Validate() error {
	for i, t := range targets {
		err := cmp.Or(t.checkAddress(), t.checkKind(), t.checkEvents(), t.checkMail())
		if err == nil && slices.ContainsFunc(targets[:i], func(other Target) bool { return other.Label() == t.Label() }) {
			err = fmt.Errorf("name: two targets are called %q; give each a name of its own", t.Label())
		}
		if err != nil {
			return fmt.Errorf("[%d].%w", i, err)
		}
	}
	return nil
}

// checkAddress never quotes the URL, which is itself the secret of most services.
func (t Target) checkAddress() error {
	switch {
	case !slices.Contains([]Kind{Webhook, DingTalk, WeCom, Feishu, Slack, Mail}, t.Kind):
		return fmt.Errorf("kind: %q is not one of webhook, dingtalk, wecom, feishu, slack, mail", t.Kind)
	case len(t.Name) > maxNameLength:
		return fmt.Errorf("name: is over %d bytes", maxNameLength)
	case t.Kind == Mail && !isURL(t.URL, "smtp", "smtps"):
		return errors.New("url: must be like smtp://user@host:587 or smtps://user@host:465, with the password in secret")
	case t.Kind != Mail && !isURL(t.URL, "http", "https"):
		return errors.New("url: must be the whole http:// or https:// address")
	case t.ConsoleURL != "" && !isURL(t.ConsoleURL, "http", "https"):
		return errors.New("console_url: must be the console's http:// or https:// address")
	case t.Lang != "" && t.Lang != "en" && t.Lang != "zh":
		return fmt.Errorf("lang: %q is not en or zh", t.Lang)
	}
	return nil
}

func isURL(text string, schemes ...string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Hostname() != "" && slices.Contains(schemes, u.Scheme)
}

func (t Target) checkKind() error {
	for _, setting := range []struct {
		key   string
		set   bool
		kinds []Kind
	}{
		{"secret", t.Secret != "", []Kind{Webhook, DingTalk, Feishu, Mail}},
		{"mention", len(t.Mention) > 0, []Kind{DingTalk, WeCom, Feishu}},
		{"from", t.From != "", []Kind{Mail}},
		{"to", len(t.To) > 0, []Kind{Mail}},
		{"ca_file", t.CAFile != "", []Kind{Mail}},
		{"no_tls", t.NoTLS, []Kind{Mail}},
	} {
		if setting.set && !slices.Contains(setting.kinds, t.Kind) {
			return fmt.Errorf("%s: has no effect on kind %s; remove it", setting.key, t.Kind)
		}
	}
	return nil
}

func (t Target) checkEvents() error {
	for _, event := range t.On {
		if !slices.Contains(events(), event) {
			return fmt.Errorf("on: %q is not one of %s", event, events())
		}
	}
	for _, pattern := range t.Schedules {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("schedules: %q is not a name or a wildcard", pattern)
		}
	}
	switch {
	case slices.Contains(t.On, Recovered) && !slices.ContainsFunc(t.On, Event.IsProblem):
		return errors.New("on: recovered follows aborted, interrupted, invalid or overdue; add one of them")
	case t.OverdueAfter < 0:
		return errors.New("overdue_after: must be positive")
	case t.RepeatAfter < 0:
		return errors.New("repeat_after: must be positive")
	}
	return nil
}

func (t Target) checkMail() error {
	if t.Kind != Mail {
		return nil
	}
	if _, err := mail.ParseAddress(t.From); err != nil {
		return fmt.Errorf("from: %q is not a mail address", t.From)
	}
	if len(t.To) == 0 {
		return errors.New("to: needs at least one address")
	}
	for _, to := range t.To {
		if _, err := mail.ParseAddress(to); err != nil {
			return fmt.Errorf("to: %q is not one mail address", to)
		}
	}
	return nil
}
