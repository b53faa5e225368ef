package jobs_test

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"testing"
	"time"

	"example.com/schedulerd/jobs"
	"example.com/schedulerd/registry"
	"example.com/schedulerd/registry/registrytest"
)

// entryX runs the entry named x, as scheduled for 02:30 on 1 March 2027 in Shanghai.
func entryX() registrytest.Options {
	return registrytest.Options{Params: `{"name": "x"}`, ScheduledAt: time.Date(2027, 3, 1, 2, 30, 0, 0, time.FixedZone("", 8*3600))}
}

func configured(t *testing.T, key string, s jobs.Settings, databases map[string]*sql.DB) *registry.Job {
	t.Helper()
	if err := s.Validate(); err != nil {
		t.Fatal(err)
	}
	definitions, err := jobs.Configured(s, t.TempDir(), databases)
	if err != nil {
		t.Fatal(err)
	}
	all, err := registry.New(definitions...)
	if err != nil {
		t.Fatal(err)
	}
	job, ok := all.Job(key)
	if !ok {
		t.Fatalf("no job %s", key)
	}
	return job
}

func wantFailure(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error = %v, want it to hold %q", err, part)
		}
	}
}

func TestBadSettingsNameTheirKeyAndNoSecret(t *testing.T) {
	command := func(c jobs.Command) jobs.Settings { return jobs.Settings{Commands: map[string]jobs.Command{"x": c}} }
	request := func(r jobs.Request) jobs.Settings { return jobs.Settings{Requests: map[string]jobs.Request{"x": r}} }
	statement := func(s jobs.Statement) jobs.Settings {
		return jobs.Settings{Statements: map[string]jobs.Statement{"x": s}}
	}
	const address = "http://127.0.0.1/"
	for want, settings := range map[string]jobs.Settings{
		"commands.x.argv: is required":      command(jobs.Command{}),
		"commands.x.argv[0]: holds a space": command(jobs.Command{Argv: []string{"ls -l"}}),
		"commands.x.argv[1]: cannot read":   command(jobs.Command{Argv: []string{"ls", "{date}hunter2"}}),
		"commands.x.env:":                   command(jobs.Command{Argv: []string{"ls"}, Env: map[string]string{"A=hunter2": ""}}),
		"requests.x.url: must be":           request(jobs.Request{URL: "app/?token=hunter2"}),
		"requests.x.method:":                request(jobs.Request{URL: address, Method: "GET IT"}),
		"requests.x.headers:":               request(jobs.Request{URL: address, Headers: map[string]string{"X-Id": "hunter2\nX: y"}}),
		"requests.x.expect_status:":         request(jobs.Request{URL: address, ExpectStatus: []int{20}}),
		"statements.x.sql: is required":     statement(jobs.Statement{}),
		"statements.x.params.run_id:":       statement(jobs.Statement{SQL: jobs.Steps{"SELECT 1"}, Params: map[string]string{"run_id": "1"}}),
	} {
		err := settings.Validate()
		wantFailure(t, err, want)
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v shows a secret", err)
		}
	}
}

func TestARowCanOnlyPickAnEntry(t *testing.T) {
	job := configured(t, "command", jobs.Settings{Commands: map[string]jobs.Command{"x": {Argv: []string{"true"}}}}, nil)
	for params, want := range map[string]string{
		`{"name": "y"}`:                 "the config has x",
		`{}`:                            "required",
		`{"name": "x", "argv": ["ls"]}`: "argv",
	} {
		_, err := job.Bind([]byte(params))
		wantFailure(t, err, want)
	}
}

func TestNoopWaitsOnlyIfAskedAndStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(registry.ErrCancelled)
	if got := registrytest.RunContext(ctx, t, jobs.Noop(), registrytest.Options{}); got.Err != nil {
		t.Errorf("with no params: %v", got.Err)
	}
	got := registrytest.RunContext(ctx, t, jobs.Noop(), registrytest.Options{Params: `{"seconds": 3600}`})
	if !errors.Is(got.Err, registry.ErrCancelled) || got.Progress.Total != 3600 {
		t.Errorf("got %+v", got)
	}
}
