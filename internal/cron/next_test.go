package cron_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	robfig "github.com/robfig/cron/v3"

	"example.com/schedulerd/internal/cron"
)

func TestClockChanges(t *testing.T) {
	for _, c := range []struct{ expr, zone, from, want string }{
		{"0 30 2 * * ?", "America/New_York", "2027-03-13T12:00:00Z", "03-14T03:00-04 03-15T02:30-04"},
		{"0 0/20 2,3 * * ?", "America/New_York", "2027-03-13T12:00:00Z", "03-14T03:00-04 03-14T03:20-04"},
		{"0 30 1 * * ?", "America/New_York", "2027-11-06T12:00:00Z", "11-07T01:30-04 11-08T01:30-05"},
		{"0 30 1 * * ?", "America/New_York", "2027-11-07T01:10:00-05:00", "11-08T01:30-05 11-09T01:30-05"},
		{"0 30 * * * ?", "America/New_York", "2027-11-07T01:00:00-04:00", "11-07T01:30-04 11-07T01:30-05"},
		{"0 30 * 7 11 ? 2027", "America/New_York", "2027-11-07T01:40:00-04:00", "11-07T01:30-05 11-07T02:30-05"},
		{"@daily", "America/Santiago", "2027-09-04T12:00:00Z", "09-05T01:00-03 09-06T00:00-03"},
		{"0 0 12 * * ?", "Europe/Berlin", "2040-12-30T12:00:00Z", "12-31T12:00+01 01-01T12:00+01"},
		{"@every 1h", "Europe/Berlin", "2027-10-30T23:30:00Z", "10-31T02:00+02 10-31T02:00+01"},
	} {
		z := zone(t, c.zone)
		if got := format(cron.Upcoming(mustParse(t, c.expr, cron.Auto, z), instant(t, c.from), 2), z, "01-02T15:04-07"); got != c.want {
			t.Errorf("%s in %s from %s: %s, want %s", c.expr, c.zone, c.from, got, c.want)
		}
	}
}

// pick returns some of the values, and their text as a field.
func pick(random *rand.Rand, values ...int) ([]int, string) {
	random.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	values = values[:1+random.IntN(len(values))]
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = strconv.Itoa(value)
	}
	return values, strings.Join(words, ",")
}

// scan watches the clock a minute at a time. A fixed time fires when the clock first reaches or passes it.
func scan(from, until time.Time, fixed bool, matches func(wall time.Time) bool) (fires []time.Time) {
	wallOf := func(at time.Time) time.Time {
		return time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), 0, 0, time.UTC)
	}
	reached := wallOf(from)
	for at := from.Add(time.Minute); !at.After(until); at = at.Add(time.Minute) {
		wall := wallOf(at)
		due := !fixed && matches(wall)
		for fixed && reached.Before(wall) {
			reached = reached.Add(time.Minute)
			due = due || matches(reached)
		}
		if due {
			fires = append(fires, at)
		}
	}
	return fires
}

func TestNextAgreesWithAScanOfTheClock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // a repeatable test
	for _, name := range []string{"America/New_York", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"} {
		for range 60 {
			z := zone(t, name)
			_, change := time.Date(2026+random.IntN(9), time.Month(1+5*random.IntN(2)), 15, 0, 0, 0, 0, z).ZoneBounds()
			minutes, minuteText := pick(random, 0, 1, 15, 29, 30, 45, 59)
			hours, hourText := pick(random, 0, 1, 2, 3, 12, 23)
			days, dayText := pick(random, 0, 1, 5, 6)
			if random.IntN(4) == 0 {
				hours, hourText = nil, "*"
			}
			expr := fmt.Sprintf("%s %s * * %s", minuteText, hourText, dayText)
			from, until := change.Add(-26*time.Hour), change.Add(26*time.Hour)
			want := scan(from, until, hours != nil, func(wall time.Time) bool {
				return slices.Contains(minutes, wall.Minute()) && (hours == nil || slices.Contains(hours, wall.Hour())) && slices.Contains(days, int(wall.Weekday()))
			})
			checkFires(t, expr, mustParse(t, expr, cron.Auto, z), from, until, want)
		}
	}
}

// checkFires asks for the next and the latest fire from many points, inside gaps and repeats too.
func checkFires(t *testing.T, expr string, s cron.Schedule, from, until time.Time, want []time.Time) {
	t.Helper()
	var latest time.Time
	for at := from; at.Before(until); at = at.Add(599500 * time.Millisecond) {
		for len(want) > 0 && !want[0].After(at) {
			latest, want = want[0], want[1:]
		}
		if got := s.Next(at); len(want) > 0 && !got.Equal(want[0]) || len(want) == 0 && !got.After(until) {
			t.Fatalf("%s after %s: %s, want the first of %v", expr, at, got, want)
		}
		if got := cron.Latest(s, from, at); !got.Equal(latest) {
			t.Fatalf("%s until %s: latest is %s, want %s", expr, at, got, latest)
		}
	}
}

func TestUnixAgreesWithRobfig(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4)) //nolint:gosec // a repeatable test
	field := func(low, high int) string {
		a := low + random.IntN(high-low)
		b := a + 1 + random.IntN(high-a)
		return []string{"*", strconv.Itoa(a), fmt.Sprintf("%d,%d", a, b), fmt.Sprintf("%d-%d", a, b), fmt.Sprintf("%d-%d/2", a, b)}[random.IntN(5)]
	}
	for range 2000 {
		expr := strings.Join([]string{field(0, 59), field(0, 23), field(1, 28), field(1, 12), field(0, 6)}, " ")
		theirs, err := robfig.ParseStandard("CRON_TZ=UTC " + expr)
		if err != nil {
			t.Fatal(err)
		}
		from := time.Unix(1_800_000_000+random.Int64N(1e8), 0)
		if got, want := mustParse(t, expr, cron.Auto, time.UTC).Next(from), theirs.Next(from); !got.Equal(want) {
			t.Fatalf("%s after %s: %s, want %s", expr, from, got, want)
		}
	}
}

func TestEveryFiresAtTheSameTimesWhereverItIsAskedFrom(t *testing.T) {
	s := mustParse(t, "@every 1h 30m", cron.Auto, time.UTC)
	for _, from := range []string{"2027-01-01T00:00:00Z", "2027-01-01T01:29:59.9Z"} {
		if got := format(cron.Upcoming(s, instant(t, from), 2), time.UTC, time.TimeOnly); got != "01:30:00 03:00:00" {
			t.Errorf("from %s: %s", from, got)
		}
	}
}

func TestCalendarRemovesDatesAndAddsWorkingDays(t *testing.T) {
	day := func(n int, working bool) cron.Day {
		return cron.Day{Date: time.Date(2027, 1, n, 0, 0, 0, 0, time.UTC), Working: working}
	}
	calendar := cron.NewCalendar([]cron.Day{day(1, false), day(3, true), day(5, false), day(29, false)})
	for expr, want := range map[string]string{
		"0 0 9 * * MON-FRI": "01-03 01-04 01-06",
		"0 0 9 * * ?":       "01-02 01-03 01-04",
		"0 0 9 * * FRI":     "01-08 01-15 01-22",
		"0 0 9 1W * ?":      "01-03 02-01 03-01",
		"0 0 9 LW * ?":      "01-28 02-26 03-31",
		"@every 1d":         "01-02 01-03 01-04",
	} {
		plain := mustParse(t, expr, cron.Auto, time.UTC)
		before := firesOf(plain, 3, "01-02")
		if got := firesOf(plain.On(calendar), 3, "01-02"); got != want {
			t.Errorf("%s fires on %s, want %s", expr, got, want)
		}
		if after := firesOf(plain, 3, "01-02"); after != before {
			t.Errorf("%s itself changed to %s", expr, after)
		}
	}
}
