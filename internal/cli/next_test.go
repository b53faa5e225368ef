package cli

import (
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
)

func TestNextNeedsNoConfigAndExitsByWhatWentWrong(t *testing.T) {
	t.Parallel()
	site := testbed.NewSite(t, testbed.NewDatabase(t, testbed.SQLite), "")
	site.Write("schedulerd.yaml", "not: [a config")
	for _, c := range []struct {
		expr, flags    string
		code           int
		stdout, stderr string
	}{
		{"0 30 2 * * ?", "--zone Asia/Shanghai -n 2", 0, "2027-01-02T02:30:00+08:00\n2027-01-03T02:30:00+08:00\n", ""},
		{"0 0 9 ? * 1", "--dialect quartz --zone UTC -n 1 --json", 0, `["2027-01-03T09:00:00Z"]` + "\n", ""},
		{"0 0 0 1 1 ? 2028", "--zone UTC", 0, "2028-01-01T00:00:00Z\n", ""},
		{"0 0 9 ? * 1", "", 1, "", "Mon in Spring, but Sun in Quartz"},
		{"0 0 30 2 *", "", 1, "", "never fires"},
		{"0 0 0 1 1 ? 2020", "", 1, "", "never fires after 2027"},
		{"@daily", "--zone Mars", 2, "", `time zone "Mars"`},
		{"@daily", "--from tomorrow", 2, "", "--from"},
		{"0", "2 * * *", 2, "", "in quotes"},
	} {
		got := site.Try(append([]string{"next", c.expr, "--from", "2027-01-01T00:00:00Z"}, strings.Fields(c.flags)...)...)
		if got.Code != c.code || got.Stdout != c.stdout || !strings.Contains(got.Stderr, c.stderr) {
			t.Errorf("next %q %s: %+v", c.expr, c.flags, got)
		}
	}
}
