package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// parseTime reads a flag's time: RFC 3339, or a date with an optional time of day in zone. It returns the
// start and the end of what the text names, which differ only for a bare date. Nothing gives zero times.
func parseTime(flag, text string, zone *time.Location) (start, end time.Time, err error) {
	if text == "" {
		return start, end, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, zone); err == nil {
		return day, day.AddDate(0, 0, 1).Add(-time.Millisecond), nil
	}
	for _, layout := range []string{"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04Z07:00", time.DateTime, "2006-01-02 15:04"} {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, "T", " ", 1), zone); err == nil {
			return t, t, nil
		}
	}
	return start, end, usagef("--%s %q is not a time such as 2027-01-31, \"2027-01-31 08:00\" or 2027-01-31T08:00:00+08:00", flag, text)
}

// when spells an instant in the config's zone, in a form that the time flags read back.
func (o operator) when(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.In(o.ops.Zone()).Format(time.RFC3339)
}

// seconds is a flag for a column of whole seconds, which takes 90 as well as 1m30s.
type seconds int

func (s *seconds) Set(text string) error {
	if n, err := strconv.Atoi(text); err == nil {
		*s = seconds(n)
		return nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d%time.Second != 0 {
		return fmt.Errorf("%q is not whole seconds, such as 90 or 1h30m", text)
	}
	*s = seconds(d / time.Second)
	return nil
}

func (s *seconds) String() string { return strconv.Itoa(int(*s)) }
func (*seconds) Type() string     { return "SECONDS" }
