package cron_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/internal/cron"
)

// firesOf lists the first fires of 2027, which opens on a Friday.
func firesOf(s cron.Schedule, n int, layout string) string {
	return format(cron.Upcoming(s, time.Date(2026, 12, 31, 23, 59, 59, 0, time.UTC), n), time.UTC, layout)
}

func TestDayRules(t *testing.T) {
	for expr, want := range map[string]string{
		"0 0 13 * FRI":            "01-01 01-08 01-13 01-15", // Unix takes either day field
		"0 0 */2 * FRI":           "01-01 01-15 01-29 02-05", // unless one starts with a star
		"0 0 0 13 * FRI":          "08-13 10-13 04-13 07-13", // Spring takes both
		"0 0 * * 7":               "01-03 01-10 01-17 01-24",
		"0 0 * * SUN-SUN":         "01-03 01-10 01-17 01-24",
		"0 0 * * sat-sun":         "01-02 01-03 01-09 01-10",
		"0 0 * * 6-1":             "01-02 01-03 01-04 01-09",
		"0 0 * * */3":             "01-02 01-03 01-06 01-09",
		"0 0 0 1W MAY ?":          "05-03 05-01 05-01 05-01", // Saturday the 1st stays in its month
		"0 0 0 31W * ?":           "01-29 03-31 05-31 07-30", // and so does Sunday the 31st
		"0 0 0 LW * ?":            "01-29 02-26 03-31 04-30",
		"0 0 0 1,L * ?":           "01-01 01-31 02-01 02-28",
		"0 0 0 30-2 * ?":          "01-01 01-02 01-30 01-31",
		"0 0 0 ? * L":             "01-02 01-09 01-16 01-23",
		"0 0 0 * * 5L":            "01-29 02-26 03-26 04-30", // only Spring accepts two stars
		"0 0 0 ? * 5L *":          "01-28 02-25 03-25 04-29",
		"0 0 0 1 july,DECEMBER ?": "07-01 12-01 07-01 12-01",
		"@Weekly":                 "01-03 01-10 01-17 01-24",
		"@yearly":                 "01-01 01-01 01-01 01-01",
	} {
		if got := firesOf(mustParse(t, expr, cron.Auto, time.UTC), 4, "01-02"); got != want {
			t.Errorf("%s fires on %s, want %s", expr, got, want)
		}
	}
}

func TestPastedTextReadsAsTheCleanText(t *testing.T) {
	want := firesOf(mustParse(t, "0 0,30 9 ? * MON-FRI", cron.Auto, time.UTC), 12, time.RFC3339)
	for _, expr := range []string{
		"  0\t0,30   9 ? * MON-FRI\r\n",
		"0\u30000，30\u00a09 ？ ＊ ＭＯＮ－ＦＲＩ",
		"\ufeff0 0, 30 9\u200b ? * mon – fri",
		`“0 0、30 9 ? * Monday-Friday”`,
	} {
		if got := firesOf(mustParse(t, expr, cron.Auto, time.UTC), 12, time.RFC3339); got != want {
			t.Errorf("%q fires at %s", expr, got)
		}
	}
}

func TestBadExpressionsSayWhatIsWrong(t *testing.T) {
	for expr, want := range map[string]string{
		"":                         "is empty",
		"* * * *":                  "and has 4",
		"CRON_TZ=UTC":              "set the schedule's timezone",
		"@reboot":                  "is not a macro",
		"@every":                   "whole number of seconds",
		"@every 1500ms":            "whole number of seconds",
		"@every -5s":               "whole number of seconds",
		"0 60 * * * ?":             "minute 60 is outside 0-59",
		"0 */90 * * * ?":           "@every 90m",
		"*/0 * * * *":              "above 0",
		"* /5 * * * *":             "minute",
		"0 0 ? * * *":              "hour cannot be ?",
		"0 0 0 L-31 * ?":           "L-1 to L-30",
		"0 0 0 1-5W * ?":           "day of month",
		"0 0 0 ? * MON#0":          "1 to 5",
		"0 0 0 ? * 0 2030":         "day of week 0 is outside 1-7",
		"0 0 0 1 * MON 2030":       "put ? in one",
		"0 0 0 1 1 ? 2030-2028":    "run backwards",
		"0 0 0 1 1 ? 30":           "year 30 is outside",
		"0 0 9 ? * 1-5":            "Mon+Tue+Wed+Thu+Fri in Spring, but Sun+Mon+Tue+Wed+Thu in Quartz",
		"0 0 9 ? * 6#3":            "the third Sat in Spring, but the third Fri in Quartz",
		"0 0 22-2 * * 1-5":         "set cron_dialect", // neither accepts it, so neither has the say
		strings.Repeat("1,", 2000): "the limit is 2048",
	} {
		if _, err := cron.Parse(expr, cron.Auto, time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: error = %v, want %q", expr, err, want)
		}
	}
}

func TestADateThatNeverComesIsAnErrorButSpentYearsAreNot(t *testing.T) {
	for _, expr := range []string{"0 0 30 2 *", "0 0 0 L-29 2 ?", "0 0 0 8-14 * MON#1", "0 0 0 29 2 ? 2100"} {
		if _, err := cron.Parse(expr, cron.Auto, time.UTC); !errors.Is(err, cron.ErrNever) {
			t.Errorf("%s: error = %v", expr, err)
		}
	}
	if got := firesOf(mustParse(t, "0 0 0 1 1 ? 2020", cron.Auto, zone(t, "Europe/Berlin")), 1, time.DateOnly); got != "never" {
		t.Errorf("fires on %s", got)
	}
	rare := mustParse(t, "0 0 0 29 2 MON", cron.Auto, zone(t, "Europe/Berlin"))
	if got := rare.Next(instant(t, "2072-03-01T00:00:00Z")); got.Year() != 2112 {
		t.Errorf("the wait across 2100 ends on %s", got)
	}
}

func TestZonesAndDialectsAreReadStrictly(t *testing.T) {
	for name, want := range map[string]string{"Asia/Shanghai": "+08:00", "GMT+8": "+08:00", "+05:30": "+05:30", "UTC-3:30": "-03:30", "UTC": "+00:00"} {
		if got := instant(t, "2027-01-01T00:00:00Z").In(zone(t, name)).Format("-07:00"); got != want {
			t.Errorf("%s is %s", name, got)
		}
	}
	for _, name := range []string{"", "Local", "Asia/Beijing", "CST", "+19:00", "../UTC"} {
		if _, err := cron.LoadZone(name); err == nil {
			t.Errorf("zone %q was accepted", name)
		}
	}
	if dialect, err := cron.ParseDialect("XXL-JOB"); err != nil || dialect != cron.Quartz {
		t.Errorf("dialect %q, error %v", dialect, err)
	}
	if _, err := cron.ParseDialect("quarts"); err == nil {
		t.Error("a misspelt dialect was accepted")
	}
}

func FuzzParse(f *testing.F) {
	for _, expr := range []string{"*/5 * * * *", "0 30 2 ? 3 SUN#2", "0 0 22-6/2 L-2W NOV-FEB ? 2028/2", "@every 1h30m", "0 0 0 ? * 6L", "CRON_TZ=UTC"} {
		f.Add(expr, uint32(1_800_000_000))
	}
	newYork := zone(f, "America/New_York")
	f.Fuzz(func(t *testing.T, expr string, from uint32) {
		for _, dialect := range []cron.Dialect{cron.Auto, cron.Spring, cron.Quartz} {
			s, err := cron.Parse(expr, dialect, newYork)
			if err != nil {
				continue
			}
			after := time.Unix(int64(from), 0)
			fire := s.Next(after)
			if !fire.IsZero() && (!fire.After(after) || !s.Next(fire.Add(-time.Second)).Equal(fire)) {
				t.Errorf("%q after %s fires at %s", expr, after, fire)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		mustParse(b, "0 0/5 9-17 ? * MON-FRI", cron.Auto, time.UTC)
	}
}

func BenchmarkNext(b *testing.B) {
	s := mustParse(b, "0 30 2 ? * MON-FRI", cron.Auto, zone(b, "America/New_York"))
	from := instant(b, "2027-03-01T00:00:00Z")
	for b.Loop() {
		s.Next(from)
	}
}
