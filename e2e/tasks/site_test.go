// Package tasks_test runs file tasks through the built binary.
package tasks_test

import (
	"context"
	"database/sql"
	"os/exec"
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
)

const token = "shop-0123456789abcdef"

type site struct {
	*testbed.Site
	t   *testing.T
	db  *sql.DB
	url string // of the node that was started last
}

func newSite(t *testing.T, db testbed.Database, config string) *site {
	t.Helper()
	s := &site{Site: testbed.NewSite(t, db, ""), t: t, db: db.Migrated(t)}
	s.Env = []string{"SHOP_TOKEN=" + token}
	s.configure(config)
	return s
}

func (s *site) configure(config string) {
	if !strings.Contains(config, "tokens:") {
		config += "\ntokens: [{name: shop, role: service, token: " + token + "}]"
	}
	s.Configure(config + "\ntimezone: Asia/Shanghai\nlisten: 127.0.0.1:0\nlease: 3s")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// want runs schedulerd, and holds it to an exit code and to a part of what it prints.
func (s *site) want(code int, text string, args ...string) (stdout string) {
	s.t.Helper()
	exit := s.Try(args...)
	if exit.Code != code || !strings.Contains(exit.Stdout+exit.Stderr, text) {
		s.t.Errorf("schedulerd %s: got %+v; want %d with %q", strings.Join(args, " "), exit, code, text)
	}
	return exit.Stdout
}

func (s *site) serve() *testbed.Node {
	node := s.Serve()
	s.url = strings.TrimSuffix(node.URL, "/")
	return node
}

// shell runs a script of curl commands in the site.
func (s *site) shell(script string) {
	s.t.Helper()
	testbed.Program(s.t, "curl")
	ctx, cancel := context.WithTimeout(s.t.Context(), testbed.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-ec", script) //nolint:gosec // the test's own script
	cmd.Dir, cmd.Env = s.Dir, append(s.Command().Env, "no_proxy=127.0.0.1")
	if output, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v: %s", script, err, output)
	}
}

func (s *site) curl(path, args string) {
	s.t.Helper()
	s.shell(`curl -sS --fail-with-body -H "Authorization: Bearer $SHOP_TOKEN" ` + args + " " + s.url + "/api/v1" + path)
}

func (s *site) rows(query string) string { return strings.Join(testbed.Rows(s.t, s.db, query), "; ") }

func (s *site) wantRows(query, want string) {
	s.t.Helper()
	if got := s.rows(query); got != want {
		s.t.Errorf("%s gives %q, want %q", query, got, want)
	}
}

func (s *site) await(query, want string) {
	s.t.Helper()
	testbed.Eventually(s.t, query+" gives "+want, func() bool { return s.rows(query) == want })
}
