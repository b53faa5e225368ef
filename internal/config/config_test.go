package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

func parse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse([]byte(text+"\ntimezone: UTC\n"), "/etc/app/schedulerd.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

const folderServer = "servers: {s: {url: 'file:///in'}}\n"

func TestRelativePathsStartAtTheConfigsFolder(t *testing.T) {
	c := parse(t, `
databases: {local: "sqlite:data/local.db"}
servers: {s: {url: "sftp://u@h", key_file: keys/id, known_hosts: /abs/known_hosts}}`)
	got := []string{c.StateDir, c.Database.File(), c.Databases["local"].File(), c.Servers["s"].KeyFile, c.Servers["s"].KnownHosts}
	want := []string{"/etc/app/state", "/etc/app/state/schedulerd.db", "/etc/app/data/local.db", "/etc/app/keys/id", "/abs/known_hosts"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestValuesAreExpandedAfterParsing(t *testing.T) {
	const awkward = "a: #b \"c\" 'd' ${E} \\n @/%\x01中"
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "secret"), []byte(awkward+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SECRET", awkward)
	t.Setenv("N", "7")
	t.Setenv("CREDENTIALS_DIRECTORY", dir)
	c := parse(t, `
workers: ${N}
keep_history: ${N}d12h
database: mysql://ops:${SECRET}@db/ops
commands:
  c:
    argv:
      - /bin/echo
      - ${SECRET}
      - ${file:$CREDENTIALS_DIRECTORY/secret}
      - $${HOME} costs $5
      - |
        two
        ${N} lines`)
	want, err := sqldb.ParseLocation("mysql://ops:" + awkward + "@db/ops")
	if err != nil || !c.Database.Equal(want) || c.Working.Workers != 7 || c.Planning.KeepHistory != 180*time.Hour {
		t.Errorf("database %v (%v), %d workers, history for %v", c.Database, err, c.Working.Workers, c.Planning.KeepHistory)
	}
	if got, want := c.Jobs.Commands["c"].Argv[1:], []string{awkward, awkward, "${HOME} costs $5", "two\n7 lines\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTextIsNotRespeltAsANumber(t *testing.T) {
	words := []string{"012345", "1.10", "0x1F", "1e3", "1_000", "+86", "TRUE", "null", "NULL", "12345678901234567890123", "7", "1.5", "no", "2027-01-02"}
	c := parse(t, "commands: {c: {argv: ["+strings.Join(words, ", ")+"], env: {K: 007}}}")
	if got := c.Jobs.Commands["c"]; !slices.Equal(got.Argv, words) || got.Env["K"] != "007" {
		t.Errorf("got %q and %q", got.Argv, got.Env)
	}
}

func TestAFileAsWindowsSavesItReadsTheSame(t *testing.T) {
	if c := parse(t, "\ufeff# 注释\r\nworkers: 3\r\nstate_dir: /s\r\n"); c.Working.Workers != 3 || c.StateDir != "/s" {
		t.Errorf("got %d workers and %q", c.Working.Workers, c.StateDir)
	}
}

func TestAnchorsShareSettings(t *testing.T) {
	c := parse(t, `
servers:
  a: &login {url: "sftp://u@a", password: 0123, known_hosts: hosts, timeout: 1m}
  b:
    <<: *login
    url: sftp://u@b`)
	if b := c.Servers["b"]; b.URL != "sftp://u@b" || b.Password != "0123" || b.KnownHosts != "/etc/app/hosts" {
		t.Errorf("got %q, %q and %q", b.URL, b.Password, b.KnownHosts)
	}
}

func TestFaultsNameTheirLineAndNoSecret(t *testing.T) {
	const secrets = "timezone: UTC\ndatabase: mysql://ops:hunter2@db/ops\n" //nolint:gosec // made up
	feed := folderServer + "feeds:\n  f:\n    table: t\n    mode: append\n    sources:\n      - {name: a, server: s, path: a.csv}\n      - name: b\n        path: b.csv\n"
	for _, c := range []struct{ text, want string }{
		{"wokers: 3", `line 3: unknown key "wokers"`},
		{"workers: 1.5", `line 3: workers: "1.5" is not a whole number`},
		{"lease: 30", `line 3: lease: "30" is not a length of time`},
		{"keep_history: -1h", `line 3: keep_history: "-1h" is not a length of time`},
		{"workers: 0", "line 3: workers: must be more than 0"},
		{"lease: 999ms", "line 3: lease: must be at least 1s"},
		{"keep_history: 0d", "line 3: keep_history: must be more than 0"},
		{"requests:\n  r: {url: 'http://h', timeout: 0}", "line 4: requests.r.timeout: must be more than 0"},
		{"notify:\n  - {kind: slack, url: 'http://h', repeat_after: 0s}", "line 4: notify[0].repeat_after: must be more than 0"},
		{"state_dir: ${file:$NO_SUCH_FOLDER/dev/null}", "line 3: state_dir: the environment has no NO_SUCH_FOLDER"},
		{"workers: 1\nworkers: 2", `line 4: mapping key "workers" already defined`},
		{"state_dir: ${NO_SUCH_VARIABLE}", "line 3: state_dir: the environment has no NO_SUCH_VARIABLE"},
		{"state_dir: ${file:absent}", "line 3: state_dir: open /etc/app/absent"},
		{"state_dir: [a]", "line 3: want text"},
		{"servers: [a", "line 3"},
		{"---\nworkers: 1", "line 4: a second YAML document"},
		{"log_format: xml", `line 3: log_format: "xml"`},
		{"databases:\n  a: sqlite:a\n  b: postgres://u:hunter2@h/d", "line 5: databases.b: want mysql://"},
		{"servers:\n  s:\n    url: sftp://u:hunter2@h\n    hostkey: x", `line 6: unknown key "hostkey"`},
		{"notify:\n  - kind: pager\n    url: https://h/hunter2", "line 4: notify[0].kind"},
		{"exports:\n  e:\n    query: SELECT 1\n    database: biz", `line 6: exports.e.database: "biz" is not under databases`},
		{feed + "        server: s\n        setle: 1s", `line 13: unknown key "setle"`},
		{feed + "        server: s\n        max_bad_rows: some", "line 13: feeds.f.sources[1].max_bad_rows"},
		{feed + "        server: other", "line 12: feeds.f.sources[1].server"},
	} {
		_, err := Parse([]byte(secrets+c.text+"\n"), "/etc/app/c.yaml")
		if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), "c.yaml: "+c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s\ngot  %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestOnlyAZoneThatNeverLeavesUTCCountsAsUTC(t *testing.T) {
	for name, want := range map[string]bool{"UTC": true, "Atlantic/Reykjavik": true, "Europe/London": false, "Asia/Shanghai": false} {
		if zone, err := time.LoadLocation(name); err != nil || isUTC(zone) != want {
			t.Errorf("%s: want %v (%v)", name, want, err)
		}
	}
}
