package cron

import (
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // zones must load on a host with no zoneinfo
)

// LoadZone returns the zone with an IANA name, or a fixed one written like +08:00 or GMT+8.
// It refuses the host's own zone, which could differ from node to node.
func LoadZone(name string) (*time.Location, error) {
	name = strings.TrimSpace(name)
	if offset, ok := fixedOffset(name); ok {
		return time.FixedZone(name, offset), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" || name == "localtime" {
		return nil, fmt.Errorf("time zone %q is not known; use a name such as Asia/Shanghai or UTC, or an offset such as +08:00", name)
	}
	return zone, nil
}

// fixedOffset reads an offset as Java does: GMT+8 is east of Greenwich.
func fixedOffset(name string) (seconds int, ok bool) {
	text := strings.TrimPrefix(strings.TrimPrefix(name, "GMT"), "UTC")
	if len(text) > 1 && (len(text) == 2 || text[2] == ':') {
		text = text[:1] + "0" + text[1:]
	}
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if t, err := time.Parse(layout, text); err == nil {
			_, seconds = t.Zone()
			return seconds, seconds%(15*60) == 0 && max(seconds, -seconds) <= 14*3600
		}
	}
	return 0, false
}
