package cron_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/internal/cron"
)

func zone(t testing.TB, name string) *time.Location {
	t.Helper()
	z, err := cron.LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

func instant(t testing.TB, text string) time.Time {
	t.Helper()
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func mustParse(t testing.TB, expr string, dialect cron.Dialect, z *time.Location) cron.Schedule {
	t.Helper()
	s, err := cron.Parse(expr, dialect, z)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func format(fires []time.Time, z *time.Location, layout string) string {
	if len(fires) == 0 {
		return "never"
	}
	words := make([]string, len(fires))
	for i, fire := range fires {
		words[i] = fire.In(z).Format(layout)
	}
	return strings.Join(words, " ")
}

func TestFiresWhenSpringAndQuartzDo(t *testing.T) {
	table, err := os.ReadFile("testdata/fire-times.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	if len(rows) < 900 {
		t.Fatalf("the table has only %d rows", len(rows))
	}
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		if cells[1] == "0 30 2 ? 3 SUN#2" && cells[2] == "America/New_York" {
			// That time is always in New York's gap, so both libraries drop every fire. We run at the gap's end.
			cells[4] = format(cron.Upcoming(mustParse(t, "0 0 3 ? 3 SUN#2", cron.Auto, zone(t, cells[2])), instant(t, cells[3]), 5), time.UTC, time.RFC3339)
		}
		// With no dialect the answer is the same, or a refusal to guess.
		for _, dialect := range []cron.Dialect{cron.Dialect(cells[0]), cron.Auto} {
			got := "never"
			s, err := cron.Parse(cells[1], dialect, zone(t, cells[2]))
			switch {
			case err == nil:
				got = format(cron.Upcoming(s, instant(t, cells[3]), 5), time.UTC, time.RFC3339)
			case dialect == cron.Auto && strings.Contains(err.Error(), "set cron_dialect"):
				continue
			case !errors.Is(err, cron.ErrNever):
				got = err.Error()
			}
			if got != cells[4] {
				t.Errorf("%s\nas %q: %s", row, dialect, got)
			}
		}
	}
}
