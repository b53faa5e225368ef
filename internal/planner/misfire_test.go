package planner

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/schedulerd/internal/cron"
	"example.com/schedulerd/internal/store"
)

// noon is long past, since a backfill stops at the present.
var noon = time.Date(2021, 1, 4, 12, 0, 0, 0, time.UTC)

func planOf(t rapid.TB, expr string) Plan {
	times, err := cron.Parse(expr, cron.Spring, time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	return Plan{Zone: time.UTC, times: times}
}

// letters spells a firing: r runs on time, c catches up, s is skipped.
func letters(firing store.Firing) string {
	var text strings.Builder
	for _, fire := range firing.Fires {
		switch {
		case fire.Skip != "":
			text.WriteByte('s')
		case fire.CatchUp:
			text.WriteByte('c')
		default:
			text.WriteByte('r')
		}
	}
	return text.String()
}

func TestMissedTimesGoByThePolicy(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for _, c := range []struct {
		name, cron, policy string
		late               time.Duration
		wasDown            bool
		want               string
	}{
		{"on time", "@hourly", "skip", 0, false, "r"},
		{"late behind a burst", "@hourly", "skip", 40 * time.Second, false, "r"},
		{"frozen for minutes", "@hourly", "skip", 2 * time.Minute, false, "s"},
		{"a short restart", "@hourly", "skip", 5 * time.Second, true, "s"},
		{"skip", "@hourly", "skip", 150 * time.Minute, true, "sss"},
		{"run_once", "@hourly", "run_once", 150 * time.Minute, true, "ssc"},
		{"run_all", "@hourly", "run_all", 150 * time.Minute, true, "ccc"},
		{"back just in time", "@hourly", "run_once", 2 * time.Hour, true, "scr"},
		{"a little behind", "@every 1s", "run_once", 3 * time.Second, false, "rrrr"},
		{"far behind", "@every 1s", "run_once", 8 * time.Second, false, "sscrrrrrr"},
		{"a year of seconds", "@every 1s", "run_once", year, true, strings.Repeat("s", maxRecorded-2) + "crr"},
		{"a year to catch up", "@hourly", "run_all", year + time.Hour/2, true, "s" + strings.Repeat("c", maxCatchUp)},
	} {
		now, awake := noon.Add(c.late), noon.Add(-time.Hour)
		if c.wasDown {
			awake = now
		}
		if got := letters(planOf(t, c.cron).fire(c.policy, noon, now, awake)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestEveryDueTimeIsAccountedFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan := planOf(t, rapid.SampledFrom([]string{"* * * * * *", "*/7 * * * * *", "0 0,1,30 * * * *"}).Draw(t, "cron"))
		policy := rapid.SampledFrom([]string{"skip", "run_once", "run_all"}).Draw(t, "policy")
		now := noon.Add(time.Duration(rapid.IntRange(0, 3_000_000).Draw(t, "ms")) * time.Millisecond)
		firing := plan.fire(policy, noon, now, now)
		fires := firing.Fires
		if !fires[0].At.Equal(noon) || !plan.Next(fires[len(fires)-1].At).Equal(firing.Next) || !firing.Next.After(now) {
			t.Fatalf("the fires run from %v to %v, and the next is %v", fires[0].At, fires[len(fires)-1].At, firing.Next)
		}
		for i, fire := range fires[1:] {
			covered := strings.Contains(fires[i].Skip, "every later time before "+fire.At.Format(time.RFC3339))
			if !covered && !plan.Next(fires[i].At).Equal(fire.At) {
				t.Fatalf("nothing stands for the times between %v and %v", fires[i].At, fire.At)
			}
		}
	})
}

func TestADayRemovedAtTheLastMomentDoesNotFire(t *testing.T) {
	plan := planOf(t, "0 0 12 * * *")
	plan.times, plan.hasCalendar = plan.times.On(cron.NewCalendar([]cron.Day{{Date: noon}})), true
	if firing := plan.fire("run_once", noon, noon, noon); len(firing.Fires) != 0 || !firing.Next.Equal(noon.AddDate(0, 0, 1)) {
		t.Errorf("got %+v", firing)
	}
}

func TestAnEditStartsFromNow(t *testing.T) {
	hourly, one := planOf(t, "@hourly"), noon.Add(time.Hour)
	for _, c := range []struct {
		name   string
		row    store.Schedule
		plan   Plan
		late   time.Duration
		next   time.Time
		missed int
	}{
		{"new", store.Schedule{Edited: true}, hourly, time.Minute, one, 0},
		{"as it fires", store.Schedule{Edited: true, NextFireAt: noon}, hourly, time.Second, noon, 0},
		{"moved as it fires", store.Schedule{Edited: true, NextFireAt: noon}, planOf(t, "0 0 13 * * *"), time.Second, one, 0},
		{"during downtime", store.Schedule{Edited: true, NextFireAt: noon}, hourly, time.Minute, one, 1},
		{"no edit", store.Schedule{NextFireAt: noon}, hourly, time.Minute, noon, 0},
		{"its job is back", store.Schedule{Error: "no job", ResumeAt: noon}, hourly, time.Minute, noon, 0},
	} {
		c.row.Enabled = true
		if v := accept(c.row, c.plan, "", noon.Add(c.late)); !v.Standing.NextFireAt.Equal(c.next) || len(v.Missed) != c.missed {
			t.Errorf("%s: next is %v with %d missed", c.name, v.Standing.NextFireAt, len(v.Missed))
		}
	}
}

func TestABackfillIncludesBothEndsAndHasALimit(t *testing.T) {
	hourly := planOf(t, "@hourly")
	if times, err := hourly.Between(noon, noon.Add(2*time.Hour)); err != nil || len(times) != 3 {
		t.Errorf("got %v, %v", times, err)
	}
	for want, to := range map[string]time.Time{"does not fire": noon.Add(-time.Hour), "more than 10000": noon.Add(MaxBackfill * time.Hour)} {
		if _, err := hourly.Between(noon, to); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestABackfillFromThePastStopsAtThePresent(t *testing.T) {
	daily, err := cron.Parse("@daily", cron.Auto, time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	today := time.Now().Truncate(24 * time.Hour)
	times, err := Plan{Zone: time.UTC, times: daily}.Between(today.AddDate(0, 0, -2), today.AddDate(0, 1, 0))
	if err != nil || len(times) < 3 || times[len(times)-1].After(time.Now()) {
		t.Errorf("got %v, %v", times, err)
	}
}
