package jobs

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// secretName matches the names of variables, headers, flags and fields that usually hold a secret.
var secretName = regexp.MustCompile(`(?i)pass|pwd|secret|token|key|auth|credential|cookie|sign`)

// assignment finds name=value and "name": "value" in an argument, a query or a body.
var assignment = regexp.MustCompile(`([\w.-]+)(?:=|"\s*:\s*")([^&"]+)`)

// urlPassword finds the password in scheme://user:password@host.
var urlPassword = regexp.MustCompile(`://[^:/@\s]*:([^/\s]+)@`)

// minSecret keeps values such as "1" from being struck out wherever they occur.
const minSecret = 4

// secrets are values handed to a program or a server, which may print them back.
type secrets []string

func (s *secrets) add(value string) {
	if len(value) >= minSecret {
		*s = append(*s, value)
	}
}

// addNamed adds value if its name suggests a secret, and any secret within it.
func (s *secrets) addNamed(name, value string) {
	if secretName.MatchString(name) {
		s.add(value)
		for _, line := range strings.Split(value, "\n") { // output is masked a line at a time
			s.add(line)
		}
		if _, credentials, ok := strings.Cut(value, " "); ok { // as in "Bearer abc"
			s.add(credentials)
		}
	}
	s.addWithin(value)
}

func (s *secrets) addWithin(text string) {
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		if secretName.MatchString(match[1]) {
			s.add(match[2])
		}
	}
	for _, match := range urlPassword.FindAllStringSubmatch(text, -1) {
		s.add(match[1])
	}
}

// masker replaces each secret with stars.
func (s secrets) masker() *strings.Replacer {
	var pairs []string
	for _, secret := range slices.SortedFunc(slices.Values(s), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, secret, "***")
	}
	return strings.NewReplacer(pairs...)
}

// hide masks an error that quotes a secret, as a server's does with the SQL that it refuses.
func (s secrets) hide(err error) error {
	if masked := s.masker().Replace(err.Error()); masked != err.Error() {
		return errors.New(masked)
	}
	return err
}
