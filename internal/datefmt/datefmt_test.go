package datefmt

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func at(t *testing.T, zone, wall string) time.Time {
	t.Helper()
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	instant, err := time.ParseInLocation(time.DateTime, wall, location)
	if err != nil {
		t.Fatal(err)
	}
	return instant
}

func TestTemplatesCountFromTheScheduledTimeInItsZone(t *testing.T) {
	for _, c := range []struct{ template, zone, at, want, date string }{
		{"/x/HW4G_{date-1d:yyyyMMdd}0000.csv", "Asia/Shanghai", "2027-01-01 00:30:00", "/x/HW4G_202612310000.csv", "2026-12-31 00:00:00"},
		{"{date:yyyy}/{date:MM}/2006_{date:d}", "UTC", "2027-03-04 05:06:07", "2027/03/2006_4", "2027-03-04 00:00:00"},
		{"{date-1M:yyyyMM}", "UTC", "2027-03-31 01:00:00", "202702", "2027-02-01 00:00:00"},
		{"{date-1y+1w:yy-M-d}", "UTC", "2028-02-29 01:00:00", "27-3-7", "2027-03-07 00:00:00"},
		{"{date-15m:yyyyMMdd'T'HHmm}", "UTC", "2027-03-04 00:00:09", "20270303T2345", "2027-03-03 23:45:00"},
		{"{date:yyyy年M月d日H时}", "UTC", "2027-03-04 05:06:07", "2027年3月4日5时", "2027-03-04 05:00:00"},
		{"{date-1d:yyyyMMdd}", "America/New_York", "2027-03-15 00:30:00", "20270314", "2027-03-14 00:00:00"},
		// Santiago has no 00:30 on this day.
		{"{date-1d:yyyyMMdd}", "America/Santiago", "2027-09-06 00:30:00", "20270905", "2027-09-05 01:00:00"},
		{`{"a": {dated}}`, "UTC", "2027-03-04 05:06:07", `{"a": {dated}}`, "0001-01-01 00:00:00"},
	} {
		template, err := ParseTemplate(c.template)
		if err != nil {
			t.Fatal(err)
		}
		now := at(t, c.zone, c.at)
		if got, date := template.Expand(now), template.Date(now).Format(time.DateTime); got != c.want || date != c.date {
			t.Errorf("%s: got %s dated %s, want %s dated %s", c.template, got, date, c.want, c.date)
		}
	}
}

func TestSlipsThatWouldGiveAWrongDateAreRefused(t *testing.T) {
	for template, want := range map[string]string{
		"{date:YYYYMMdd}":       "write yyyy",
		"{date:yyyyMMDD}":       "write dd",
		"{date:yyyymmdd}":       "the month is MM",
		"{date:yyyyMMddhh}":     "write HH",
		"{date:%Y%m%d}":         "not a field",
		"{date:20060102}":       "no field",
		"{date-1:yyyyMMdd}":     "write it like",
		"{date - 1d:yyyyMMdd}":  "write it like",
		"{DATE:yyyyMMdd}":       "write it like",
		"{date}":                "write it like",
		"{date:yyyyMMdd":        "write it like",
		"{date:yyyy'MMdd}.csv'": "never closed",
	} {
		if _, err := ParseTemplate(template); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", template, err, want)
		}
	}
}

func TestLayoutsReadWhatThePatternDescribes(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{"M/d/yyyy", "3/4/2026", "2026-03-04 00:00:00"},
		{"d.M.yyyy H:mm", "3.4.2026 7:05", "2026-04-03 07:05:00"},
		{"dd-MMM-yy h:mm a", "04-Mar-26 1:05 PM", "2026-03-04 13:05:00"},
		{"yyyy-MM-dd'T'HH:mm:ss.SSS", "2026-03-04T01:02:03.456", "2026-03-04 01:02:03"},
	} {
		layout, err := Layout(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := time.Parse(layout, c.text); err != nil || got.Format(time.DateTime) != c.want {
			t.Errorf("%s reads %s as %v, %v", c.pattern, c.text, got, err)
		}
	}
	if layout, err := Layout("yyyyMM01"); err == nil {
		t.Errorf("the literal 01 would be read as a month in %q", layout)
	}
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"a{date-1d:yyyyMMdd}b", "{date+2h:HH'h'SSS}", "{date", "{x}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = Layout(text)
		template, err := ParseTemplate(text)
		if err != nil {
			return
		}
		now := time.Unix(1800000000, 0).UTC()
		template.Date(now)
		if got := template.Expand(now); !template.HasDate() && got != text {
			t.Errorf("text with no date became %q", got)
		}
	})
}
