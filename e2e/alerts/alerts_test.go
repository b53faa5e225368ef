package alerts_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/schedulerd/internal/notify"
	"example.com/schedulerd/internal/testbed"
)

const nightConfig = `
listen: 127.0.0.1:0
tokens: [{name: prometheus, role: viewer, token: %s}]
servers: {drop: {url: "file://%s"}}
feeds:
  cells:
    table: cell
    mode: snapshot
    wait: 2m
    settle: 0s
    sources: [{name: hw4g, server: drop, path: hw4g.csv, scope: {}}]
notify:
  - {kind: webhook, url: %q, overdue_after: 3s, on: [aborted, invalid, overdue, recovered, task_finished]}
`

const viewer = "a-viewer-token-for-this-test-only"

func TestTheOnCallLearnsWhichSourceIsMissingAndWhenItArrives(t *testing.T) {
	t.Parallel()
	testbed.EachDatabase(t, func(t *testing.T, db testbed.Database) {
		dir, in := t.TempDir(), newInbox(t)
		node := testbed.NewSite(t, account(t, db, documentedGrants(t)), fmt.Sprintf(nightConfig, viewer, dir, in.url)).Serve()
		ops := db.Open(t)
		testbed.Exec(t, ops, "CREATE TABLE cell (id INT PRIMARY KEY, name VARCHAR(20))")
		testbed.Exec(t, ops, `INSERT INTO schedule (name, cron, job_key, params) VALUES
			('nightly', '@every 1s', 'ingest', '{"feed": "cells"}'), ('typo', '@daily', 'nop', NULL)`)
		testbed.Exec(t, ops, "INSERT INTO file_task (task_id, user_id, task_type, business_type) VALUES ('t1', 'u1', 'export', 'unknown')")

		if n := in.await(t, notify.Overdue, "nightly"); n.State == "running" && !strings.Contains(n.Message, "hw4g") {
			t.Errorf("the source is not named in %+v", n)
		}
		must(t, os.WriteFile(filepath.Join(dir, "part"), []byte("id,name\n1,东湖\n"), 0o600))
		must(t, os.Rename(filepath.Join(dir, "part"), filepath.Join(dir, "hw4g.csv")))
		in.await(t, notify.Recovered, "nightly")

		if n := in.await(t, notify.Invalid, "typo"); !strings.Contains(n.Message, "nop") {
			t.Errorf("got %+v", n)
		}
		testbed.Exec(t, ops, "UPDATE schedule SET job_key = 'noop' WHERE name = 'typo'")
		in.await(t, notify.Recovered, "typo")

		if n := in.await(t, notify.TaskFinished, ""); n.Task.ID != "t1" || n.Task.Status != "fail" {
			t.Errorf("got %+v", n.Task)
		}
		awaitDocumentedMetrics(t, node.URL)
	})
}

func awaitDocumentedMetrics(t *testing.T, console string) {
	names := regexp.MustCompile(`schedulerd_\w+`).FindAllString(read(t, "docs/alerts.md")+read(t, "configs/prometheus-rules.yaml"), -1)
	for _, name := range names {
		testbed.Eventually(t, "the metric "+name, func() bool {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, strings.TrimSuffix(console, "/")+"/metrics", nil)
			must(t, err)
			request.Header.Set("Authorization", "Bearer "+viewer)
			response, err := http.DefaultClient.Do(request)
			must(t, err)
			text, err := io.ReadAll(response.Body)
			must(t, errors.Join(err, response.Body.Close()))
			return strings.Contains(string(text), "\n"+name)
		})
	}
}

func TestAMigratedDatabaseNeedsNoSchemaGrants(t *testing.T) {
	t.Parallel()
	testbed.EachServer(t, func(t *testing.T, db testbed.Database) {
		in, ops := newInbox(t), db.Migrated(t)
		config := fmt.Sprintf("notify: [{kind: webhook, url: %q, on: [completed]}]", in.url)
		testbed.NewSite(t, account(t, db, "SELECT, INSERT, UPDATE, DELETE"), config).Serve()
		testbed.Exec(t, ops, "INSERT INTO schedule (name, cron, job_key) VALUES ('tick', '@every 1s', 'noop')")
		in.await(t, notify.Completed, "tick")
	})
}

func TestNotifyTestReportsEachTarget(t *testing.T) {
	t.Parallel()
	in := newInbox(t)
	robot := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"errcode":310000,"errmsg":"keywords not in content"}`)
	}))
	defer robot.Close()
	config := fmt.Sprintf("notify: [{kind: webhook, url: %q}, {kind: dingtalk, url: %q}]", in.url, robot.URL)
	site := testbed.NewSite(t, testbed.NewDatabase(t, testbed.SQLite), config)
	for _, c := range []struct {
		args, want string
		exit       int
	}{
		{"", "keywords not in content", 1},
		{"webhook --json", `[{"target":"webhook","sent":true}]`, 0},
		{"slack", "the config has webhook, dingtalk", 2},
	} {
		if got := site.Try(strings.Fields("notify test " + c.args)...); got.Code != c.exit || !strings.Contains(got.Stdout+got.Stderr, c.want) {
			t.Errorf("notify test %s: %+v", c.args, got)
		}
	}
	in.await(t, notify.Test, "")
}
